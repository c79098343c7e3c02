/**
 * Reads a data directory and changes nothing.
 *
 *   What is found                                        What it means
 *   a bad block at the open segment's end, past the mark a torn write, never acknowledged: ignored
 *   an open segment that ends before its mark            damage
 *   a bad block with a good one after it                 damage
 *   a sealed segment shorter than the manifest says      damage
 *   a bad or unfinished snapshot, or a bad manifest      damage
 *   a file that the manifest names is missing            damage
 *   an entry that does not follow the one before it      damage
 *   a file that the manifest does not name               left over from a crash: ignored
 */
import {
  type Checkpoint,
  checkpointAfter,
  DEFAULT_LIMITS,
  type Entry,
  entryBytes,
  formatZxid,
  mergeSightings,
  type Sighting,
  type Stored,
  type Zxid,
} from "@pocketzoo/zab";
import { type Disk, readWhole, withFile } from "./disks/disk.ts";
import { damaged } from "./errors.ts";
import { BlockReader, sourceOf } from "./formats/blocks.ts";
import {
  decodeLogBlock,
  FIRST_BLOCK_OFFSET,
  highestZxidOf,
  type LogEnd,
  type LogWrite,
  readMark,
} from "./formats/log.ts";
import { filesOf, type Manifest } from "./formats/manifest.ts";
import { readSnapshot } from "./formats/snapshot-file.ts";

export interface Inspection {
  readonly stored: Stored;
  /** Undefined if there is no open segment. `lastBlockOffset` is where its last good block starts. */
  readonly logEnd: (LogEnd & { readonly lastBlockOffset: number; readonly hasMark: boolean }) | undefined;
}

/**
 * With `onEntry`, committed entries are handed over as they are read, but for the latest few, and the checkpoint moves
 * past them. A long log is then never in memory at once.
 */
export function inspect(
  disk: Disk,
  manifest: Manifest,
  onSnapshotChunk: (chunk: Buffer) => void,
  onEntry?: (entry: Entry) => void,
): Inspection {
  const present = new Set(disk.list());
  const missing = filesOf(manifest).find((name) => !present.has(name));
  if (missing) throw damaged(disk.locate(missing), "it is missing");

  const { snapshot, sealedSegments, openSegment, record } = manifest;
  let snapshotBytes = 0;
  const replay = new Replay(disk);
  if (snapshot) {
    withFile(disk.open(snapshot), (file) => {
      snapshotBytes = file.size();
      replay.checkpoint = readSnapshot(file, disk.locate(snapshot), onSnapshotChunk);
      replay.committed = replay.checkpoint.zxid;
    });
  }

  for (const { name, bytes } of sealedSegments) {
    replay.readSegment(name, bytes);
    if (onEntry) replay.handOver(onEntry);
  }
  const logEnd = openSegment ? replay.readSegment(openSegment) : undefined;
  const { checkpoint, entries, committed, replayedBytes } = replay;
  const sightings = mergeSightings(manifest.sightings, replay.sightings);
  return { stored: { record, checkpoint, snapshotBytes, entries, committed, sightings, replayedBytes }, logEnd };
}

/** Collects the entries that follow the checkpoint. */
class Replay {
  readonly entries: Entry[] = [];
  checkpoint: Checkpoint = { zxid: 0n, membership: null };
  committed: Zxid = 0n;
  sightings: readonly Sighting[] = [];
  replayedBytes = 0;
  readonly #disk: Disk;

  constructor(disk: Disk) {
    this.#disk = disk;
  }

  readSegment(name: string, sealedBytes?: number): Inspection["logEnd"] {
    const path = this.#disk.locate(name);
    const source = sourceOf(readWhole(this.#disk, name));
    const blocks = new BlockReader(source, path);
    const hasMark = blocks.version > 1;
    const reach = hasMark ? readMark(source, blocks.salt) : 0;
    if (reach === undefined) throw damaged(path, "its mark is missing or fails its checksum");
    if (hasMark) blocks.offset = FIRST_BLOCK_OFFSET;
    let highestZxid = 0n;
    let lastBlockOffset = blocks.offset;
    for (let start = blocks.offset, body = blocks.next(); body; start = blocks.offset, body = blocks.next()) {
      const writes = decodeLogBlock(body);
      for (const write of writes) this.#apply(write, path);
      highestZxid = highestZxidOf(writes, highestZxid);
      lastBlockOffset = start;
    }
    if (sealedBytes === undefined ? blocks.offset < reach || blocks.hasLaterBlock() : blocks.offset !== sealedBytes) {
      throw damaged(path, `the block at byte ${blocks.offset} is missing or fails its checksum`);
    }
    return { salt: blocks.salt, offset: blocks.offset, highestZxid, lastBlockOffset, hasMark };
  }

  /** The latest entries stay, for other peers to catch up from. */
  handOver(onEntry: (entry: Entry) => void): void {
    let heldBytes = this.entries.reduce((sum, entry) => sum + entryBytes(entry), 0);
    let count = 0;
    for (const entry of this.entries) {
      if (entry.zxid > this.committed || heldBytes <= DEFAULT_LIMITS.tailBytes) break;
      onEntry(entry);
      this.checkpoint = checkpointAfter(this.checkpoint, entry);
      this.replayedBytes += entryBytes(entry);
      heldBytes -= entryBytes(entry);
      count++;
    }
    this.entries.splice(0, count);
  }

  #apply(write: LogWrite, path: string): void {
    if (write.kind === "sightings") {
      this.sightings = write.sightings;
      return;
    }
    if (write.kind === "truncate") {
      this.entries.length = this.entries.findLastIndex(({ zxid }) => zxid <= write.zxid) + 1;
      return;
    }
    for (const entry of write.entries) {
      if (entry.zxid <= this.checkpoint.zxid) continue;
      const last = this.entries.at(-1)?.zxid ?? this.checkpoint.zxid;
      if (entry.previous !== last) {
        throw damaged(path, `entry ${formatZxid(entry.zxid)} does not follow ${formatZxid(last)}`);
      }
      this.entries.push(entry);
    }
    if (write.committed > this.committed) this.committed = write.committed;
  }
}
