import type { Acl, Identity, Stat, Writer } from "@pocketzoo/protocol";
import { PocketzooError } from "@pocketzoo/utilities";

export interface SessionRecord {
  readonly id: number;
  readonly timeoutMs: number;
  readonly password: Uint8Array;
  /** The one connection that may write for this session. */
  readonly connectionId: number;
}

/** The sender of a request. The super user carries the identity `{ scheme: "super", id: "" }`. */
export interface Caller {
  readonly sessionId: number;
  readonly connectionId: number;
  readonly identities: readonly Identity[];
}

/** A local connection. Replies and notifications reach `output` as whole frames. Watches belong to this object. */
export interface TreeClient extends Caller {
  readonly output: Writer;
  /** Called after a notification was written to `output`. */
  notified(): void;
}

export interface TreeSettings {
  /** Grants every permission to everyone. */
  skipAcl: boolean;
  /** Refuses writes that would pass a quota's hard limit. */
  enforceQuota: boolean;
  ttlNodes: boolean;
  /** A path with more levels gets `BadArgumentsError`. Default: 1,000. */
  pathDepthMax: number;
  /** A multi with more operations gets `BadArgumentsError`. Default: 50,000. */
  multiOperationsMax: number;
  /** A connection's watches, and likewise its feeds. Further ones get `QuotaExceededError`. Default: 1,000,000. */
  watchesPerClientMax: number;
  /**
   * The most ephemerals that closing sessions delete in one batch. Later batches delete the rest: one long step could
   * block a leader past the failure timeout, and then each of its successors.
   */
  ephemeralsPerBatchMax: number;
  /** How much history of changes a tree starts out keeping. */
  historyBytesMax: number;
  /** A feed's batch ends with the transaction that takes it past this size. It may hold as much again of a listing. */
  feedBatchBytesMax: number;
  /** Changes no behaviour. A random int keeps clients from choosing paths that collide and slow the tree down. */
  hashSeed?: number;
}

export const DEFAULT_TREE_SETTINGS: Readonly<TreeSettings> = Object.freeze({
  skipAcl: false,
  enforceQuota: false,
  ttlNodes: true,
  pathDepthMax: 1000,
  multiOperationsMax: 50_000,
  watchesPerClientMax: 1_000_000,
  ephemeralsPerBatchMax: 10_000,
  historyBytesMax: 0,
  feedBatchBytesMax: 256 * 1024,
});

/** These numbers are stored in logs and snapshots. */
export const NodeKind = { persistent: 0, ephemeral: 1, container: 2, ttl: 3 } as const;
export type NodeKind = (typeof NodeKind)[keyof typeof NodeKind];

/** Everything about one node. */
export interface NodeRecord {
  readonly path: string;
  readonly data: Uint8Array | null;
  readonly acl: Acl;
  readonly stat: Stat;
  /** How many children were ever created, which is the next sequence suffix. */
  readonly sequence: number;
  readonly kind: NodeKind;
  /** 0 unless the kind is `ttl`. */
  readonly ttlMs: number;
}

/** A change's zxid, and the leader's time for it. */
export interface TxnHeader {
  readonly epoch: number;
  readonly counter: number;
  readonly timeMs: number;
}

/** An outcome, a snapshot or an import that cannot describe a tree. The tree involved must not be used further. */
export class InconsistentTreeError extends PocketzooError {
  static override readonly code = "INCONSISTENT_TREE";
}
