import type { Stat } from "@pocketzoo/protocol";
import type { WaitOptions } from "../../waits.ts";

/** `data` and `stat` are the node's right after the change. */
export type Change =
  | { readonly type: "created" | "updated"; readonly path: string; readonly data: Buffer; readonly stat: Stat }
  | { readonly type: "deleted"; readonly path: string; readonly data: undefined; readonly stat: undefined };

export interface ChangeBatch {
  /**
   * Forget every node: a listing of the nodes as they are starts with this batch. Each node comes as `created`, parents
   * first, mixed with changes to those already listed.
   */
  readonly reset: boolean;
  /** Empty in a batch that only moves the cursor, which a quiet feed gives about once a second. */
  readonly changes: Change[];
  /**
   * Give it as `from` to go on after this batch. Undefined while a listing is incomplete. It has up to 95 bits, of
   * which the low 64 are a zxid.
   */
  readonly cursor: bigint | undefined;
}

/** Aborting `signal` ends the feed. */
export interface ChangesOptions extends WaitOptions {
  /**
   * A cursor of a feed with the same path, depth and identities, or a zxid such as a write's `mzxid`. Without one, the
   * feed starts with a reset.
   */
  readonly from?: bigint | undefined;
  /** How many levels below the path to follow: 0 is the node alone, and 1 adds its children. Default: all. */
  readonly depth?: number | undefined;
}

/**
 * The changes to a node and its descendants: in order, each once and none missing, and a multi is never split between
 * batches. It goes on across connections and sessions, on any peer. It ends when it is closed, its signal aborts, its
 * loop is left or the client closes.
 *
 * Each peer keeps its latest changes in memory, up to `limits.historyBytesMax`, and after a restart those since its
 * last snapshot. It sends a batch only when the loop asks for one, so a slow reader delays nobody.
 *
 * A feed starts with a reset unless it has a `from`. It starts over with one:
 *
 * - when its position is older than its peer's history, ahead of the ensemble, or from another ensemble;
 * - when the connection is lost during a listing, or the listing falls too far behind the changes;
 * - after `addAuth`, or when an ACL shows or hides a node that has children;
 * - when it resumes from before an ACL that hid a node from it, so an old cursor never shows a value that is now
 *   hidden.
 *
 * A node that the client may not read is absent, with its descendants. An ACL that shows or hides a childless node
 * comes as `created` or `deleted`. Other changes of ACL, and the counts in a quota's stats node, are not reported.
 *
 * Apache ZooKeeper keeps no history. There a feed uses a watch and reads, so it may skip values or split a multi, sees
 * a change of ACL late, and starts with a reset on every connection.
 */
export interface ChangeFeed extends AsyncIterableIterator<ChangeBatch>, AsyncDisposable {
  close(): void;
}

/** What a feed follows over one connection. */
export interface Subtree {
  readonly path: string;
  readonly depth: number;
  /** Aborts when the feed or the connection ends. */
  readonly signal: AbortSignal;
}

/** A feed's batches over one connection. */
export interface BatchSource {
  /** Where to go on after the batches returned so far. Undefined if that takes a reset. */
  readonly cursor: bigint | undefined;
  next(): Promise<ChangeBatch>;
}

export function deletion(path: string): Change {
  return { type: "deleted", path, data: undefined, stat: undefined };
}

export function makeCursor(ensembleTag: number, zxid: bigint): bigint {
  return (BigInt(ensembleTag) << 64n) | BigInt.asUintN(64, zxid);
}
