import assert from "node:assert/strict";
import { test } from "node:test";
import { runSequence } from "./sequence.ts";
import { parseSequence } from "./sequences.ts";
import { testSample } from "./test-sample.ts";

testSample({ every: 4001, from: 1, seeds: [20, 21, 22] });

test("everyday sequences need no excuse", async () => {
  for (const mode of ["peers", "discover"]) {
    for (const steps of [
      "fileMove.leader,+fileMove.all",
      "blockRollback.leader,+kill.leader",
      "fileCopyBeside.leader,kill.leader",
    ]) {
      assert.deepEqual((await runSequence(parseSequence(`1/${mode}/three/${steps}`))).excused, 0, `${mode} ${steps}`);
    }
  }
});
