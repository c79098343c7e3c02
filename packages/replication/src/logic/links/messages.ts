import {
  type Check,
  hasFields,
  isBoolean,
  isBytes,
  isCount,
  isString,
  isZxid,
  listOf,
  optional,
  orNull,
} from "@pocketzoo/utilities";
import type { Message, Zxid } from "@pocketzoo/zab";
import { MEMBERSHIP_SHAPES, type MembershipMessage } from "./cards.ts";
import { ensemble, membership, position, progress, sightings } from "./zab-shapes.ts";

/** Consecutive requests with one context. */
export type Run = readonly [...context: unknown[], count: number];

/** One turn's writes on their way to the leader. A submission is never split between entries. */
export interface Submission {
  readonly type: "submit";
  /** Only the leader of this epoch may take it: the sender resubmits to any other, after seeing what survived. */
  readonly epoch: number;
  /** Names the sender until it restarts or installs a snapshot. */
  readonly submitterId: number;
  /** Counts from 1 for each `submitterId`. */
  readonly sequence: number;
  readonly runs: readonly Run[];
  readonly requests: Buffer;
}

/** For the leader's preparer: the machine's ids that were active since the sender's last tick. */
export interface Hint {
  readonly type: "activity";
  readonly sessionIds: readonly number[];
}

/** How large a state the sender can hold, and which rules it can apply. */
export interface Capacity {
  readonly type: "capacity";
  readonly memoryBytes: number;
  readonly diskBytes: number;
  /** Format version 2 has none. */
  readonly codeVersion?: number;
}

/** See syncs/sync-rounds.ts. Format version 2 has none of these. */
export type SyncMessage =
  | { readonly type: "sync"; readonly epoch: number; readonly serial: number }
  | { readonly type: "synced"; readonly serial: number; readonly zxid: Zxid }
  | { readonly type: "confirm" | "confirmed"; readonly epoch: number; readonly round: number };

export type PeerMessage = Message | Submission | Hint | Capacity | SyncMessage | MembershipMessage;

const epochs = listOf(
  hasFields({
    epoch: isCount,
    previous: isZxid,
    checksum: isCount,
    emptyUntil: optional(isZxid),
    payloadChecksum: optional(isCount),
  }),
);

const SHAPES: Record<Exclude<PeerMessage["type"], "entries" | "ack" | "submit">, Record<string, Check>> = {
  notice: {
    ...position,
    state: isString,
    attempt: isCount,
    diskId: isString,
    ensembleId: orNull(isString),
    isCandidate: isBoolean,
    vote: orNull(isCount),
    doubt: optional(orNull(isString)),
    progress: hasFields(progress),
    sightings,
  },
  followerInfo: {
    leaderAttempt: isCount,
    attempt: isCount,
    diskId: isString,
    isBound: isBoolean,
    acceptedEpoch: isCount,
  },
  ackEpoch: { position: hasFields(position), isNewPromise: isBoolean },
  leaderInfo: {
    attempt: isCount,
    epoch: isCount,
    ensemble,
    lineage: hasFields({ ...position, epochs }),
  },
  diff: { zxid: isZxid },
  snapshotBegin: { checkpoint: hasFields({ zxid: isZxid, membership: orNull(membership), epochs: optional(epochs) }) },
  snapshotChunk: { chunk: isBytes },
  snapshotEnd: {},
  newLeader: {},
  upToDate: { committed: isZxid },
  activity: { sessionIds: listOf(isCount) },
  sync: { epoch: isCount, serial: isCount },
  synced: { serial: isCount, zxid: isZxid },
  confirm: { epoch: isCount, round: isCount },
  confirmed: { epoch: isCount, round: isCount },
  ...MEMBERSHIP_SHAPES,
  capacity: { memoryBytes: isCount, diskBytes: isCount, codeVersion: optional(isCount) },
};

const CHECKS = new Map<unknown, Check>(Object.entries(SHAPES).map(([type, shape]) => [type, hasFields(shape)]));

/** Whether it is one of the messages that travel as maps. */
export function isMapMessage(value: unknown): value is PeerMessage {
  return CHECKS.get((value as PeerMessage | null | undefined)?.type)?.(value) ?? false;
}
