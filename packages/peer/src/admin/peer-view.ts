import type { Tree } from "@pocketzoo/core";
import type { Environment, Replicator } from "@pocketzoo/replication/internals";
import type { Availability } from "../clients/availability.ts";
import type { ClientConnection } from "../clients/connection.ts";
import type { TrafficCounters } from "../clients/traffic.ts";
import type { Settings } from "../settings.ts";

export type HostTopic = "ports" | "directories" | "system" | "process";
/** Values under ZooKeeper's names for them. */
export type HostFacts = Readonly<Record<string, string | number>>;

/** What metrics and the four-letter commands read of a peer. */
export interface PeerView {
  readonly settings: Settings;
  readonly environment: Pick<Environment, "wallMs" | "monotonicMs">;
  readonly tree: Tree;
  readonly replicator: Pick<Replicator<never>, "status" | "metrics" | "counters" | "applied">;
  readonly traffic: TrafficCounters;
  readonly availability: Availability;
  readonly connections: ReadonlyMap<number, ClientConnection>;
  describeHost(topic: HostTopic): HostFacts;
}
