import type { PeerId } from "@pocketzoo/zab";
import type { Counters, Latencies } from "./metrics.ts";
import type { PeerLogic } from "./peer-logic.ts";

type Counted = { readonly [Name in keyof Counters]: Counters[Name] extends Latencies ? Latencies : Counters[Name] };

export interface PeerMetrics extends Counted {
  readonly znodes: number;
  readonly ephemerals: number;
  readonly dataBytes: number;
  /** Across the ensemble. */
  readonly sessions: number;
  /** On this peer. */
  readonly watches: number;
  readonly connections: number;
  readonly pendingRequests: number;
  /** Writes that each linked peer is behind the leader. */
  readonly lag: Readonly<Record<PeerId, number>>;
}

export function measure(peer: PeerLogic): PeerMetrics {
  const { tree, counters, clients } = peer;
  let pendingRequests = 0;
  for (const connection of clients.connections.values()) pendingRequests += connection.pendingCount;
  return {
    ...counters,
    znodes: tree.nodeCount,
    ephemerals: tree.ephemeralCount,
    dataBytes: tree.dataBytes,
    sessions: tree.sessions.size,
    watches: tree.watchCount,
    connections: clients.connections.size,
    pendingRequests,
    lag: Object.fromEntries(peer.status().members.flatMap(({ id, lag }) => (lag === undefined ? [] : [[id, lag]]))),
  };
}
