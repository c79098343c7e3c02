/**
 * Tells whether two histories can be the same one, without comparing their entries. They always can, unless a disk was
 * rolled back or copied unnoticed: its peer then forgets commits, and may lead an epoch that was led before.
 */
import { crc32 } from "node:zlib";
import { comparePositions, epochOf, type Position, type Zxid } from "../zxid.ts";
import type { Checkpoint, Entry, EpochStart } from "./stored.ts";

const EPOCHS_MAX = 256;

/** The outline of a history. */
export interface Lineage extends Position {
  /** The latest epochs that have entries, oldest first and with none left out. */
  readonly epochs: readonly EpochStart[];
}

export function checkpointAfter({ membership, epochs = [] }: Checkpoint, entry: Entry): Checkpoint {
  return { zxid: entry.zxid, membership: entry.membership ?? membership, epochs: epochsAfter(epochs, entry) };
}

function epochsAfter(epochs: readonly EpochStart[], entry: Entry): readonly EpochStart[] {
  const { zxid, previous, payload } = entry;
  const epoch = epochOf(zxid);
  if (epoch !== epochOf(previous)) {
    const checksum = crc32(payload ?? JSON.stringify(entry.membership?.seats ?? null));
    return [...epochs.slice(1 - EPOCHS_MAX), { epoch, previous, checksum, ...(!payload && { emptyUntil: zxid }) }];
  }
  const start = epochs.at(-1);
  if (start?.emptyUntil !== previous) return epochs;
  return epochs.with(-1, payload ? { ...start, payloadChecksum: crc32(payload) } : { ...start, emptyUntil: zxid });
}

/**
 * How `other` stands to a history that is committed up to `committed`. One that is "stale" lacks a commit but is also
 * behind, like any candidate that cannot win. One that is "diverged" has gone another way.
 */
export function compareLineage(own: Lineage, committed: Zxid, other: Lineage): "compatible" | "stale" | "diverged" {
  const starts = new Map(own.epochs.map((start) => [start.epoch, start]));
  if (other.epochs.some((start) => wasLedTwice(start, starts.get(start.epoch) ?? start))) return "diverged";
  if (reaches(other, committed)) return "compatible";
  return comparePositions(other, own) < 0 ? "stale" : "diverged";
}

/** Whether the history went as far as `zxid` in that epoch. An epoch from before the outline is taken on trust. */
export function reaches({ epochs, lastZxid }: Lineage, zxid: Zxid): boolean {
  return zxid <= (epochs.find(({ epoch }) => epoch > epochOf(zxid))?.previous ?? lastZxid);
}

function wasLedTwice(a: EpochStart, b: EpochStart): boolean {
  return a.checksum !== b.checksum || contradictsFirstPayload(a, b) || contradictsFirstPayload(b, a);
}

/** Whether `other` has another first payload than `start`, or none in its place. */
function contradictsFirstPayload({ emptyUntil = 0n, payloadChecksum }: EpochStart, other: EpochStart): boolean {
  if (payloadChecksum === undefined) return false;
  return (other.emptyUntil ?? 0n) > emptyUntil || (other.payloadChecksum ?? payloadChecksum) !== payloadChecksum;
}
