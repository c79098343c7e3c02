import type { PeerStatus, ReplicaMetrics } from "@pocketzoo/replication";
import { clearTimeout, setTimeout } from "@pocketzoo/utilities";

export const ANSWER_TIMEOUT_MS = 5000;

/** Reads a peer's or a replica's status and metrics. Concurrent HTTP requests share one call of each kind. */
export class StatusReader<Metrics extends ReplicaMetrics> {
  readonly status: () => Promise<PeerStatus>;
  readonly metrics: () => Promise<Metrics>;

  constructor(peer: { status(): Promise<PeerStatus>; metrics(): Promise<Metrics> }) {
    this.status = coalesced(() => peer.status());
    this.metrics = coalesced(() => peer.metrics());
  }
}

/** After a timeout, callers fail at once until the late answer has come. */
function coalesced<Value>(ask: () => Promise<Value>): () => Promise<Value> {
  let pending: Promise<Value> | undefined;
  return () => {
    pending ??= new Promise((resolve, reject) => {
      const timer = setTimeout(reject, ANSWER_TIMEOUT_MS, new Error("The peer's worker does not answer."));
      void ask()
        .then(resolve, reject)
        .finally(() => {
          clearTimeout(timer);
          pending = undefined;
        });
    });
    return pending;
  };
}
