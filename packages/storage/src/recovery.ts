import {
  type DiskId,
  doubted,
  type Entry,
  type EpochRecord,
  emptyStored,
  latestMembershipOf,
  NO_ID,
  type PeerId,
  type Stored,
} from "@pocketzoo/zab";
import { type Disk, isSegmentName, readWhole, withFile } from "./disks/disk.ts";
import { DataDamagedError, DataDirMismatchError } from "./errors.ts";
import { type LogEnd, writeMark } from "./formats/log.ts";
import {
  checkDiskId,
  diskIdOf,
  emptyManifest,
  filesOf,
  isCopy,
  leftovers,
  MANIFEST_NAME,
  type Manifest,
  readManifest,
  writeManifest,
} from "./formats/manifest.ts";
import { type Inspection, inspect } from "./inspection.ts";
import { releaseReserveIfFull } from "./space.ts";

export interface RecoveryOptions {
  /** With `NO_ID`, the directory may be any peer's. */
  readonly peerId: PeerId;
  /** Used only if the directory is new, restored, copied or damaged. Random, such as a UUID. */
  readonly newDiskId: DiskId;
  /** No other peer is configured to hold a copy. */
  readonly isAlone: boolean;
  readonly onSnapshotChunk: (chunk: Buffer) => void;
  /** Takes the older committed entries, after the snapshot's chunks, so that they need not all be in memory. */
  readonly onEntry?: (entry: Entry) => void;
}

/** What a `Store` needs to carry on, as a value that can cross threads. */
export interface Layout {
  readonly manifest: Manifest;
  readonly logEnd: LogEnd | undefined;
}

export interface Recovery {
  readonly stored: Stored;
  readonly layout: Layout;
  /** Set if the data was given up. Any chunks and entries handed over must then be forgotten. */
  readonly damage?: DataDamagedError;
  /** The directory is not the one that the peer last wrote to, so its disk is doubted from now on. */
  readonly isCopy?: boolean;
}

/** Reads a directory at start-up, and leaves everything that it returns durable. */
export function recover(disk: Disk, options: RecoveryOptions): Recovery {
  const { peerId, newDiskId } = options;
  checkDiskId(newDiskId);
  const blank = emptyStored(newDiskId);
  let known: EpochRecord | undefined;
  let { isAlone } = options;
  try {
    const found = readManifest(disk);
    const manifest = found ?? emptyManifest(peerId, blank.record);
    if (manifest.peerId !== null && manifest.peerId !== peerId && peerId !== NO_ID && manifest.peerId !== NO_ID) {
      throw new DataDirMismatchError(
        `${disk.locate(MANIFEST_NAME)} belongs to peer ${manifest.peerId}, but this is peer ${peerId}. ` +
          `Give each peer its own dataDir, or start this one as peer ${manifest.peerId}.`,
      );
    }
    known = manifest.record;
    isAlone ||= peerId === NO_ID && hasMetNobody(manifest);
    refuseAbsentLog(disk, manifest);
    // Restored data, or a blank directory, may have been copied to several peers, and each must have a vote of its own.
    const claimed = { peerId, record: { ...manifest.record, diskId: newDiskId }, fileId: newDiskId };
    const isCopied = found !== undefined && isCopy(disk, found);
    const isDoubted = isCopied && known.ensemble !== null;
    const record = isDoubted ? doubted(manifest.record, newDiskId) : manifest.record;
    const own = {
      ...manifest,
      ...(manifest.peerId === null || (isCopied && !isDoubted)
        ? claimed
        : { record, peerId: peerId === NO_ID ? manifest.peerId : peerId }),
    };
    const { stored, logEnd } = inspect(disk, own, options.onSnapshotChunk, options.onEntry);
    const traced = known.doubt === "copy" && manifest.version === 2 ? withSeatOf(own, stored) : own.record;
    const inspection = { stored: { ...stored, record: traced }, logEnd };
    return { ...settle(disk, { ...own, record: traced }, inspection), isCopy: isDoubted };
  } catch (damage) {
    if (!(damage instanceof DataDamagedError)) throw damage;
    if (isAlone) {
      throw new DataDamagedError(
        `${damage.message} No other peer holds a copy: put the file back, or restore a backup.`,
      );
    }
    // Promises may have been lost with the data, so the vote goes too: the peer starts again under a new disk id.
    releaseReserveIfFull(disk);
    keepManifest(disk, `${MANIFEST_NAME}.before-${newDiskId}`);
    const { ensemble, formerDiskIds } = known ? doubted(known, newDiskId) : blank.record;
    const record = { ...blank.record, ensemble, formerDiskIds, doubt: "damage" as const };
    return {
      ...settle(disk, emptyManifest(peerId, record), { stored: { ...blank, record }, logEnd: undefined }),
      damage,
    };
  }
}

