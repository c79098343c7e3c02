import { type Ensemble, type Peer, startEnsemble } from "@pocketzoo/peer";
import type { Scope } from "./scope.ts";

/** Durable peers in this process. */
export async function startEmbedded(scope: Scope, size = 3): Promise<Ensemble> {
  const ensemble = await scope.own(startEnsemble({ size, dataDir: scope.directory() }));
  await Promise.all(ensemble.peers.map((peer) => peer.ready()));
  return ensemble;
}

/** Where most of an ensemble's clients are. A peer that is alone stands in for one. */
export function followerOf({ peers }: Ensemble): Peer {
  return peers.find(({ role }) => role === "following") ?? (peers[0] as Peer);
}
