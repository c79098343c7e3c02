/** What operators do by accident, and what clients may ask for, without costing the ensemble a write or a leader. */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { restoreDirectory } from "@pocketzoo/cli/data";
import { BadArgumentsError, connect, InvalidAclError } from "@pocketzoo/client";
import { DataDirMismatchError, NoQuorumError, startPeer } from "@pocketzoo/peer";
import { newAuthority } from "../support/certificates.ts";
import { closing, PATIENTLY, recordingLogger, scratchDirectory, startGroup, tcpClient } from "../support/peers.ts";
import { reserveAddresses } from "../support/ports.ts";

test("copies of one restored directory vote separately", async (t) => {
  const [root, peers] = [scratchDirectory(), await reserveAddresses(3)];
  const source = await closing(t, startPeer({ memory: true }));
  await (await source.connect()).create("/kept");
  await source.backup(join(root, "backup"));
  await restoreDirectory({ file: join(root, "backup"), dataDir: join(root, "1") });
  for (const id of ["2", "3"]) cpSync(join(root, "1"), join(root, id), { recursive: true });
  const start = (id) => closing(t, startPeer({ id, peers, dataDir: join(root, `${id}`) }));
  const all = await Promise.all([1, 2, 3].map(start));
  assert.ok(await (await all[0].connect()).exists("/kept"));
  await Promise.all(all.map((peer) => peer.ready(PATIENTLY)));
  await Promise.all(all.map((peer) => peer.close()));

  await assert.rejects((await start(1)).ready({ timeoutMs: 500 }), NoQuorumError);
});

test("a wiped founder rejoins the ensemble that grew from it", async (t) => {
  const [root, addresses] = [scratchDirectory(), await reserveAddresses(3)];
  const start = (id, peers) => closing(t, startPeer({ id, peers, dataDir: join(root, `${id}`) }));
  const founder = await start(1, { 1: addresses[1] });
  await (await founder.connect()).create("/kept");
  for (const id of [2, 3]) {
    await (await start(id, addresses)).ready(PATIENTLY);
    await founder.addPeer(id, addresses[id]);
  }
  await founder.close();
  rmSync(join(root, "1"), { recursive: true });

  const wiped = await start(1, { 1: addresses[1] });

  assert.ok(await (await wiped.connect()).exists("/kept"));
});

test("a start without its dataLogDir changes nothing", async (t) => {
  const dataLogDir = scratchDirectory();
  const { peers, start } = await startGroup(t, 2, { dataLogDir });
  await (await peers[0].connect()).create("/kept");
  await Promise.all(peers.map((peer) => peer.close()));

  for (const id of [1, 2]) await assert.rejects(start(id, { dataLogDir: undefined }), DataDirMismatchError);

  const [again] = await Promise.all([start(1), start(2)]);
  assert.ok(await (await again.connect()).exists("/kept"));
});

test("a cluster worker that disconnects keeps its directory", async () => {
  const root = scratchDirectory();
  writeFileSync(
    join(root, "main.mjs"),
    `import cluster from "node:cluster";
    import { once } from "node:events";
    import { startPeer } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url))};
    if (cluster.isPrimary) {
      const worker = cluster.fork();
      await once(worker, "message");
      await once(worker.disconnect(), "disconnect");
      console.log(await startPeer({ dataDir: "zoo" }).then((peer) => peer.close(), ({ code }) => code));
      worker.process.kill();
    } else {
      await startPeer({ dataDir: "zoo" });
      process.send("started");
    }`,
  );

  const { stdout } = await promisify(execFile)(process.execPath, ["main.mjs"], { cwd: root });

  assert.equal(stdout.trim(), "DATA_DIR_LOCKED");
});

test("a certificate from the right authority, for another host, does not make a peer", async (t) => {
  const [authority, peers] = [newAuthority(), await reserveAddresses(2)];
  const { logger, logged } = recordingLogger();
  await closing(t, startPeer({ id: 1, peers, memory: true, logger, peerTls: authority.issue("127.0.0.1") }));

  await closing(t, startPeer({ id: 2, peers, memory: true, peerTls: authority.issue("client.invalid") }));

  assert.match(await logged(/Turned away/), /certificate names no host known for peer 2/);
});

test("a peer with a lower limit does not shorten a session that moves to it", async (t) => {
  const { peers, start } = await startGroup(t, 3, { clientPort: 0 });
  await peers[1].close();
  const strict = await start(2, { maxSessionTimeoutMs: 2000 });
  const first = await connect(`127.0.0.1:${peers[0].clientPort}`, { sessionTimeoutMs: 30_000 });
  await first.close({ keepSession: true });

  const moved = await closing(
    t,
    connect(`127.0.0.1:${strict.clientPort}`, { sessionTimeoutMs: 30_000, session: first.session }),
  );

  assert.equal(moved.session.timeoutMs, 30_000);
});

test("an ACL that is too long, or grows too much when expanded, is refused", async (t) => {
  const client = await tcpClient(t, await closing(t, startPeer({ memory: true, clientPort: 0 })));
  const entries = (count, entry) => Array.from({ length: count }, (_, index) => entry(index));
  const networks = (count) =>
    entries(count, (index) => ({ permissions: 31, scheme: "ip", id: `127.0.${index >> 1}.${index & 1}` }));
  for (let user = 0; user < 30; user++) await client.addAuth("digest", `${`${user}`.repeat(250)}:password`);

  await assert.rejects(client.setAcl("/", [{ permissions: 31, scheme: "auth", id: "" }]), BadArgumentsError);
  await assert.rejects(client.setAcl("/", [{ perms: 31, scheme: "world", id: "anyone" }]), /permissions/);
  await assert.rejects(client.setAcl("/", networks(257)), InvalidAclError);
  assert.equal((await client.setAcl("/", networks(256))).aversion, 1);
});
