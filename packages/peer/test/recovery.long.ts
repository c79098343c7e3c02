import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkedFiles, flipBit } from "../../../test/support/damage.ts";
import { closing, PATIENTLY, recordingLogger, scratchDirectory, startGroup } from "../../../test/support/peers.ts";
import { until } from "../../../test/support/until.ts";
import { restoreDirectory } from "../../cli/src/data/index.ts";
import { startPeer } from "../src/index.ts";

const LARGE = Buffer.alloc(1_000_000, "x");

async function read(peer, path) {
  const client = await peer.connect();
  await client.sync();
  return `${(await client.get(path)).data}`;
}

test("a wiped peer cannot vote away a write, and gets its seat back by itself", async (t) => {
  const { peers, start, dataDirOf } = await startGroup(t, 3);
  await peers[2].close();
  await (await peers[0].connect()).create("/precious", "acknowledged");
  await Promise.all(peers.map((peer) => peer.close()));
  rmSync(dataDirOf(2), { recursive: true });

  await Promise.all([start(2), start(3)]);
  await until("peer 3 sees peer 2", async () => (await peers[2].status()).members[1].state === "looking");
  await assert.rejects(peers[2].connect({ connectTimeoutMs: 1500 }), {
    code: "NO_QUORUM",
    message: /Peer 1 at .* unreachable .* Peer 2 at .* lost its data.* Start or reconnect the missing peers\.$/,
  });

  await start(1);
  await Promise.all(peers.map((peer) => peer.ready(PATIENTLY)));
  await peers[0].close();
  for (const peer of peers.slice(1)) assert.equal(await read(peer, "/precious"), "acknowledged");
});

test("with every voter running, the status tells wiped from restored, and says what to do", async (t) => {
  const { peers, start, dataDirOf } = await startGroup(t, 3);
  const file = `${dataDirOf(1)}.backup`;
  await peers[0].backup(file);
  await Promise.all(peers.map((peer) => peer.close()));
  for (const id of [2, 3]) rmSync(dataDirOf(id), { recursive: true });
  await restoreDirectory({ dataDir: dataDirOf(3), file });

  await Promise.all([1, 2, 3].map((id) => start(id)));

  const problem = await until("peer 1 sees the others", async () => {
    const status = await peers[0].status();
    return (
      status.members.every(({ state }) => state === "looking") && /never merge/.test(status.problem) && status.problem
    );
  });
  assert.match(
    `${problem}`,
    /Peer 2 .* lost its data.* Peer 3 .* holds restored data.* move the dataDir of one of them aside/,
  );
  assert.doesNotMatch(`${problem}`, /Start or reconnect/);

  await peers[2].close();
  rmSync(dataDirOf(3), { recursive: true });
  await start(3);
  await until("it offers recovery", async () => /"pocketzoo recover"/.test((await peers[0].status()).problem));
});

test("a damaged peer keeps its files and recovers from the others", async (t) => {
  const { peers, start, dataDirOf } = await startGroup(t, 3);
  const client = await peers[0].connect();
  await client.create("/a", "first");
  await client.set("/a", "second");

  for (const kind of ["open log", "manifest"]) {
    await read(peers[2], "/a");
    await peers[2].close();
    const files = checkedFiles(dataDirOf(3));
    const { path, bytes } = files.find((file) => file.kind === kind);
    flipBit(path, bytes >> 1);
    const log = files.find((file) => file.kind === "open log").path;
    const evidence = readFileSync(log);
    const { logger, lines } = recordingLogger();

    await (await start(3, { logger })).ready(PATIENTLY);

    assert.ok(lines[0].startsWith(`${path} is damaged`), lines[0]);
    assert.equal(await read(peers[2], "/a"), "second");
    assert.deepEqual(readFileSync(log), evidence);
  }
});

test("a damaged peer that is alone refuses to start, names the file, and starts once it is put right", async (t) => {
  const dataDir = scratchDirectory();
  const peer = await startPeer({ dataDir });
  const client = await peer.connect();
  await client.create("/a", "kept");
  for (let count = 0; count < 90; count++) await client.set("/", LARGE);
  await peer.close();
  const files = checkedFiles(dataDir);
  assert.deepEqual([...new Set(files.map(({ kind }) => kind))], ["manifest", "snapshot", "sealed log", "open log"]);

  for (const { path, bytes } of files) {
    flipBit(path, bytes >> 1);
    await assert.rejects(startPeer({ dataDir }), ({ code, message }) => {
      return code === "DATA_DAMAGED" && message.startsWith(`${path} is damaged`) && /restore a backup/.test(message);
    });
    flipBit(path, bytes >> 1);
  }

  assert.equal(await read(await closing(t, startPeer({ dataDir })), "/a"), "kept");
});

test("a peer whose directory is removed stops with a disk error", async (t) => {
  const dataDir = scratchDirectory();
  const peer = await closing(t, startPeer({ dataDir }));
  const client = await peer.connect();
  const failing = once(peer, "error");
  rmSync(dataDir, { recursive: true });

  await assert.rejects(async () => {
    for (let count = 0; count < 100; count++) await client.set("/", LARGE);
  });

  const [error] = await failing;
  assert.equal(error.code, "DISK");
  assert.ok(error.message.includes(dataDir), error.message);
  await assert.rejects(peer.connect(), error);
});

for (const name of ["dataDir", "dataLogDir"])
  test(`a peer whose ${name} has gone stops, and says so`, async (t) => {
    const directories = { dataDir: scratchDirectory(), dataLogDir: scratchDirectory() };
    const peer = await closing(t, startPeer(directories));
    await peer.ready(PATIENTLY);

    renameSync(directories[name], join(scratchDirectory(), "gone"));

    const [error] = await once(peer, "error");
    assert.equal(error.code, "DISK");
    assert.ok(error.message.includes(directories[name]), error.message);
  });

test("a peer stops when any file that it needs is deleted, and names it", async (t) => {
  for (const kind of ["manifest", "snapshot", "open log"]) {
    const dataDir = scratchDirectory();
    const first = await startPeer({ dataDir });
    const client = await first.connect();
    for (let count = 0; count < (kind === "snapshot" ? 90 : 1); count++) await client.set("/", LARGE);
    await first.close();
    const { path } = checkedFiles(dataDir).find((file) => file.kind === kind);
    const peer = await closing(t, startPeer({ dataDir }));
    await peer.ready(PATIENTLY);

    rmSync(path);

    const [error] = await once(peer, "error");
    assert.equal(error.code, "DISK");
    assert.ok(error.message.includes(path), error.message);
  }
});
