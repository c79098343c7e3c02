/** Only on the release that they were measured with. V8 renames its flags, and complains of those that it lacks. */
const NODE_20_FLAGS = [
  // Optimizes after a tenth of the usual calls. A lightly loaded peer would stay in slow code for hours.
  "--interrupt-budget=6000",
  // The heap is small, so V8 would answer every few megabytes of buffers with a full collection. This is its own upper bound.
  "--heap-growing-percent=300",
  "--no-concurrent-array-buffer-sweeping",
];

/** A changed flag voids Node's cache of its own code, which the peer's threads start from. */
const DELAY_MS = 2000;

/** For a process that only runs a peer. */
export function tuneV8(): void {
  if (!process.versions.node.startsWith("20.")) return;
  setTimeout(() => process.getBuiltinModule("node:v8").setFlagsFromString(NODE_20_FLAGS.join(" ")), DELAY_MS).unref();
}
