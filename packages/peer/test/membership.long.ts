import assert from "node:assert/strict";
import { test } from "node:test";
import { closing, PATIENTLY, recordingLogger, scratchDirectory, startGroup } from "../../../test/support/peers.ts";
import { reserveAddresses } from "../../../test/support/ports.ts";
import { until } from "../../../test/support/until.ts";
import { startPeer } from "../src/index.ts";

async function rolesOf(peer) {
  return Object.fromEntries((await peer.status()).members.map(({ id, role }) => [id, role]));
}

test("a peer joins as an observer, is promoted, and carries on when the founder is removed", async (t) => {
  const { peers, addresses, start } = await startGroup(t, 1);
  const [founder] = peers;
  await (await founder.connect()).create("/a", "from the founder");
  const member = { address: (await reserveAddresses(1))[1], role: "observer" };
  const newcomer = await start(2, { peers: { ...addresses, 2: member } });

  await founder.addPeer(2, member);
  await newcomer.ready(PATIENTLY);
  assert.deepEqual([await rolesOf(founder), newcomer.role], [{ 1: "voter", 2: "observer" }, "observing"]);

  await founder.promotePeer(2);
  assert.deepEqual(await rolesOf(founder), { 1: "voter", 2: "voter" });
  assert.equal((await founder.status()).isSafeToStop, false);

  await newcomer.removePeer(1);
  await founder.close();
  const client = await newcomer.connect();
  assert.deepEqual([await rolesOf(newcomer), newcomer.role], [{ 2: "voter" }, "leading"]);
  assert.equal(`${(await client.get("/a")).data}`, "from the founder");
});

test("a change that would lose the quorum is refused, and one that mends it is not", async (t) => {
  const { peers } = await startGroup(t, 3);
  const [first, second, third] = peers;
  await until("peer 3 is safe to stop", async () => (await third.status()).isSafeToStop);
  await third.close();
  await until("peer 3 is missed", async () => (await first.status()).members[2].state === "unreachable");
  await (await first.connect()).sync();
  for (const peer of [first, second]) assert.equal((await peer.status()).isSafeToStop, false);
  const absent = (await reserveAddresses(1))[1];

  await assert.rejects(first.removePeer(2), { code: "NEW_CONFIG_NO_QUORUM" });
  await assert.rejects(first.addPeer(4, absent), { code: "NEW_CONFIG_NO_QUORUM", message: /Start the new voters/ });
  await assert.rejects(first.removePeer(9), { code: "INVALID_OPTION", message: /The peers are 1, 2, 3/ });
  await assert.rejects(first.addPeer(4, "nowhere"), { code: "INVALID_OPTION", message: /host:port/ });
  assert.deepEqual(await rolesOf(first), { 1: "voter", 2: "voter", 3: "voter" });

  await first.removePeer(3);
  assert.deepEqual(await rolesOf(first), { 1: "voter", 2: "voter" });
});

test("the last voter cannot be removed", async (t) => {
  const [only] = (await startGroup(t, 1, { skipAcl: true })).peers;
  const zk = await only.connect();
  const lastVoter = { code: "BAD_ARGUMENTS", message: /^Peer 1 is the last voter/ };

  await assert.rejects(only.removePeer(1), lastVoter);
  await assert.rejects(zk.reconfig({ leaving: [1] }), lastVoter);
  await assert.rejects(zk.reconfig({ joining: ["server.1=127.0.0.1:1:2:observer"] }), lastVoter);
  await assert.rejects(zk.reconfig({ members: ["server.2=127.0.0.1:1:2:observer;2181"] }), lastVoter);
  await assert.rejects(zk.reconfig({ joining: ["server.2=nonsense"] }), { message: /Write each server as/ });

  assert.deepEqual(await rolesOf(only), { 1: "voter" });
});

test("a directory that ran alone is refused under a list of voters, and can grow by observers", async (t) => {
  const [dataDir, addresses] = [scratchDirectory(), await reserveAddresses(2)];
  const alone = await startPeer({ dataDir });
  await (await alone.connect()).create("/a", "kept");
  await alone.close();

  await assert.rejects(startPeer({ id: 1, peers: addresses, dataDir }), {
    code: "DATA_DIR_MISMATCH",
    message: /this peer alone.*empty dataDir.*observers/,
  });

  const peers = { ...addresses, 2: { address: addresses[2], role: "observer" } };
  const founder = await closing(t, startPeer({ id: 1, peers, dataDir }));
  const newcomer = await closing(t, startPeer({ id: 2, peers, dataDir: scratchDirectory() }));
  await founder.addPeer(2, peers[2]);
  await newcomer.ready(PATIENTLY);
  await founder.promotePeer(2);
  await founder.close();
  await closing(t, startPeer({ id: 1, peers: addresses, dataDir }));
  assert.equal(`${(await (await newcomer.connect()).get("/a")).data}`, "kept");
});

test("a second process with a running peer's id is turned away, and unseats nobody", async (t) => {
  const { logger, logged } = recordingLogger();
  const { peers, addresses } = await startGroup(t, 2, { logger });
  const [elsewhere] = Object.values(await reserveAddresses(1));

  const twin = await closing(t, startPeer({ id: 2, peers: { ...addresses, 2: elsewhere }, memory: true }));

  await logged(/Turned away peer 2: another process with the id 2 is running/);
  await (await peers[0].connect()).create("/still-serving");
  assert.deepEqual([twin.role, (await peers[0].status()).members[1].isSeated], ["looking", true]);
});
