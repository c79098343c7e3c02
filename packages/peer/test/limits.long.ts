import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";
import { Opcode, Writer } from "@pocketzoo/protocol";
import { closing, lossesOf, recordingLogger, tcpClient } from "../../../test/support/peers.ts";
import { reserveAddresses } from "../../../test/support/ports.ts";
import { until } from "../../../test/support/until.ts";
import { startPeer } from "../src/index.ts";

const MIB = 1024 * 1024;

const frame = (writer) => new Writer().buffer(writer.take()).take();
const request = (opcode) => new Writer().int(1).int(opcode);
const HANDSHAKE = frame(new Writer().int(0).long(0n).int(120_000).long(0n).buffer(Buffer.alloc(16)));
const readOf = (path) => frame(request(Opcode.getData).string(path).bool(false));
const writeOf = (path) => frame(request(Opcode.setData).string(path).buffer(Buffer.alloc(0)).int(-1));
const repeat = (bytes, count) => Buffer.alloc(bytes.length * count, bytes);

async function serve(t, limits, options) {
  const { logger, logged } = recordingLogger();
  const peer = await closing(t, startPeer({ memory: true, clientPort: 0, limits, logger, ...options }));
  await peer.ready();
  return { peer, logged, client: await tcpClient(t, peer) };
}

function dial(t, port) {
  const socket = connect(port, "127.0.0.1").on("error", () => {});
  t.after(() => socket.destroy());
  return socket;
}

/** A session that reads nothing more until it is resumed. */
async function rawSession(t, peer) {
  const socket = dial(t, peer.clientPort);
  socket.write(HANDSHAKE);
  await once(socket, "data");
  return socket.pause();
}

const hungUp = (socket) => until("the peer hangs up", () => socket.resume().closed);

test("a malformed frame closes its own connection and no other", async (t) => {
  const peers = await reserveAddresses(1);
  const { peer, client } = await serve(t, {}, { id: 1, peers });
  const losses = lossesOf(client);
  const lengths = [-2, 0, 2 ** 31 - 1].map((length) => new Writer().int(length).take());
  const malformed = [...lengths, frame(new Writer().bool(true)), Buffer.from("GET / HTTP/1.1\r\n\r\n")];

  for (const bytes of malformed) {
    const sockets = [dial(t, peer.clientPort), await rawSession(t, peer), dial(t, Number(peers[1].split(":")[1]))];
    for (const socket of sockets) socket.write(bytes);
    await Promise.all(sockets.map(hungUp));
    await client.set("/", bytes);
  }
  assert.deepEqual(losses, []);
});

test("our client is told that a write is too large, and keeps its connection", async (t) => {
  const { peer, client } = await serve(t);
  for (const each of [client, await peer.connect()]) {
    const losses = lossesOf(each);
    await assert.rejects(each.set("/", Buffer.alloc(MIB)), { code: "REQUEST_TOO_LARGE" });
    await each.set("/", Buffer.alloc(MIB - 1024));
    assert.deepEqual(losses, []);
  }
});

test("requestBytesMax: a longer request is refused by its length alone", async (t) => {
  const { peer, client, logged } = await serve(t, { requestBytesMax: 2000 });
  const socket = await rawSession(t, peer);

  socket.write(new Writer().int(2001).take());

  await Promise.all([
    hungUp(socket),
    logged(/claims 2001 bytes, but the limit is 2000.*requestBytesMax.*jute\.maxbuffer/),
  ]);
  await client.set("/", Buffer.alloc(1900));
});

test("requestBytesMax: a client in the peer's process goes by it", async (t) => {
  const raised = await (await serve(t, { requestBytesMax: 4 * MIB })).peer.connect();
  const lowered = await (await serve(t, { requestBytesMax: 2000 })).peer.connect();

  await assert.rejects(lowered.set("/", Buffer.alloc(2000)), { code: "REQUEST_TOO_LARGE" });
  assert.equal((await raised.set("/", Buffer.alloc(3 * MIB))).dataLength, 3 * MIB);
});

