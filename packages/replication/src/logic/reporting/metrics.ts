import type { Latencies } from "@pocketzoo/utilities";
import type { PeerId } from "@pocketzoo/zab";
import type { Counters } from "./counters.ts";
import type { PeerStatus } from "./status.ts";

type Counted = { readonly [Name in keyof Counters]: Counters[Name] extends Latencies ? Latencies : Counters[Name] };

export interface ReplicaMetrics extends Counted {
  /** Writes that each linked peer is behind the leader. */
  readonly lag: Readonly<Record<PeerId, number>>;
}

export function metricsOf(counters: Counters, { members }: PeerStatus): ReplicaMetrics {
  return {
    ...counters,
    lag: Object.fromEntries(members.flatMap(({ id, lag }) => (lag === undefined ? [] : [[id, lag]]))),
  };
}
