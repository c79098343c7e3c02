import type { Wire } from "@pocketzoo/transport";
import type { DiskId, PeerId, Write } from "@pocketzoo/zab";

export type LogLevel = "debug" | "info" | "warn" | "error";
export type LogFields = Readonly<Record<string, string | number | boolean>>;

/** One answer of discovery. */
export interface Listing {
  /** `ip:port`, of every running replica. */
  readonly addresses: readonly string[];
  /** The names and addresses that a replica's certificate may name. */
  readonly hosts: readonly string[];
  /** Those of the addresses that are this machine's own, in the IP version that this replica does not listen on. */
  readonly aliases?: readonly string[];
  /** Set if some replicas may be missing. */
  readonly problem?: string | undefined;
}

/** All that a replica's logic knows of the world. Node and the simulator each provide one. */
export interface Environment {
  monotonicMs(): number;
  wallMs(): number;
  /** Unguessable. */
  randomBytes(length: number): Buffer;
  /** Runs `task` after the input that has already arrived. */
  defer(task: () => void): void;
  /** For waits much shorter than a tick. */
  setTimer(delayMs: number, task: () => void): void;
  /** Writes may start at once. A failure is reported to the listener, later. */
  dial(id: PeerId, address: string): Wire;
  /** With discovery. It calls `done` once, later, and within seconds. */
  discover?(done: (listing: Listing) => void): void;
  /** Makes the writes durable, in order, and then calls `persisted`. */
  persist(writes: readonly Write[]): void;
  /** The largest state that this replica's share of the memory allows. */
  stateBytesMax(): number;
  log(level: LogLevel, message: string, fields?: LogFields): void;
  /** The id, the role, the leader or readiness changed. */
  stateChanged(): void;
  /** The logic has thrown, and takes no more input. The replica must stop. */
  fail(error: unknown): void;
}

export function newDiskId(source: Pick<Environment, "randomBytes">): DiskId {
  return source.randomBytes(8).toString("hex");
}
