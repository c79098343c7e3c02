import assert from "node:assert/strict";
import { test } from "node:test";
import { PATIENTLY, startGroup } from "../../../test/support/peers.ts";
import { reserveAddresses } from "../../../test/support/ports.ts";
import { until } from "../../../test/support/until.ts";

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
  const [only] = (await startGroup(t, 1)).peers;

  await assert.rejects(only.removePeer(1), { code: "BAD_ARGUMENTS" });

  assert.deepEqual(await rolesOf(only), { 1: "voter" });
});
