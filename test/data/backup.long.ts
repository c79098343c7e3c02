import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { backUpDirectory, restoreDirectory, verifyDirectory } from "@pocketzoo/cli/data";
import { startEnsemble, startPeer } from "@pocketzoo/peer";
import { DirectoryDisk, openFile, readManifest, withFile } from "@pocketzoo/storage";
import { loadBackup } from "../../packages/cli/src/data/loading.ts";
import { dump, fingerprint, OWNER, populate, scratch } from "./support.ts";

const treeIn = (path) => withFile(openFile(path, "r"), (file) => loadBackup(file, path).machine.tree);

async function stoppedPeer(options = {}) {
  const dataDir = scratch();
  await using peer = await startPeer({ dataDir, ...options });
  await populate(await peer.connect(OWNER));
  return { dataDir, file: join(scratch(), "zoo.backup"), ...options };
}

for (const source of ["a running follower's directory", "peer.backup()"]) {
  test(`a backup from ${source}, a wipe and a restore give an equal tree on three peers`, async () => {
    const dataDir = scratch();
    const file = join(scratch(), "zoo.backup");
    await using before = await startEnsemble({ dataDir });
    await Promise.all(before.peers.map((peer) => peer.ready()));
    const follower = before.peers.find(({ role }) => role === "following");
    const writer = await follower.connect(OWNER);
    await populate(writer);
    const expected = await dump(writer);
    const taken = await (source === "peer.backup()"
      ? follower.backup(file)
      : backUpDirectory({ dataDir: join(dataDir, `peer-${follower.id}`), file, commitWaitMs: 60_000 }));
    await before.close();
    rmSync(dataDir, { recursive: true });

    const restored = await restoreDirectory({ dataDir: join(dataDir, "peer-2"), file });
    assert.deepEqual(restored, { zxid: taken.zxid, nodes: expected.size + 3, droppedEphemerals: 0, keptFiles: [] });
    await using after = await startEnsemble({ dataDir });
    for (const peer of after.peers) assert.deepEqual(await dump(await peer.connect(OWNER)), expected);
    const next = await (await after.connect()).createWithStat("/jobs/j-", "", { sequential: true });
    assert.equal(next.path, "/jobs/j-0000000020");
    assert.ok(next.stat.czxid >> 32n > taken.zxid >> 32n);
  });
}

test("a lock's holder does not outlive a restore", async () => {
  const [dataDir, file] = [scratch(), join(scratch(), "zoo.backup")];
  await using before = await startPeer({ dataDir: scratch() });
  const holder = await before.connect();
  await holder.create("/lock", "", { ephemeral: true });
  await before.backup(file);

  assert.equal((await restoreDirectory({ dataDir, file })).droppedEphemerals, 1);
  await using after = await startPeer({ dataDir });
  assert.equal(await (await after.connect()).exists("/lock"), null);
  await assert.rejects(after.connect({ session: holder.session }), { code: "SESSION_EXPIRED" });
});

test("backups are whole and current while files are written, rolled and purged", async (t) => {
  const [dataDir, file] = [scratch(), join(scratch(), "zoo.backup")];
  const writer = spawn(process.execPath, ["--import", "tsx", join(import.meta.dirname, "busy-writer.ts"), dataDir]);
  const exited = once(writer, "exit");
  t.after(() => writer.kill("SIGKILL") && exited);
  let acknowledged = 0;
  const lines = createInterface(writer.stdout).on("line", (line) => {
    acknowledged = Number(line);
  });
  const snapshots = new Set();
  while (snapshots.size < 40) {
    await Promise.race([once(lines, "line"), exited.then(() => assert.fail("The writer has ended."))]);
    const atLeast = acknowledged;
    assert.ok((await backUpDirectory({ dataDir, file, force: true })).isComplete);
    const tree = treeIn(file);
    assert.deepEqual(tree.data("/a"), tree.data("/b"));
    assert.ok(Number(tree.data("/a")) >= atLeast);
    snapshots.add((await verifyDirectory({ dataDir })).files[0]);
  }
});

