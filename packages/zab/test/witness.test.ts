import assert from "node:assert/strict";
import { test } from "node:test";
import { Witness } from "../src/disks/witness.ts";

const MEMBERSHIP = { members: [], seats: [{ id: 1, diskId: "voter" }], goal: null, version: 0n };

test("only a voter's progress is stored, so an observer's heartbeats cost no sync", () => {
  const witness = new Witness([]);
  const progress = { epoch: 1, zxid: 5n };
  const hearAll = () => {
    for (const diskId of ["voter", "observer"]) witness.see(diskId, progress);
    return witness.takeNews(MEMBERSHIP);
  };
  assert.deepEqual(hearAll(), [{ diskId: "voter", ...progress }]);
  assert.equal(hearAll(), undefined);
});
