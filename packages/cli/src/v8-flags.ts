import type { Peer } from "@pocketzoo/peer";
import { ignore } from "@pocketzoo/protocol";

/** Only on the release that they were measured with. V8 renames its flags, and complains of those that it lacks. */
const NODE_20_FLAGS = [
  // At a few hundred writes a second, V8 would take minutes to optimize. This is a tenth of its usual wait.
  "--interrupt-budget=6000",
  // The heap is small, so V8 would collect all of it for every few megabytes of buffers. This is its own upper bound.
  "--heap-growing-percent=300",
  "--no-concurrent-array-buffer-sweeping",
];

const CHECK_INTERVAL_MS = 1000;
const BUSY_SYNCS_MIN = 25;

/**
 * For a process that only runs a peer. It waits until the peer is busy writing: optimizing an idle one wastes memory,
 * and a changed flag voids Node's cache of its own code, which the peer's threads start from.
 */
export function tuneV8WhenBusy(peer: Peer): void {
  if (!process.versions.node.startsWith("20.")) return;
  let lastSyncs = Number.POSITIVE_INFINITY;
  const check = async (): Promise<void> => {
    const syncs = (await peer.metrics()).fsyncLatency.count;
    if (syncs - lastSyncs >= BUSY_SYNCS_MIN) {
      clearInterval(timer);
      process.getBuiltinModule("node:v8").setFlagsFromString(NODE_20_FLAGS.join(" "));
    }
    lastSyncs = syncs;
  };
  const timer = setInterval(() => check().catch(ignore), CHECK_INTERVAL_MS).unref();
}
