import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { closing, PATIENTLY, scratchDirectory, startGroup } from "../../../test/support/peers.ts";
import { reserveAddresses } from "../../../test/support/ports.ts";
import { until } from "../../../test/support/until.ts";
import { startEnsemble, startPeer } from "../src/index.ts";

const BRIEFLY = { connectTimeoutMs: 100 };

async function readyEnsemble(t, options) {
  const ensemble = await closing(t, startEnsemble({ memory: true, ...options }));
  await Promise.all(ensemble.peers.map((peer) => peer.ready(PATIENTLY)));
  return ensemble;
}

const leaderOf = (peers) => until("a peer leads", () => peers.find(({ role }) => role === "leading"));
const lostQuorum = (peer) => until("the quorum is lost", () => peer.role === "looking");

for (const size of [1, 2, 3, 4, 5, 7]) {
  const quorum = (size >> 1) + 1;
  test(`an ensemble of ${size} serves with ${quorum} voters, and not with fewer`, async (t) => {
    const { peers } = await readyEnsemble(t, { size });
    await (await peers[0].connect()).create("/kept", "from the start");
    const alive = new Set(peers);
    const stopLeader = async () => {
      const leader = await leaderOf([...alive]);
      alive.delete(leader);
      await leader.close();
    };

    while (alive.size > quorum) await stopLeader();
    for (const peer of alive) {
      const client = await peer.connect();
      await client.create(`/by-${peer.id}`);
      assert.equal(`${(await client.get("/kept")).data}`, "from the start");
      await client.close();
    }

    await stopLeader();
    for (const peer of alive) {
      await until("the peer misses its quorum", async () => (await peer.status()).problem?.startsWith("No quorum"));
      await assert.rejects(peer.connect(BRIEFLY), {
        code: "NO_QUORUM",
        message: RegExp(`${quorum} of ${size} voters`),
      });
    }
  });
}

test("observers serve reads, writes and watches, but neither make nor break a quorum", async (t) => {
  const { peers } = await readyEnsemble(t, { size: 2, observers: 2 });
  const [voter, otherVoter, observer, otherObserver] = peers;
  assert.deepEqual([observer.role, otherObserver.role], ["observing", "observing"]);
  const [writer, watcher] = await Promise.all([observer.connect(), otherObserver.connect()]);
  const events = (await watcher.watch("/a"))[Symbol.asyncIterator]();
  await writer.create("/a", "observed");
  assert.equal((await events.next()).value.type, "created");
  assert.equal(`${(await watcher.get("/a")).data}`, "observed");

  assert.equal((await observer.status()).isSafeToStop, true);
  await otherObserver.close();
  await writer.set("/a", "still served");

  await otherVoter.close();
  await Promise.all([voter, observer].map(lostQuorum));
  await assert.rejects(observer.connect(BRIEFLY), { code: "NO_QUORUM" });
});

test("a durable ensemble has its data after a restart", async (t) => {
  const dataDir = scratchDirectory();
  const first = await startEnsemble({ dataDir });
  const before = await (await first.connect()).createWithStat("/a", "kept");
  await first.close();

  const client = await (await closing(t, startEnsemble({ dataDir }))).connect();

  assert.deepEqual(await client.get("/a"), { data: Buffer.from("kept"), stat: before.stat });
  assert.ok((await client.set("/a", "next")).mzxid >> 32n > before.stat.mzxid >> 32n);
});

test("peers announce a new leader, and their status shows who is gone", async (t) => {
  const { peers } = await readyEnsemble(t, { size: 3 });
  const leader = await leaderOf(peers);
  const [witness, other] = peers.filter((peer) => peer !== leader);
  const before = await until("all are seen", () => witness.status().then((status) => status.isSafeToStop && status));
  assert.deepEqual([before.id, before.role, before.leader, before.isReady], [witness.id, "following", leader.id, true]);
  const events = [];
  witness.on("role", (role, state) => events.push({ ...state, role }));

  await leader.close();
  await until("a new leader is announced", () => events.at(-1)?.leader);

  assert.deepEqual([events[0].role, events[0].leader], ["looking", undefined]);
  assert.ok([witness.id, other.id].includes(events.at(-1).leader));
  assert.ok(events.at(-1).epoch > before.epoch);
  const { members, isSafeToStop, problem } = await witness.status();
  assert.deepEqual([isSafeToStop, problem], [false, undefined]);
  assert.deepEqual(
    members.filter(({ state }) => state === "unreachable").map(({ id }) => id),
    [leader.id],
  );
});

test("peers start in any order, and a wait that times out says who is missing", async (t) => {
  const peers = await reserveAddresses(3);
  const start = (id) => closing(t, startPeer({ id, peers, memory: true }));
  const [third, first] = [await start(3), await start(1)];
  await until("peer 2 was tried", async () => /ECONNREFUSED/.test((await first.status()).members[1].problem));
  await until("peer 3 is seen", async () => !(await first.status()).members[2].problem);

  const message = RegExp(`first start needs every voter\\. Peer 2 at ${peers[2]}: it is unreachable [^]*REFUSED[^P]*$`);
  await assert.rejects(first.connect(BRIEFLY), { code: "NO_QUORUM", message });
  await assert.rejects(first.ready({ timeoutMs: 10 }), { code: "NO_QUORUM", message });
  await assert.rejects(first.ready({ signal: AbortSignal.abort() }), { name: "AbortError" });

  const connecting = third.connect();
  await start(2);
  assert.equal(await (await connecting).create("/a"), "/a");
});

test("an ensemble's session moves on when its peer stops", async (t) => {
  const ensemble = await readyEnsemble(t, { size: 3 });
  const client = await ensemble.connect();
  const { stat } = await client.createWithStat("/mine", "", { ephemeral: true });

  const reconnected = once(client, "connected");
  await ensemble.peers.find(({ id }) => client.serverName === `peer ${id}`).close();
  await reconnected;

  assert.equal(client.session.id, stat.ephemeralOwner);
  assert.deepEqual(await client.exists("/mine"), stat);
});

test("close needs no quorum, ends every wait, and may be repeated", async (t) => {
  const { peers, start } = await startGroup(t, 2);
  const [peer, other] = peers;
  const client = await peer.connect({ sessionTimeoutMs: 120_000 });
  await other.close();
  await lostQuorum(peer);
  const closes = [];
  peer.on("close", (error) => closes.push(error));
  const waits = Promise.allSettled([peer.ready(PATIENTLY), peer.connect(), client.create("/never")]);

  await Promise.all([peer.close(), peer.close()]);
  await peer[Symbol.asyncDispose]();

  const codes = (await waits).map(({ reason }) => reason?.code);
  assert.deepEqual(codes, ["PEER_CLOSED", "PEER_CLOSED", "CONNECTION_LOSS"]);
  assert.deepEqual([closes, client.state], [[undefined], "closed"]);
  await assert.rejects(peer.status(), { code: "PEER_CLOSED" });
  await start(peer.id);
});
