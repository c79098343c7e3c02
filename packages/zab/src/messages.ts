/** What peers say to each other, over links that may break but never skip or reorder. */
import type { Lineage } from "./log/lineage.ts";
import type { Checkpoint, Entry, EpochRecord, Progress, Sighting } from "./log/stored.ts";
import type { EnsembleRecord } from "./membership/ensemble.ts";
import type { DiskId, PeerId } from "./membership/membership.ts";
import type { Position, Zxid } from "./zxid.ts";

/** A peer's view of itself, sent to every linked peer when it changes and on each tick, as the heartbeat. */
export interface Notice extends Position {
  readonly type: "notice";
  /** A stalled peer is waiting for its disk, and takes no part until that answers. */
  readonly state: "looking" | "following" | "leading" | "stalled";
  /** Rises with each change of state, to tell one attempt to lead or follow from the next. */
  readonly attempt: number;
  readonly diskId: DiskId;
  readonly ensembleId: string | null;
  /** It sees a quorum that is looking and not ahead of it. */
  readonly isCandidate: boolean;
  /** The candidate that it prefers, or the leader that it has. */
  readonly vote: PeerId | null;
  readonly doubt?: EpochRecord["doubt"];
  /** Durable, unlike its position. */
  readonly progress: Progress;
  readonly sightings: readonly Sighting[];
}

export type FollowerMessage =
  | {
      readonly type: "followerInfo";
      readonly leaderAttempt: number;
      readonly attempt: number;
      readonly diskId: DiskId;
      readonly isBound: boolean;
      readonly acceptedEpoch: number;
    }
  /** A promise counts only if it is new: two candidates can pick the same epoch. */
  | { readonly type: "ackEpoch"; readonly position: Position; readonly isNewPromise: boolean }
  /** Everything up to `zxid` is durable. `isSynced` acknowledges NEWLEADER; `bytes` opens the leader's window. */
  | { readonly type: "ack"; readonly zxid: Zxid; readonly isSynced: boolean; readonly bytes: number };

export type LeaderMessage =
  | {
      readonly type: "leaderInfo";
      readonly attempt: number;
      readonly epoch: number;
      readonly ensemble: EnsembleRecord;
      readonly lineage: Lineage;
    }
  /** Entries follow from `zxid` on. This is TRUNC if the follower holds any after it. */
  | { readonly type: "diff"; readonly zxid: Zxid }
  | { readonly type: "snapshotBegin"; readonly checkpoint: Checkpoint }
  | { readonly type: "snapshotChunk"; readonly chunk: Uint8Array }
  | { readonly type: "snapshotEnd" }
  /**
   * PROPOSAL and COMMIT in one; either part may bring nothing new. `committed` never falls, and holds once the receiver
   * has it durably. `durable` is the zxid of the leader's own progress. Every peer has acknowledged `heldByAll`.
   */
  | {
      readonly type: "entries";
      readonly entries: readonly Entry[];
      readonly committed: Zxid;
      readonly durable: Zxid;
      readonly heldByAll: Zxid;
    }
  | { readonly type: "newLeader" }
  | { readonly type: "upToDate"; readonly committed: Zxid };

export type Message = Notice | FollowerMessage | LeaderMessage;