test("a backup is private, reports progress, and replaces a file only when forced", async () => {
  const { dataDir, file } = await stoppedPeer();
  writeFileSync(file, "mine");
  await assert.rejects(backUpDirectory({ dataDir, file }), /exists already/);
  assert.equal(readFileSync(file, "utf8"), "mine");

  const fractions = [];
  const { bytes } = await backUpDirectory({
    dataDir,
    file,
    force: true,
    onProgress: (done, all) => fractions.push(done / all),
  });
  assert.deepEqual([statSync(file).size, statSync(file).mode & 0o777], [bytes, 0o600]);
  assert.deepEqual(readdirSync(join(file, "..")), ["zoo.backup"]);
  assert.ok(fractions.length > 1);
  assert.deepEqual(fractions, fractions.toSorted());
  assert.equal(fractions.indexOf(1), fractions.length - 1);
});

test("a restore over data needs force, keeps the old files, and never reuses an epoch", async () => {
  const { dataDir, file } = await stoppedPeer();
  await backUpDirectory({ dataDir, file });
  const before = fingerprint(dataDir);
  await assert.rejects(restoreDirectory({ dataDir, file }), /holds data already/);
  assert.deepEqual(fingerprint(dataDir), before);

  const epochs = [];
  for (let round = 0; round < 2; round++) {
    const { keptFiles } = await restoreDirectory({ dataDir, file, force: true });
    await (await startPeer({ dataDir })).close();
    const hashes = fingerprint(dataDir).flatMap(([path, , hash]) => (keptFiles.includes(path) ? hash : []));
    for (const [path, , hash] of before) assert.ok(hashes.includes(hash) || path.endsWith("reserve"), path);
    epochs.push(readManifest(new DirectoryDisk(dataDir)).record.acceptedEpoch);
  }
  assert.ok(epochs[1] > epochs[0]);
});

test("neither a running peer's directory nor a damaged backup is restored", async () => {
  const { dataDir, file } = await stoppedPeer();
  await backUpDirectory({ dataDir, file });
  {
    await using _peer = await startPeer({ dataDir });
    await assert.rejects(restoreDirectory({ dataDir, file, force: true }), { code: "DATA_DIR_LOCKED" });
  }
  const before = fingerprint(dataDir);
  writeFileSync(file, readFileSync(file).subarray(0, -1));
  await assert.rejects(restoreDirectory({ dataDir, file, force: true }), { code: "DATA_DAMAGED" });
  await assert.rejects(restoreDirectory({ dataDir, file: `${file}.typo` }), /is not a file/);
  assert.deepEqual(fingerprint(dataDir), before);
});

test("verify changes nothing, and names a damaged or missing file", async () => {
  const { dataDir, dataLogDir } = await stoppedPeer({ dataLogDir: scratch() });
  const before = [dataDir, dataLogDir].map(fingerprint);
  const { peerId, nodes, files } = await verifyDirectory({ dataDir, dataLogDir });
  assert.deepEqual([peerId, nodes], [1, 29]);
  assert.deepEqual([dataDir, dataLogDir].map(fingerprint), before);

  await assert.rejects(verifyDirectory({ dataDir }), /log-\S+ is missing.*dataLogDir/);
  await assert.rejects(verifyDirectory({ dataDir: scratch() }), /holds no Pocketzoo data/);
  const log = readFileSync(files[0]);
  log[log.indexOf("/app/private")] ^= 1;
  writeFileSync(files[0], log);
  const namesIt = ({ code, message }) => code === "DATA_DAMAGED" && message.includes(files[0]);
  await assert.rejects(verifyDirectory({ dataDir, dataLogDir }), namesIt);
  await assert.rejects(backUpDirectory({ dataDir, dataLogDir, file: join(scratch(), "zoo.backup") }), namesIt);
});
