import type { ReplicaMetrics } from "@pocketzoo/replication";
import type { Latencies } from "@pocketzoo/utilities";
import type { PeerView } from "./peer-view.ts";

export interface PeerMetrics extends ReplicaMetrics {
  /** Requests read, and replies and events written. */
  readonly received: number;
  readonly sent: number;
  readonly readLatency: Latencies;
  /** Nodes in the tree. */
  readonly znodes: number;
  readonly ephemerals: number;
  readonly dataBytes: number;
  /** Across the ensemble. */
  readonly sessions: number;
  /** On this peer. */
  readonly watches: number;
  readonly connections: number;
  readonly pendingRequests: number;
}

export function measure(peer: PeerView): PeerMetrics {
  const { tree, replicator, traffic, connections } = peer;
  let pendingRequests = 0;
  for (const connection of connections.values()) pendingRequests += connection.pendingCount;
  return {
    ...replicator.metrics(),
    ...traffic,
    znodes: tree.nodeCount,
    ephemerals: tree.ephemeralCount,
    dataBytes: tree.dataBytes,
    sessions: tree.sessions.size,
    watches: tree.watchCount,
    connections: connections.size,
    pendingRequests,
  };
}
