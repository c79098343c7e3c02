/**
 * What is replicated, as the write path sees it. A request is opaque bytes. The leader's `Preparer` turns requests into
 * a batch of outcomes, one for each, and every replica's `Machine` applies those in order. Each outcome takes one zxid.
 */
import type {
  Entry,
  MemberChange,
  Membership,
  PeerId,
  SnapshotSink,
  SnapshotSource,
  Zxid,
  ZxidParts,
} from "@pocketzoo/zab";
import type { Submission } from "./links/messages.ts";

/** A `Waiter` is what the machine hands in with a request, and gets back with that request's outcome. */
export interface Machine<Waiter> {
  /** About the size of a snapshot, if that is known. */
  readonly bytes?: number;
  /** The highest version of the rules that this replica's code knows. Default: 1. */
  readonly codeVersion?: number;
  /** That of the rules in force, as far as this replica has applied its log. */
  readonly version?: number | null;
  /** An orderly stop cuts a snapshot. */
  readonly isSavedAtClose?: boolean;
  /** The state as of this call. It has at least one chunk. */
  snapshot(): SnapshotSource;
  /** Where a peer of format version 2 needs another form. Undefined if that cannot hold the state. */
  snapshotOfVersion2?(): SnapshotSource | undefined;
  /** The present state stays until `finish`, which may never come. */
  restore(): SnapshotSink;
  /** `body` is what the leader's `Preparer.finish` returned, and `first` is the zxid of its first outcome. */
  beginBatch(body: readonly unknown[], entry: Entry, first: ZxidParts): void;
  applyNext(waiter: Waiter | undefined): void;
  /** An entry that changes only the membership. */
  applyMembership?(entry: Entry, zxid: ZxidParts): void;
  /** Called for each term of leadership, once the state holds every entry of the terms before. */
  prepare(term: Term): Preparer;
}

export interface Preparer {
  /** No batch may be opened yet. */
  readonly isWaiting?: boolean;
  /** Opens a batch. `bytesMax` is how large a state every replica can hold. */
  begin(first: ZxidParts, bytesMax: number): void;
  /** Adds one outcome for each request. */
  add(submission: Submission): void;
  finish(): unknown[];
  /** It has outcomes of its own to add, such as the expiry of a session. */
  readonly hasOwnOutcomes?: boolean;
  /** Returns how many it added. */
  addOwn?(countMax: number): number;
  /** How many requests `bytesMax` has refused. */
  readonly refusedCount?: number;
  tick?(elapsedMs: number): void;
  /** Takes what a replica gave to `reportActivity`. */
  noteActivity?(ids: readonly number[]): void;
}

/** What a preparer may ask of the leader. */
export interface Term {
  readonly membership: Membership;
  readonly hasPeerOfVersion2: boolean;
  /** False if the history went another way before `zxid`. */
  hasReached(zxid: Zxid): boolean;
  /** Each member's `codeVersion`, or undefined if it has no link to the leader. */
  machineVersions(): Map<PeerId, number | undefined>;
  /** Why the members cannot change so now, if they cannot. Logs hold these words. */
  refusalOf(change: MemberChange): string | undefined;
  /** The open batch then starts this change, which must have no refusal. */
  reconfigure(change: MemberChange): void;
}

/** For a snapshot that is all in memory. */
export function snapshotSourceOf(chunks: readonly Uint8Array[]): SnapshotSource {
  let at = 0;
  return { next: () => chunks[at++], cancel() {}, reopen: () => snapshotSourceOf(chunks) };
}

export function sinkInto(finish: (chunks: readonly Uint8Array[]) => void): SnapshotSink {
  const chunks: Uint8Array[] = [];
  return { add: (chunk) => void chunks.push(chunk), finish: () => finish(chunks) };
}