/** A copy of format version 2 does not name its original. That is the disk in its peer's seat. */
function withSeatOf({ peerId, record }: Manifest, stored: Stored): EpochRecord {
  const diskId = latestMembershipOf(stored)?.seats.find(({ id }) => id === peerId)?.diskId;
  return diskId ? { ...record, formerDiskIds: [diskId, ...record.formerDiskIds] } : record;
}

function hasMetNobody({ record, sightings = [] }: Manifest): boolean {
  const { members, seats } = record.ensemble?.founders ?? {};
  return members?.length === 1 && seats?.[0]?.diskId === record.diskId && sightings.length === 0;
}

/** A wrong path or an unmounted volume hits every peer at once, so it must not cost them their votes. */
function refuseAbsentLog(disk: Disk, manifest: Manifest): void {
  const segment = filesOf(manifest).findLast(isSegmentName);
  if (!segment || !(manifest.isLogApart || disk.isLogApart)) return;
  if (disk.list().some((name) => isSegmentName(name) && diskIdOf(name) === manifest.fileId)) return;
  throw new DataDirMismatchError(
    `${disk.locate(segment)} is missing, with the whole log. Check dataLogDir, and that its volume is mounted. ` +
      "If the log is gone for good, start this peer on an empty dataDir, and it recovers from the others.",
  );
}

/**
 * After a killed process or a failed fsync, what was just read may exist in the page cache alone, even marked clean. So
 * the two things that can have been in flight, the last block and the manifest, are written again.
 */
function settle(disk: Disk, found: Manifest, { stored, logEnd }: Inspection): Recovery {
  let manifest: Manifest = { ...found, isLogApart: disk.isLogApart ?? false, sightings: stored.sightings ?? [] };
  makeRoom(disk, manifest);
  const { openSegment: name, sealedSegments } = manifest;
  if (name && logEnd) {
    const { salt, offset, lastBlockOffset, highestZxid, hasMark } = logEnd;
    withFile(disk.open(name), (file) => {
      file.write(lastBlockOffset, file.read(lastBlockOffset, offset - lastBlockOffset));
      file.truncate(offset);
      file.sync();
      if (!hasMark) return;
      writeMark(file, salt, offset);
      file.sync();
    });
    // A segment of format version 1 has no room for a mark, so it takes no more blocks.
    const sealed = [...sealedSegments, { name, bytes: offset, highestZxid }];
    if (!hasMark) manifest = { ...manifest, sealedSegments: sealed, openSegment: null };
  }
  writeManifest(disk, manifest);
  for (const leftover of leftovers(disk, manifest)) disk.remove(leftover);
  return { stored, layout: { manifest, logEnd } };
}

/** The volume may be full. No manifest has ever named an unfinished snapshot, so that can go before this one is durable. */
function makeRoom(disk: Disk, manifest: Manifest): void {
  const serialOf = (name: string | null): number => Number(name?.split("-").at(-1) ?? 0);
  for (const name of leftovers(disk, manifest)) {
    if (!isSegmentName(name) && serialOf(name) > serialOf(manifest.snapshot)) disk.remove(name);
  }
  releaseReserveIfFull(disk);
}

export function keepManifest(disk: Disk, name: string): void {
  if (!disk.list().includes(MANIFEST_NAME)) return;
  withFile(disk.create(name), (file) => {
    file.write(0, readWhole(disk, MANIFEST_NAME));
    file.sync();
  });
}
