import { type LookupSlot, sharedLookupSlot } from "@pocketzoo/utilities";

/** What the replicas that one thread starts have in common, in memory that their workers share. */
export interface ProcessShare {
  readonly lookupSlot: LookupSlot;
  /** How many run. They divide the process's memory, and may divide a volume. */
  readonly replicaCount: Int32Array;
}

let replicaCount: Int32Array | undefined;

/** Counts one more replica, until `leaveProcess`. */
export function enterProcess(): ProcessShare {
  replicaCount ??= new Int32Array(new SharedArrayBuffer(4));
  Atomics.add(replicaCount, 0, 1);
  return { lookupSlot: sharedLookupSlot(), replicaCount };
}

export function leaveProcess(share: ProcessShare): void {
  Atomics.sub(share.replicaCount, 0, 1);
}
