/** What a peer keeps on its disk, and the writes that change it. */
import { type EnsembleRecord, ownMembership } from "../membership/ensemble.ts";
import type { DiskId, Membership, PeerId } from "../membership/membership.ts";
import type { Zxid } from "../zxid.ts";

/** A batch in the history. It takes every zxid of its epoch after `previous`, up to and including `zxid`. */
export interface Entry {
  readonly zxid: Zxid;
  /** The entry before it. Naming it makes a gap impossible to miss. */
  readonly previous: Zxid;
  readonly payload: Uint8Array | null;
  /** In force from the moment it is in a peer's history, committed or not. */
  readonly membership: Membership | null;
}

/** Replaced as a whole, atomically. */
export interface EpochRecord {
  readonly diskId: DiskId;
  /** Set once `Zab.setId` has been called. */
  readonly peerId?: PeerId;
  /** The disks that this one is a copy of, for as long as one of them may hold a seat. */
  readonly formerDiskIds: readonly DiskId[];
  /** The ensemble that this disk is bound to. */
  readonly ensemble: EnsembleRecord | null;
  /** Names restored data, by its contents. */
  readonly seedId?: string | null;
  /** The highest epoch promised. */
  readonly acceptedEpoch: number;
  /** The epoch of the latest leader whose starting history this disk holds in full. */
  readonly currentEpoch: number;
  /** Until a quorum has accepted this disk. One that was damaged has lost its data, and may be a copy too. See doubt.ts. */
  readonly doubt?: "copy" | "damage" | null;
  /** The ensemble that this one has given way to, for good. */
  readonly supersededBy?: string;
}

/** How far a disk has come: its accepted epoch, and once that is also its current one, the end of its log. It never falls. */
export interface Progress {
  readonly epoch: number;
  readonly zxid: Zxid;
}

export interface Sighting extends Progress {
  readonly diskId: DiskId;
}

/** The first entry of an epoch. */
export interface EpochStart {
  readonly epoch: number;
  readonly previous: Zxid;
  readonly checksum: number;
  /**
   * Two leaders of one epoch may begin it with the same changes of membership, so its first payload is compared too.
   * This is the last entry before that payload. Format version 2 does not advance it, and so gets no `payloadChecksum`.
   */
  readonly emptyUntil?: Zxid;
  readonly payloadChecksum?: number;
}

/** The committed point at which a snapshot was cut. */
export interface Checkpoint {
  readonly zxid: Zxid;
  readonly membership: Membership | null;
  /** The latest epochs up to here, as far as they are known. See lineage.ts. */
  readonly epochs?: readonly EpochStart[];
}

export interface Stored {
  readonly record: EpochRecord;
  /** The application starts from its state at this point. */
  readonly checkpoint: Checkpoint;
  readonly snapshotBytes: number;
  /** Everything after the checkpoint. It must be durable. */
  readonly entries: readonly Entry[];
  /** The highest `committed` that was appended. */
  readonly committed: Zxid;
  /** How far the other voters' disks were seen to be. */
  readonly sightings?: readonly Sighting[];
  /** What the log holds before the checkpoint, if that is later than the snapshot's. */
  readonly replayedBytes?: number;
}

export function emptyStored(diskId: DiskId): Stored {
  return {
    record: { diskId, formerDiskIds: [], ensemble: null, acceptedEpoch: 0, currentEpoch: 0 },
    checkpoint: { zxid: 0n, membership: null },
    snapshotBytes: 0,
    entries: [],
    committed: 0n,
  };
}

/** Writes take effect in order: none may survive a crash unless all before it do. */
export type Write =
  | { readonly kind: "record"; readonly record: EpochRecord }
  | { readonly kind: "append"; readonly entries: readonly Entry[]; readonly committed: Zxid }
  /** Discards the entries after `zxid`. */
  | { readonly kind: "truncate"; readonly zxid: Zxid }
  /** Replaces those stored before. */
  | { readonly kind: "sightings"; readonly sightings: readonly Sighting[] }
  /** Abandons any unfinished snapshot. Nothing of the new one matters until its end. */
  | { readonly kind: "snapshotBegin"; readonly checkpoint: Checkpoint }
  | { readonly kind: "snapshotChunk"; readonly chunk: Uint8Array }
  | { readonly kind: "snapshotAbort" }
  /** Atomically makes the snapshot the base of the history. The entries that it covers, or else all, may go. */
  | { readonly kind: "snapshotEnd"; readonly replacesLog: boolean };

export function latestMembershipOf({ record, checkpoint, entries }: Stored): Membership | undefined {
  const latest = entries.findLast(({ membership }) => membership)?.membership ?? checkpoint.membership;
  return ownMembership(record.ensemble, latest) ?? record.ensemble?.founders;
}
