/** Callers of `joinEnsemble` in one process. The first hosts, and the others attach as other processes would. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { connect as connectSocket } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { connect } from "@pocketzoo/client";
import { Writer } from "@pocketzoo/protocol";
import { processClockMs } from "@pocketzoo/utilities";
import { newAuthority } from "../../../test/support/certificates.ts";
import { closing, PATIENTLY, scratchDirectory } from "../../../test/support/peers.ts";
import { PATIENCE_MS } from "../../../test/support/until.ts";
import { joinEnsemble, startPeer } from "../src/index.ts";
import { greetingOf } from "../src/worker/attach/greeting.ts";
import { MessageSocket } from "../src/worker/attach/message-socket.ts";

const PATIENT = { connectTimeoutMs: PATIENCE_MS, sessionTimeoutMs: 2 * PATIENCE_MS };
const BUILT = import.meta.resolve("../../../dist/index.js");

async function joinAll(t, count, more = {}) {
  const options = { dataDir: scratchDirectory(), ...more };
  const peers = [];
  while (peers.length < count) peers.push(await closing(t, joinEnsemble(options)));
  await Promise.all(peers.map((peer) => peer.ready(PATIENTLY)));
  const fileOf = (suffix) =>
    join(
      options.dataDir,
      readdirSync(options.dataDir).find((name) => name.endsWith(suffix)),
    );
  return { options, peers, fileOf };
}

test("an attached peer answers as the host does, and goes on through a takeover", async (t) => {
  const {
    options,
    peers: [host, attached],
  } = await joinAll(t, 2, { clientPort: 0 });
  const zk = await attached.connect(PATIENT);
  const large = Buffer.alloc(900_000, 7);
  await Promise.all([1, 2, 3].map((index) => zk.create(`/large-${index}`, large, { ephemeral: true })));
  assert.deepEqual((await zk.get("/large-3")).data, large);
  const view = async (peer) => [
    peer.id,
    peer.role,
    peer.clientPort,
    (await peer.status()).ensembleId,
    (await peer.metrics()).ephemerals,
  ];
  assert.deepEqual(await view(attached), await view(host));
  const backup = join(scratchDirectory(), "backup");
  assert.equal((await attached.backup(backup)).bytes, statSync(backup).size);
  await assert.rejects(attached.removePeer(attached.id), /last voter/);
  const events = [];
  attached.on("role", (role) => events.push(role)).on("close", (error) => events.push(["close", error]));

  await Promise.all([once(zk, "suspended"), host.close()]);

  assert.equal((await attached.metrics()).ephemerals, 3);
  await zk.set("/large-1", "small");
  await (await connect(`127.0.0.1:${attached.clientPort}`, PATIENT)).close();
  await attached.close();
  assert.deepEqual(events, ["looking", "leading", ["close", undefined]]);
  await assert.rejects(attached.status(), { code: "PEER_CLOSED" });
  assert.deepEqual(
    readdirSync(options.dataDir).filter((name) => name.startsWith("lock-")),
    [],
  );
});

test("a caller that closes takes its sessions and nobody else's, also during a takeover", async (t) => {
  const { peers } = await joinAll(t, 4);
  const clients = await Promise.all(peers.map((peer) => peer.connect(PATIENT)));
  await Promise.all(clients.map((zk, index) => zk.create(`/by-${index}`, "", { ephemeral: true })));
  const remaining = async () => (await clients[3].children("/")).filter((name) => name.startsWith("by-")).sort();

  await peers[1].close();
  assert.deepEqual(await remaining(), ["by-0", "by-2", "by-3"]);

  await Promise.all([
    once(clients[3], "connected"),
    once(peers[2], "role").then(() => peers[2].close()),
    peers[0].close(),
  ]);
  assert.deepEqual(await remaining(), ["by-3"]);
});

test("copies of the module on one thread share one relay, and another thread attaches too", async (t) => {
  const { options } = await joinAll(t, 1);
  let threads = 0;
  const count = () => threads++;
  process.on("worker", count);
  t.after(() => process.off("worker", count));
  const copies = [];
  for (const edit of [1, 2, 3])
    copies.push(await closing(t, (await import(`${BUILT}?edit=${edit}`)).joinEnsemble(options)));
  await copies[0].close();
  const zk = await copies[2].connect(PATIENT);
  assert.equal(threads, 1);

  const source = `import(${JSON.stringify(BUILT)}).then(async ({ joinEnsemble }) => {
    const peer = await joinEnsemble(${JSON.stringify(options)});
    await (await peer.connect()).create("/from-thread");
    await peer.close();
  })`;
  await once(new Worker(source, { eval: true, execArgv: [] }), "exit");
  assert.ok(await zk.exists("/from-thread"));
});

test("renewed credentials outlast their host, and a newcomer may bring them", async (t) => {
  const [old, renewed] = [newAuthority(), newAuthority()].map((authority) => authority.issue("127.0.0.1"));
  const tlsOf = ({ key, cert }) => ({ key, cert });
  const { options, peers } = await joinAll(t, 2, { secureClientPort: 0, clientTls: tlsOf(old) });
  const joinRenewed = () => joinEnsemble({ ...options, clientTls: tlsOf(renewed) });
  await assert.rejects(joinRenewed(), /other options: clientTls/);

  await peers[1].updateCredentials({ clientTls: tlsOf(renewed) });
  await (await joinRenewed()).close();
  await Promise.all([once(peers[1], "role"), peers[0].close()]);
  await peers[1].ready(PATIENTLY);

  await (await connect(`127.0.0.1:${peers[1].secureClientPort}`, { tls: { ca: renewed.ca } })).close();
});

test("a lease is given by the attached process's own clock, ahead of the handshake's reply", async (t) => {
  const { fileOf } = await joinAll(t, 1);
  const timeoutMs = 5000;
  const handshake = new Writer();
  const frame = handshake.beginFrame();
  handshake.int(0).long(0n).int(timeoutMs).long(0n).buffer(Buffer.alloc(16)).endFrame(frame);
  const record = new Writer().int(1).buffer(handshake.take()).take().toString("latin1");

  for (const [version, skewMs] of [
    [1, -3_600_000],
    [2, 3_600_000],
  ]) {
    const socket = connectSocket(fileOf(".attach"));
    t.after(() => socket.destroy());
    socket.write(greetingOf(JSON.parse(readFileSync(fileOf(".invitation"), "utf8")).token, version));
    const sentAtMs = processClockMs() + skewMs;
    const first = await new Promise((resolve) => {
      const host = new MessageSocket(
        socket,
        version,
        (message) => ["lease", "sessions"].includes(message.type) && resolve(message),
      );
      for (const traffic of [{ number: 1, details: { leaseNumber: 1, identities: [] } }, record]) {
        host.send({ type: "sessions", traffic, processClockMs: sentAtMs });
      }
    });

    assert.equal(first.type, "lease");
    assert.ok(first.deadline.processClockMs > sentAtMs);
    assert.ok(first.deadline.processClockMs <= processClockMs() + skewMs + timeoutMs);
  }
});

test("a host whose invitation offers only the first version is spoken to in that", async (t) => {
  const { options, fileOf } = await joinAll(t, 1);
  const { newestVersion: _, ...older } = JSON.parse(readFileSync(fileOf(".invitation"), "utf8"));
  writeFileSync(fileOf(".invitation"), JSON.stringify(older));

  const zk = await (await closing(t, joinEnsemble(options))).connect(PATIENT);

  assert.equal(await zk.create("/attached", Buffer.alloc(10_000)), "/attached");
});

test("a call that the host's release lacks is refused, and the peer goes on", async (t) => {
  const { peers, fileOf } = await joinAll(t, 1);
  const socket = connectSocket(fileOf(".attach"));
  t.after(() => socket.destroy());
  socket.write(greetingOf(JSON.parse(readFileSync(fileOf(".invitation"), "utf8")).token, 2));

  const { failure } = await new Promise((resolve) => {
    const host = new MessageSocket(socket, 2, (message) => message.type === "result" && resolve(message));
    host.send({ type: "call", id: 1, name: "fromALaterRelease", args: [] });
  });

  assert.match(failure.message, /its release lacks this call/);
  assert.equal((await peers[0].status()).role, "leading");
});

test("other options are refused by name, whatever their order", async (t) => {
  const { options } = await joinAll(t, 1, { limits: { connectionsMax: 5, pathDepthMax: 9 }, superDigest: undefined });
  await closing(t, joinEnsemble({ limits: { pathDepthMax: 9, connectionsMax: 5 }, dataDir: `${options.dataDir}/.` }));

  await assert.rejects(joinEnsemble({ dataDir: options.dataDir, clientPort: 0 }), {
    code: "INVALID_OPTION",
    message: /other options: limits, clientPort\./,
  });
});

test("startPeer neither attaches nor is attached to", async (t) => {
  const { options, peers } = await joinAll(t, 1);
  await assert.rejects(startPeer(options), { code: "DATA_DIR_LOCKED" });
  await peers[0].close();

  await closing(t, startPeer(options));
  await assert.rejects(joinEnsemble(options), { code: "DATA_DIR_LOCKED", message: /in use by startPeer/ });
});

test("a sibling that cannot take over fails with the cause", async (t) => {
  const { peers, fileOf } = await joinAll(t, 2);
  writeFileSync(fileOf("manifest"), "rubbish");

  const [[error]] = await Promise.all([once(peers[1], "error"), peers[0].close()]);

  assert.equal(error.code, "DATA_DAMAGED");
  await assert.rejects(peers[1].connect(), error);
});

test("only the owner, with a release that fits, may attach", { skip: process.platform === "win32" }, async (t) => {
  const { options, peers, fileOf } = await joinAll(t, 1);
  const path = fileOf(".invitation");
  for (const file of [path, fileOf(".attach")]) assert.equal(statSync(file).mode & 0o777, 0o600);

  const socket = connectSocket(fileOf(".attach"));
  socket.write(Buffer.alloc(32));
  assert.deepEqual(await socket.toArray(), []);

  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), version: 99, newestVersion: 99 }));
  await assert.rejects(joinEnsemble(options), { code: "DATA_DIR_LOCKED", message: /whose release/ });

  const uid = process.geteuid();
  t.mock.method(process, "geteuid", () => uid + 1);
  await assert.rejects(joinEnsemble(options), { code: "DATA_DIR_LOCKED", message: /another user/ });
  assert.equal((await peers[0].status()).role, "leading");
});