for (const name of ["connectionsMax", "connectionsPerAddressMax"]) {
  test(`${name}: one more is closed at once, until a place is free`, async (t) => {
    const { peer, client, logged } = await serve(t, { [name]: 2, handshakeTimeoutMs: 600_000 });
    const last = await rawSession(t, peer);

    await Promise.all([
      hungUp(dial(t, peer.clientPort)),
      logged(new RegExp(`too many connections .${name} is 2; in zoo.cfg, max`)),
    ]);

    await client.sync();
    last.destroy();
    await (await tcpClient(t, peer)).sync();
  });
}

test("handshakeTimeoutMs: a connection that never finishes its handshake is closed", async (t) => {
  const { peer, client } = await serve(t, { handshakeTimeoutMs: 200 });
  const losses = lossesOf(client);
  const [silent, slow] = [dial(t, peer.clientPort), dial(t, peer.clientPort)];
  slow.write(HANDSHAKE.subarray(0, -1));

  await Promise.all([silent, slow].map(hungUp));

  await client.sync();
  assert.deepEqual(losses, []);
});

test("pathDepthMax, multiOperationsMax and watchesPerClientMax refuse the first that is too many", async (t) => {
  const { peer, client } = await serve(t, { pathDepthMax: 3, multiOperationsMax: 2, watchesPerClientMax: 2 });
  const check = { type: "check", path: "/", version: 0 };

  await client.create("/a/b/c", "", { parents: true });
  await assert.rejects(client.create("/a/b/c/d"), { code: "BAD_ARGUMENTS" });

  await client.multi([check, check]);
  await assert.rejects(client.multi([check, check, check]), { code: "BAD_ARGUMENTS" });

  await Promise.all([client.watch("/a"), client.get("/a/b", { watch() {} })]);
  await assert.rejects(client.watch("/a/b/c"), { code: "QUOTA_EXCEEDED" });
  await assert.rejects(client.exists("/absent", { watch() {} }), { code: "QUOTA_EXCEEDED" });
  await (await peer.connect()).watch("/a/b/c");
});

test("pendingRequestsMax: a flood of writes is slowed, loses nothing, and lets others through", async (t) => {
  const count = 20_000;
  const { peer, client } = await serve(t, { pendingRequestsMax: 8 });
  await client.create("/flooded");
  const flooder = await rawSession(t, peer);

  flooder.resume().write(repeat(writeOf("/flooded"), count));

  const versionsSeen = new Set();
  while (!versionsSeen.has(count)) {
    await client.set("/", "");
    versionsSeen.add((await client.exists("/flooded")).version);
    assert.ok((await peer.metrics()).pendingRequests <= 8);
  }
  assert.ok(versionsSeen.size > 2, "the other client was served during the flood");
});

test("a client that asks and never reads is no longer heard, until it reads", async (t) => {
  const count = 500;
  const { peer, client } = await serve(t);
  await client.create("/large", Buffer.alloc(MIB / 2));
  const deaf = await rawSession(t, peer);
  const before = (await peer.metrics()).received;
  const heard = async () => (await peer.metrics()).received - before;

  deaf.write(repeat(readOf("/large"), count));
  await until("the first is answered", heard);
  for (let round = 0; round < 50; round++) await client.set("/", "");

  assert.ok((await heard()) < count / 2);
  deaf.resume();
  await until("every reply has come", () => deaf.bytesRead > (count * MIB) / 2);
});

test("unsentBytesMax: a watcher that never reads is dropped, and the writer is served", async (t) => {
  const { peer, client, logged } = await serve(t, { unsentBytesMax: 2 * MIB });
  const path = await client.create(`/${"long".repeat(25_000)}`);
  const deaf = await rawSession(t, peer);
  deaf.write(frame(request(Opcode.addWatch).string(path).int(0)));
  await until("the watch is set", async () => (await peer.metrics()).watches === 1);

  await until("the watcher is dropped", async () => {
    await Promise.all(Array.from({ length: 10 }, () => client.set(path, "")));
    return (await peer.metrics()).watches === 0;
  });

  await Promise.all([logged(/does not read its replies/), hungUp(deaf), client.sync()]);
});
