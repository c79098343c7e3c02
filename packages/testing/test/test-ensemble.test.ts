import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect as dial } from "node:net";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { ConnectionLossError, connect, InvalidOptionError, UnknownSessionError } from "@pocketzoo/client";
import { NoQuorumError, PeerClosedError } from "@pocketzoo/peer";
import { ReplyNotDroppedError, startTestEnsemble } from "../src/index.ts";

async function start(t, options) {
  const zoo = await startTestEnsemble(options);
  t.after(() => zoo.close());
  return zoo;
}

async function overTcp(t, connectString) {
  const client = await connect(connectString, { closeTimeoutMs: 50 });
  t.after(() => client.close());
  return client;
}

const read = async (client, path) => String((await client.get(path)).data);

test("the connect string is served while the test's thread is blocked", async (t) => {
  const zoo = await start(t);
  const script = `require("net").connect(${zoo.peer(1).clientPort}, "127.0.0.1").end("srvr").pipe(process.stdout)`;
  assert.equal(zoo.connectString, `127.0.0.1:${zoo.peer(1).clientPort}`);
  assert.match(execFileSync(process.execPath, ["-e", script], { encoding: "utf8" }), /Mode: /);
});

test("the relay passes four-letter words on", async (t) => {
  const [host, port] = (await start(t)).relayConnectString.split(":");
  assert.match(await text(dial(Number(port), host).end("srvr")), /Mode: /);
});

test("a session expires by its client, or by its id in any spelling", async (t) => {
  const zoo = await start(t);
  const observer = await zoo.connect();
  const bytesOf = (id) => Buffer.from(id.toString(16).padStart(16, "0"), "hex");
  const spellings = [(id) => id, Number, String, (id) => `0x${id.toString(16)}`, bytesOf];
  const expire = async (client, ref, index) => {
    await client.create(`/mine-${index}`, "", { ephemeral: true });
    const expired = once(client, "expired");
    await zoo.expireSession(ref);
    assert.equal(await observer.exists(`/mine-${index}`), null);
    await expired;
  };
  const local = await zoo.connect();
  const { id } = local.session;
  await expire(local, local, "local");
  await Promise.all(
    spellings.map(async (spell, index) => {
      const client = await overTcp(t, zoo.connectString);
      await expire(client, spell(client.session.id), index);
    }),
  );
  for (const gone of [id, 0, -1n, 2n ** 62n]) await assert.rejects(zoo.expireSession(gone), UnknownSessionError);
});

test("a restart keeps the port, the data and the sessions", async (t) => {
  const zoo = await start(t);
  const clients = [await zoo.connect(), await overTcp(t, zoo.connectString)];
  const ids = clients.map(({ session }) => session.id);
  await clients[0].create("/kept", "v1", { ephemeral: true });
  const lost = clients.map((client) => once(client, "suspended"));
  await zoo.stop(1);
  await Promise.all(lost);
  await zoo.restart(1);
  for (const [index, client] of clients.entries()) {
    assert.equal((await client.connected()).id, ids[index]);
    assert.equal(await read(client, "/kept"), "v1");
  }
});

test("a wiped peer is empty if alone, and catches up if not", async (t) => {
  for (const size of [1, 3]) {
    const zoo = await start(t, { size });
    await (await zoo.connect()).create("/before");
    await (await zoo.restart(1, { wipe: true })).ready();
    assert.equal((await (await zoo.connect({ peer: 1 })).exists("/before")) !== null, size === 3);
  }
});

test("a partition deposes the leader, outlasts its restart, and heals", async (t) => {
  const zoo = await start(t, { size: 3 });
  const { id } = await zoo.leader();
  await zoo.partition(id);
  const successor = await zoo.leader();
  assert.notEqual(successor.id, id);
  await (await zoo.connect({ peer: successor.id })).create("/majority", "v1");

  const outcast = await zoo.restart(id);
  await assert.rejects(outcast.ready({ timeoutMs: 400 }), NoQuorumError);
  assert.equal((await outcast.metrics()).elections, 0);

  await zoo.heal();
  assert.equal(await read(await zoo.connect({ peer: id }), "/majority"), "v1");
});

test("a partition into three leaves no leader", async (t) => {
  const zoo = await start(t, { size: 3 });
  await zoo.partition([1], [2]);
  await assert.rejects(zoo.leader({ timeoutMs: 300 }), NoQuorumError);
});

for (const [kind, open] of Object.entries({
  "in-process": (_, zoo) => zoo.connect(),
  TCP: (t, zoo) => overTcp(t, zoo.relayConnectString),
})) {
  test(`${kind}: the chosen reply is lost after its write took effect, and only that one`, async (t) => {
    const zoo = await start(t);
    const [client, bystander] = [await open(t, zoo), await open(t, zoo)];
    const { id } = client.session;
    const large = "x".repeat(500_000);
    await client.create("/large", large);

    const dropped = zoo.dropReply({ session: client, operation: "create" });
    await bystander.create("/bystander");
    const earlier = [read(client, "/large"), client.set("/bystander", "v2")];
    await assert.rejects(client.create("/unheard", "v1"), ConnectionLossError);
    await dropped;

    assert.equal(await earlier[0], large);
    assert.equal((await earlier[1]).version, 1);
    assert.equal(await read(client, "/unheard"), "v1");
    assert.equal(await client.create("/heard"), "/heard");
    assert.equal(client.session.id, id);
  });
}

test("a drop that never happens fails, and is disarmed", async (t) => {
  const zoo = await start(t);
  const client = await zoo.connect();
  await assert.rejects(zoo.dropReply({ timeoutMs: 1 }), { code: "REPLY_NOT_DROPPED", message: /relayConnectString/ });
  await assert.rejects(zoo.dropReply({ signal: AbortSignal.timeout(1) }), { name: "TimeoutError" });
  await client.create("/heard");
  await Promise.all([assert.rejects(zoo.dropReply(), ReplyNotDroppedError), zoo.close()]);
});

test("a client goes by the ensemble's requestBytesMax", async (t) => {
  const client = await (await start(t, { limits: { requestBytesMax: 2 ** 22 } })).connect();
  assert.equal((await client.set("/", Buffer.alloc(2 ** 21))).dataLength, 2 ** 21);
});

test("bad input is refused", async (t) => {
  const zoo = await start(t);
  for (const attempt of [
    () => startTestEnsemble({ dataDir: "zoo" }),
    () => startTestEnsemble({ size: 0 }),
    () => startTestEnsemble(3),
    () => zoo.connect(1),
    () => zoo.connect({ peerId: 1 }),
    () => zoo.restart(1, true),
    () => zoo.leader({ timeout: 1 }),
    () => zoo.dropReply({ client: 1 }),
    () => zoo.stop(2),
    () => zoo.partition([1], [1]),
    () => zoo.connect({ peer: 0 }),
    () => zoo.expireSession("abc"),
    () => zoo.expireSession(null),
    () => zoo.dropReply({ operation: "toString" }),
    () =>
      zoo
        .peer(1)
        .close()
        .then(() => zoo.restart(1)),
  ]) {
    await assert.rejects(attempt, InvalidOptionError);
  }
});

test("close waits for a restart, ends clients, and refuses more", async () => {
  const zoo = await startTestEnsemble();
  const client = await zoo.connect();
  const [peer] = await Promise.all([zoo.restart(1), zoo.close()]);
  assert.equal(client.state, "closed");
  await assert.rejects(peer.status(), PeerClosedError);
  await assert.rejects(zoo.restart(1), PeerClosedError);
  await assert.rejects(zoo.connect(), PeerClosedError);
});
