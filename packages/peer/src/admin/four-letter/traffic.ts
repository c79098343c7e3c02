/** Traffic as the four-letter commands report it. A reset only moves a baseline: the counters behind metrics never fall. */

import { LATENCY_BOUNDS_MS } from "@pocketzoo/utilities";
import type { ClientConnection } from "../../clients/connection.ts";
import type { PeerView } from "../peer-view.ts";

interface Packets {
  readonly received: number;
  readonly sent: number;
}

interface Totals extends Packets {
  readonly buckets: readonly number[];
  readonly sumMs: number;
}

interface Traffic extends Packets {
  /** Whole numbers. After a reset they are as exact as the histograms' buckets. */
  readonly minMs: number;
  readonly maxMs: number;
  readonly averageMs: string;
}

const peerBaselines = new WeakMap<PeerView, Totals>();
const connectionBaselines = new WeakMap<ClientConnection, Packets>();

function totalsOf({ traffic: { received, sent, readLatency }, replicator }: PeerView): Totals {
  const { writeLatency } = replicator.counters;
  const buckets = readLatency.buckets.map((count, at) => count + (writeLatency.buckets[at] as number));
  return { received, sent, buckets, sumMs: readLatency.sumMs + writeLatency.sumMs };
}

export function resetTraffic(peer: PeerView): void {
  peerBaselines.set(peer, totalsOf(peer));
}

export function trafficOf(peer: PeerView): Traffic {
  const now = totalsOf(peer);
  const then = peerBaselines.get(peer) ?? { received: 0, sent: 0, buckets: [], sumMs: 0 };
  const packets = { received: now.received - then.received, sent: now.sent - then.sent };
  const buckets = now.buckets.map((count, at) => count - (then.buckets[at] ?? 0));
  const count = buckets.reduce((sum, each) => sum + each);
  if (count === 0) return { ...packets, minMs: 0, maxMs: 0, averageMs: "0.0" };

  const used = [peer.traffic.readLatency, peer.replicator.counters.writeLatency].filter((latency) => latency.count > 0);
  const floorMs = LATENCY_BOUNDS_MS[buckets.findIndex(Boolean) - 1] ?? 0;
  const ceilingMs = LATENCY_BOUNDS_MS[buckets.findLastIndex(Boolean)] ?? Number.POSITIVE_INFINITY;
  return {
    ...packets,
    minMs: Math.floor(Math.max(floorMs, Math.min(...used.map(({ minMs }) => minMs)))),
    maxMs: Math.ceil(Math.min(ceilingMs, Math.max(...used.map(({ maxMs }) => maxMs)))),
    averageMs: (Math.max(0, now.sumMs - then.sumMs) / count).toFixed(4),
  };
}

export function resetPackets(connection: ClientConnection): void {
  connectionBaselines.set(connection, { received: connection.receivedCount, sent: connection.sentCount });
}

export function packetsOf(connection: ClientConnection): Packets {
  const { received = 0, sent = 0 } = connectionBaselines.get(connection) ?? {};
  return { received: connection.receivedCount - received, sent: connection.sentCount - sent };
}
