import type { Entry, Write } from "./log/stored.ts";
import type { PeerId } from "./membership/membership.ts";
import type { Message } from "./messages.ts";

/** What the application applies to its state, in order. */
export type Committed =
  | { readonly kind: "entry"; readonly entry: Entry }
  /** The leader's state is on its way. Keep the present state until `snapshotEnd`, which may never come. */
  | { readonly kind: "snapshotBegin" }
  | { readonly kind: "snapshotChunk"; readonly chunk: Uint8Array }
  | { readonly kind: "snapshotEnd" };

/** Something that an operator may want to know. */
export type Report =
  | { readonly kind: "resigned"; readonly reason: string }
  | { readonly kind: "synced"; readonly peer: PeerId; readonly method: "DIFF" | "TRUNC" | "SNAP" }
  | { readonly kind: "reseated"; readonly peer: PeerId }
  | { readonly kind: "foreign"; readonly peer: PeerId }
  | { readonly kind: "rollover" }
  | { readonly kind: "doubted"; readonly reason: string; readonly isRollback: boolean }
  /** That leader lacks entries that this peer knows to be committed. This peer keeps them, and does not follow. */
  | { readonly kind: "diverged"; readonly peer: PeerId }
  /** `supersededBy` is durable. The peer takes no further part, and the host should stop it. */
  | { readonly kind: "superseded" };

export interface Send {
  readonly to: PeerId;
  readonly message: Message;
}

/**
 * What the host must do before it next calls `takeWork`. The parts may be done in any order: a message that depends
 * on a write is handed out only after `persisted` has covered that write.
 */
export class Work {
  /** Make these durable, in order, and report how many with `persisted`. */
  readonly writes: Write[] = [];
  readonly sends: Send[] = [];
  /** Close the links to these peers. ZAB counts them as down already. */
  readonly drops: PeerId[] = [];
  readonly deliveries: Committed[] = [];
  readonly reports: Report[] = [];
  /** Work was held back to keep this turn short: call `takeWork` again soon. */
  hasMore = false;
}

/** The application's state at the last delivered entry, handed out in chunks while deliveries go on. */
export interface SnapshotSource {
  next(): Uint8Array | undefined;
  cancel(): void;
  /** For a snapshot that is costly to open: gives the same chunks again, unless their receiver can no longer use them. */
  readonly reopen?: () => SnapshotSource | undefined;
}

/** Takes the chunks of a `SnapshotSource`. */
export interface SnapshotSink {
  add(chunk: Uint8Array): void;
  finish(): void;
}
