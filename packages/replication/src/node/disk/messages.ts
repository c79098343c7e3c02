/** What a replica's thread and its disk's worker say to each other. */
import type { MessagePort } from "node:worker_threads";
import type { Layout, Space } from "@pocketzoo/storage";
import type { Failure } from "@pocketzoo/utilities";

export interface Directories {
  readonly dataDir: string;
  readonly dataLogDir: string;
}

export interface DiskBoot extends Directories {
  readonly replicaCount: Int32Array;
}

/** Sent once, when the directory has been read. */
export interface DiskOpening {
  readonly layout: Layout;
  /** The length of the group of writes that waits in shared memory, or 0. The worker sleeps on it. */
  readonly pendingBytes: Int32Array;
  /** Appends wait there as a block of the log, and this is its highest zxid. It is 0 for a msgpack list of writes. */
  readonly blockZxid: BigUint64Array;
  /** Carries that memory, whenever it grows. Deno cannot poll a worker's own port. */
  readonly memoryPort: MessagePort;
}

/** A number says that the group is durable, and how many milliseconds that took. */
export type FromDisk = number | Space | { readonly failure: Failure };
