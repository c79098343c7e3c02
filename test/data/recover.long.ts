import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { backUpDirectory, recoverDirectory, verifyDirectory } from "@pocketzoo/cli/data";
import { startEnsemble, startPeer } from "@pocketzoo/peer";
import { DirectoryDisk, recover as openDirectory, Store } from "@pocketzoo/storage";
import { encode } from "@pocketzoo/transport";
import { Tag } from "../../packages/core/src/write/outcomes.ts";
import { reserveAddresses } from "../support/ports.ts";
import { dump, OWNER, populate, scratch } from "./support.ts";

test("one survivor of three refounds the ensemble, and an old peer that returns is turned away", async (t) => {
  const peers = await reserveAddresses(3);
  async function start(id, dataDir, logger = undefined) {
    const peer = await startPeer({ id, peers, dataDir, logger });
    t.after(() => peer.close());
    return peer;
  }
  const [survivorDir, lostDir, returningDir] = [scratch(), scratch(), scratch()];
  const old = [await start(1, survivorDir), await start(2, lostDir), await start(3, returningDir)];
  await Promise.all(old.map((peer) => peer.ready()));
  const writer = await old[0].connect(OWNER);
  await populate(writer);
  const expected = await dump(writer);
  await assert.rejects(recoverDirectory({ dataDir: survivorDir }), { code: "DATA_DIR_LOCKED" });
  await writer.close();
  await old[0].close();
  await (await old[2].connect()).create("/never-seen-by-the-survivor");
  await Promise.all(old.map((peer) => peer.close()));
  const oldData = await verifyDirectory({ dataDir: returningDir });

  const { keptFiles } = await recoverDirectory({ dataDir: survivorDir });
  assert.equal(keptFiles.length, 2);
  const fresh = [await start(1, survivorDir), await start(2, scratch()), await start(3, scratch())];
  for (const peer of fresh) assert.deepEqual(await dump(await peer.connect(OWNER)), expected);
  await Promise.all(fresh.map((peer) => peer.ready()));
  await fresh[2].close();

  let noteRefusal = (_fields, _message) => {};
  const refused = new Promise((resolve) => {
    noteRefusal = (_, message) => /belongs to another ensemble/.test(message) && resolve();
  });
  const returned = await start(3, returningDir, { debug() {}, info() {}, warn: noteRefusal, error() {} });
  await refused;
  const { stat } = await (await fresh[0].connect()).createWithStat("/after");
  assert.ok(stat.czxid > oldData.zxid);
  assert.equal(returned.role, "looking");
  await returned.close();
  const kept = await verifyDirectory({ dataDir: returningDir });
  assert.deepEqual({ ...kept, bytes: 0 }, { ...oldData, bytes: 0 });
});

test("an uncommitted tail is left out of a backup, and kept by recover", async () => {
  const root = scratch();
  const dataDir = join(root, "peer-1");
  {
    await using ensemble = await startEnsemble({ dataDir: root });
    await (await ensemble.peers[0].connect()).create("/committed");
  }
  const disk = new DirectoryDisk(dataDir);
  const { stored, layout } = openDirectory(disk, { peerId: 1, newDiskId: "x", isAlone: true, onSnapshotChunk() {} });
  const previous = stored.entries.at(-1).zxid;
  const payload = encode([[[0, 0, 1]], [Date.now(), Tag.create, "/tail", null, null, 0, 0]]);
  const store = new Store(disk, layout);
  store.write([
    { kind: "append", entries: [{ zxid: previous + 1n, previous, payload, membership: null }], committed: previous },
  ]);
  store.close();

  const taken = await backUpDirectory({ dataDir, file: join(scratch(), "zoo.backup"), commitWaitMs: 0 });
  assert.deepEqual([taken.zxid, taken.nodes, taken.isComplete], [previous, 5, false]);
  const recovered = await recoverDirectory({ dataDir });
  assert.deepEqual([recovered.zxid, recovered.committedZxid], [previous + 1n, previous]);
  for (const lost of ["peer-2", "peer-3"]) rmSync(join(root, lost), { recursive: true });
  await using ensemble = await startEnsemble({ dataDir: root });
  const names = await (await ensemble.peers[2].connect()).children("/");
  assert.deepEqual(names.sort(), ["committed", "tail", "zookeeper"]);
});

test("a directory without writes is no survivor", async () => {
  const dataDir = scratch();
  await assert.rejects(recoverDirectory({ dataDir }), /holds no Pocketzoo data/);
  await assert.rejects(recoverDirectory({ dataDir: join(dataDir, "typo") }), /holds no Pocketzoo data/);
  openDirectory(new DirectoryDisk(dataDir), { peerId: 1, newDiskId: "x", isAlone: false, onSnapshotChunk() {} });
  await assert.rejects(recoverDirectory({ dataDir }), /holds no writes/);
});
