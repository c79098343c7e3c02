import assert from "node:assert/strict";
import { test } from "node:test";
import { closing, PATIENTLY } from "../support/peers.ts";
import { reserveAddresses } from "../support/ports.ts";
import { present, previous } from "./release.ts";

/** Peer 1 is the only voter, and so leads. Peer 2 observes. */
async function startPair(t, releases) {
  const addresses = await reserveAddresses(3);
  const peers = { 1: addresses[1], 2: { address: addresses[2], role: "observer" } };
  const starts = releases.map(({ library }, at) => closing(t, library.startPeer({ id: at + 1, peers, memory: true })));
  const [leader, observer] = await Promise.all(starts);
  await observer.ready(PATIENTLY);
  return { leader, observer, newcomer: { address: addresses[3], role: "observer" } };
}

const idsOf = async (peer) => (await peer.status()).members.map(({ id }) => id);

for (const [name, releases] of Object.entries({ "the last": [previous, present], this: [present, previous] })) {
  test(`under a leader of ${name} release, a peer of either changes the members, and leaves`, async (t) => {
    const { leader, observer, newcomer } = await startPair(t, releases);

    await observer.addPeer(3, newcomer);
    assert.deepEqual(await idsOf(leader), [1, 2, 3]);
    await leader.removePeer(3);
    await (await observer.connect()).create("/after");
    assert.deepEqual(await idsOf(observer), [1, 2]);
    await observer.leave();

    assert.deepEqual(await idsOf(leader), [1]);
  });
}
