/**
 * Reads a data directory and changes nothing.
 *
 *   What is found                                        What it means
 *   a bad block at the end of the open segment           a torn write, never acknowledged: ignored
 *   a bad block with a good one after it                 damage
 *   a sealed segment shorter than the manifest says      damage
 *   a bad or unfinished snapshot, or a bad manifest      damage
 *   a file that the manifest names is missing            damage
 *   an entry that does not follow the one before it      damage
 *   a file that the manifest does not name               left over from a crash: ignored
 */
import { type Checkpoint, type Entry, formatZxid, type Stored, type Zxid } from "@pocketzoo/zab";
import { BlockReader, sourceOf } from "./blocks.ts";
import { type Disk, readWhole, withFile } from "./disk.ts";
import { damaged } from "./errors.ts";
import { decodeLogBlock, highestZxidOf, type LogEnd, type LogWrite } from "./log.ts";
import { filesOf, type Manifest } from "./manifest.ts";
import { readSnapshot } from "./snapshot-file.ts";

export interface Inspection {
  readonly stored: Stored;
  /** Undefined if there is no open segment. `lastBlockOffset` is where its last good block starts. */
  readonly logEnd: (LogEnd & { readonly lastBlockOffset: number }) | undefined;
}

export function inspect(disk: Disk, manifest: Manifest, onSnapshotChunk: (chunk: Buffer) => void): Inspection {
  const present = new Set(disk.list());
  const missing = filesOf(manifest).find((name) => !present.has(name));
  if (missing) throw damaged(disk.locate(missing), "it is missing");

  const { snapshot, sealedSegments, openSegment, record } = manifest;
  let snapshotBytes = 0;
  let checkpoint: Checkpoint = { zxid: 0n, membership: null };
  if (snapshot) {
    withFile(disk.open(snapshot), (file) => {
      snapshotBytes = file.size();
      checkpoint = readSnapshot(file, disk.locate(snapshot), onSnapshotChunk);
    });
  }

  const replay = new Replay(disk, checkpoint.zxid);
  for (const { name, bytes } of sealedSegments) replay.readSegment(name, bytes);
  const logEnd = openSegment ? replay.readSegment(openSegment) : undefined;
  return {
    stored: { record, checkpoint, snapshotBytes, entries: replay.entries, committed: replay.committed },
    logEnd,
  };
}

/** Collects the entries that follow the snapshot. */
class Replay {
  readonly entries: Entry[] = [];
  committed: Zxid;
  readonly #disk: Disk;
  readonly #snapshotZxid: Zxid;

  constructor(disk: Disk, snapshotZxid: Zxid) {
    this.#disk = disk;
    this.#snapshotZxid = snapshotZxid;
    this.committed = snapshotZxid;
  }

  readSegment(name: string, sealedBytes?: number): Inspection["logEnd"] {
    const path = this.#disk.locate(name);
    const blocks = new BlockReader(sourceOf(readWhole(this.#disk, name)), path);
    let highestZxid = 0n;
    let lastBlockOffset = blocks.offset;
    for (let start = blocks.offset, body = blocks.next(); body; start = blocks.offset, body = blocks.next()) {
      const writes = decodeLogBlock(body);
      for (const write of writes) this.#apply(write, path);
      highestZxid = highestZxidOf(writes, highestZxid);
      lastBlockOffset = start;
    }
    if (sealedBytes === undefined ? blocks.hasLaterBlock() : blocks.offset !== sealedBytes) {
      throw damaged(path, `the block at byte ${blocks.offset} is missing or fails its checksum`);
    }
    return { salt: blocks.salt, offset: blocks.offset, highestZxid, lastBlockOffset };
  }

  #apply(write: LogWrite, path: string): void {
    if (write.kind === "truncate") {
      this.entries.length = this.entries.findLastIndex(({ zxid }) => zxid <= write.zxid) + 1;
      return;
    }
    for (const entry of write.entries) {
      if (entry.zxid <= this.#snapshotZxid) continue;
      const last = this.entries.at(-1)?.zxid ?? this.#snapshotZxid;
      if (entry.previous !== last) {
        throw damaged(path, `entry ${formatZxid(entry.zxid)} does not follow ${formatZxid(last)}`);
      }
      this.entries.push(entry);
    }
    if (write.committed > this.committed) this.committed = write.committed;
  }
}
