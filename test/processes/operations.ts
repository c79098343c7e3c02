/** What an operator does to a serving ensemble. Each step waits until the load has been served again. */
import assert from "node:assert/strict";
import type { PeerProcess } from "../support/peer-process.ts";
import type { ProcessEnsemble } from "../support/process-ensemble.ts";
import type { RecordedLoad } from "../support/recorded-load.ts";
import { until } from "../support/until.ts";

async function votersSeenBy(peer: PeerProcess) {
  return (await peer.status()).members.filter(({ isSeated }) => isSeated).map(({ id }) => id);
}

export async function restartInTurn(ensemble: ProcessEnsemble, peers: PeerProcess[], load: RecordedLoad) {
  for (const peer of peers) {
    await until(`peer ${peer.id} is safe to stop`, async () => (await peer.status()).isSafeToStop);
    await peer.stop();
    await load.progress();
    await ensemble.start([peer]);
  }
}

/** Adds two newcomers to three founders, as observers first, and then removes the leader and one more founder. */
export async function growAndShrink(ensemble: ProcessEnsemble, newcomers: PeerProcess[], load: RecordedLoad) {
  for (const newcomer of newcomers) {
    const address = newcomer.options.peers[newcomer.id];
    await ensemble.peers[0].call("addPeer", newcomer.id, { address, role: "observer" });
    await ensemble.start([newcomer]);
    await ensemble.peers[0].call("promotePeer", newcomer.id);
    await newcomer.ready();
    await load.progress();
  }
  await until("five are seated", async () => (await votersSeenBy(ensemble.peers[0])).length === 5);

  const leader = await ensemble.leader();
  const leaving = [leader, ensemble.others(leader)[0]];
  const staying = ensemble.peers.filter((peer) => !leaving.includes(peer));
  for (const peer of leaving) {
    await staying[0].call("removePeer", peer.id);
    await peer.stop();
    await load.progress();
  }
  assert.deepEqual(
    (await staying[0].status()).members.map(({ id }) => id),
    staying.map(({ id }) => id),
  );

  // Two of the three are a quorum only if the others have really left.
  await staying[0].kill();
  await load.progress();
}
