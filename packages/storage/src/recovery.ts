import { type DiskId, type Ensemble, emptyStored, type PeerId, type Stored } from "@pocketzoo/zab";
import { type Disk, readWhole, withFile } from "./disk.ts";
import { DataDamagedError, DataDirMismatchError } from "./errors.ts";
import { type Inspection, inspect } from "./inspection.ts";
import type { LogEnd } from "./log.ts";
import {
  diskIdOf,
  emptyManifest,
  isSegmentName,
  leftovers,
  MANIFEST_NAME,
  type Manifest,
  readManifest,
  writeManifest,
} from "./manifest.ts";

export interface RecoveryOptions {
  readonly peerId: PeerId;
  /** Used only if the directory is new, restored or damaged. Random, in letters and digits. */
  readonly newDiskId: DiskId;
  /** No other peer is configured to hold a copy. */
  readonly isAlone: boolean;
  readonly onSnapshotChunk: (chunk: Buffer) => void;
}

/** What a `Store` needs to carry on, as a value that can cross threads. */
export interface Layout {
  readonly manifest: Manifest;
  readonly logEnd: LogEnd | undefined;
}

export interface Recovery {
  readonly stored: Stored;
  readonly layout: Layout;
  /** Set if the data was given up. Any snapshot chunks handed over must then be forgotten. */
  readonly damage?: DataDamagedError;
}

/** Reads a directory at start-up, and leaves everything that it returns durable. */
export function recover(disk: Disk, options: RecoveryOptions): Recovery {
  const { peerId, newDiskId } = options;
  const blank = emptyStored(newDiskId);
  let ensemble: Ensemble | null = null;
  try {
    const manifest = readManifest(disk) ?? emptyManifest(peerId, blank.record);
    if (manifest.peerId !== null && manifest.peerId !== peerId) {
      throw new DataDirMismatchError(
        `${disk.locate(MANIFEST_NAME)} belongs to peer ${manifest.peerId}, but this is peer ${peerId}. ` +
          `Give each peer its own dataDir, or start this one as peer ${manifest.peerId}.`,
      );
    }
    ensemble = manifest.record.ensemble;
    refuseAbsentLog(disk, manifest);
    // Restored data may have been copied to several peers, and each must have a vote of its own.
    const record = manifest.peerId === null ? { ...manifest.record, diskId: newDiskId } : manifest.record;
    const own = { ...manifest, peerId, record };
    return settle(disk, own, inspect(disk, own, options.onSnapshotChunk));
  } catch (damage) {
    if (!(damage instanceof DataDamagedError)) throw damage;
    if (options.isAlone) {
      throw new DataDamagedError(
        `${damage.message} No other peer holds a copy: put the file back, or restore a backup.`,
      );
    }
    // Promises may have been lost with the data, so the vote goes too: the peer starts again under a new disk id.
    keepManifest(disk, `${MANIFEST_NAME}.before-${newDiskId}`);
    const record = { ...blank.record, ensemble, mayFound: false };
    return {
      ...settle(disk, emptyManifest(peerId, record), { stored: { ...blank, record }, logEnd: undefined }),
      damage,
    };
  }
}

/** A wrong path or an unmounted volume hits every peer at once, so it must not cost them their votes. */
function refuseAbsentLog(disk: Disk, { openSegment, isLogApart, record }: Manifest): void {
  if (!openSegment || !(isLogApart || disk.isLogApart)) return;
  if (disk.list().some((name) => isSegmentName(name) && diskIdOf(name) === record.diskId)) return;
  throw new DataDirMismatchError(
    `${disk.locate(openSegment)} is missing, with the whole log. Check dataLogDir, and that its volume is mounted. ` +
      "If the log is gone for good, start this peer on an empty dataDir, and it recovers from the others.",
  );
}

/**
 * After a killed process or a failed fsync, what was just read may exist in the page cache alone, even marked clean. So
 * the two things that can have been in flight, the last block and the manifest, are written again.
 */
function settle(disk: Disk, found: Manifest, { stored, logEnd }: Inspection): Recovery {
  const manifest = { ...found, isLogApart: disk.isLogApart ?? false };
  if (manifest.openSegment && logEnd) {
    withFile(disk.open(manifest.openSegment), (file) => {
      file.write(logEnd.lastBlockOffset, file.read(logEnd.lastBlockOffset, logEnd.offset - logEnd.lastBlockOffset));
      file.truncate(logEnd.offset);
      file.sync();
    });
  }
  writeManifest(disk, manifest);
  for (const name of leftovers(disk, manifest)) disk.remove(name);
  return { stored, layout: { manifest, logEnd } };
}

export function keepManifest(disk: Disk, name: string): void {
  if (!disk.list().includes(MANIFEST_NAME)) return;
  withFile(disk.create(name), (file) => {
    file.write(0, readWhole(disk, MANIFEST_NAME));
    file.sync();
  });
}
