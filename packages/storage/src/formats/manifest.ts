/**
 * The manifest holds the epoch record and names the files that count. Replacing it is the single atomic step by which
 * a snapshot or a segment starts or stops counting. The other files carry the id of the disk that began them, so
 * those of a disk that was given up stay untouched beside the new ones.
 */

import { decode } from "@pocketzoo/transport";
import { InvalidOptionError } from "@pocketzoo/utilities";
import type { DiskId, EpochRecord, PeerId, Sighting, Zxid } from "@pocketzoo/zab";
import { type Disk, type FileIdentity, readWhole, withFile } from "../disks/disk.ts";
import { damaged } from "../errors.ts";
import { BlockReader, BlockWriter, sourceOf } from "./blocks.ts";

export const MANIFEST_NAME = "manifest";

interface SealedSegment {
  readonly name: string;
  readonly bytes: number;
  /** No entry in it is above this. */
  readonly highestZxid: Zxid;
}

export interface Manifest {
  /** The format that it was read in. */
  readonly version?: number;
  /** Null for restored data, until a peer starts on it. */
  readonly peerId: PeerId | null;
  readonly record: EpochRecord;
  /** The disk id in the files' names. It stays when a doubted disk takes a new one. */
  readonly fileId: DiskId;
  /** Of the manifest and the open segment, as they were written. Null if that is not known. */
  readonly identity: FileIdentity | null;
  /** The log may hold later ones. */
  readonly sightings: readonly Sighting[];
  readonly snapshot: string | null;
  readonly sealedSegments: readonly SealedSegment[];
  /** The segment being appended to. */
  readonly openSegment: string | null;
  /** As of the last start. */
  readonly isLogApart: boolean;
  /** The number in the newest file's name. */
  readonly serial: number;
}

export function emptyManifest(peerId: PeerId | null, record: EpochRecord): Manifest {
  return {
    peerId,
    record,
    fileId: record.diskId,
    identity: null,
    sightings: [],
    snapshot: null,
    sealedSegments: [],
    openSegment: null,
    isLogApart: false,
    serial: 0,
  };
}

export function fileName(kind: "log" | "snapshot", diskId: DiskId, serial: number): string {
  return `${kind}-${diskId}-${String(serial).padStart(8, "0")}`;
}

/** The disk that a segment or snapshot belongs to, or undefined for any other file. */
export function diskIdOf(name: string): DiskId | undefined {
  return /^(?:log|snapshot)-(.+)-\d{8,}$/.exec(name)?.[1];
}

export function filesOf({ snapshot, sealedSegments, openSegment }: Manifest): string[] {
  return [snapshot, ...sealedSegments.map(({ name }) => name), openSegment].filter((name) => name !== null);
}

/** Undefined for a directory that has never held data. */
export function readManifest(disk: Disk): Manifest | undefined {
  const names = disk.list();
  const path = disk.locate(MANIFEST_NAME);
  if (!names.includes(MANIFEST_NAME)) {
    const orphan = names.find((name) => diskIdOf(name) !== undefined);
    if (orphan) throw damaged(path, `it is missing, although ${disk.locate(orphan)} exists`);
    return undefined;
  }
  const blocks = new BlockReader(sourceOf(readWhole(disk, MANIFEST_NAME)), path);
  const body = blocks.next();
  if (!body) throw damaged(path, "it fails its checksum");
  const found = decode<Manifest>(body);
  // Earlier versions lack some fields.
  return {
    ...emptyManifest(found.peerId, found.record),
    ...found,
    record: upgradeRecord(found.record),
    version: blocks.version,
  };
}

/** Version 1 marks a disk that replaces damaged data only by `mayFound`. */
function upgradeRecord({ mayFound, formerDiskIds = [], ...record }: EpochRecord & { mayFound?: boolean }): EpochRecord {
  const isDamaged = mayFound === false && record.currentEpoch === 0;
  return { ...record, formerDiskIds, ...(isDamaged && { doubt: "damage" }) };
}

/** Whether the manifest or the open segment is another file than the one that was written, or is in another directory. */
export function isCopy(disk: Disk, { identity, openSegment }: Manifest): boolean {
  const isWhole = openSegment === null || disk.list().includes(openSegment);
  const found = identityOf(disk, MANIFEST_NAME, isWhole ? openSegment : null);
  return identity?.some((part, at) => part !== null && part !== (found?.[at] ?? part)) ?? false;
}

function identityOf(disk: Disk, manifest: string, openSegment: string | null): FileIdentity | null {
  if (!disk.identify) return null;
  return [...disk.identify(manifest), ...(openSegment === null ? [] : disk.identify(openSegment))];
}

/** A disk id becomes part of file names. */
export function checkDiskId(diskId: DiskId): void {
  if (/^[\w-]{1,64}$/.test(diskId)) return;
  throw new InvalidOptionError(
    `A disk id is 1 to 64 letters, digits, "-" or "_", which ${JSON.stringify(diskId)} is not.`,
  );
}

/** Every file that it names must be durable already, name included. */
export function writeManifest(disk: Disk, manifest: Manifest): void {
  const draft = `${MANIFEST_NAME}.new`;
  withFile(disk.create(draft), (file) => {
    BlockWriter.start(file, MANIFEST_NAME).appendValue({
      ...manifest,
      version: undefined,
      identity: identityOf(disk, draft, manifest.openSegment),
    });
    file.sync();
  });
  disk.rename(draft, MANIFEST_NAME);
  disk.syncNames();
}

/** The files of this disk that a durable manifest does not name. They hold nothing that counts. */
export function leftovers(disk: Disk, manifest: Manifest): string[] {
  const named = new Set(filesOf(manifest));
  return disk.list().filter((name) => diskIdOf(name) === manifest.fileId && !named.has(name));
}
