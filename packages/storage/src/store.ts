import { invariant, type Write, type Zxid } from "@pocketzoo/zab";
import type { Disk } from "./disks/disk.ts";
import { isSegmentName } from "./disks/disk.ts";
import { BlockWriter } from "./formats/blocks.ts";
import { type LogWrite, lendLogBlock, SegmentWriter, startSegment } from "./formats/log.ts";
import { fileName, filesOf, leftovers, MANIFEST_NAME, type Manifest, writeManifest } from "./formats/manifest.ts";
import { SnapshotWriter } from "./formats/snapshot-file.ts";
import type { Layout } from "./recovery.ts";
import { makeReserveIfAmple, releaseReserveIfFull, type Space, spaceOf } from "./space.ts";

const DEFAULT_SEGMENT_BYTES: number = 16 * 1024 * 1024;
/**
 * Segments that a snapshot has covered are kept to be written over, which is several times cheaper than growing a file.
 * A new name brings a new salt, so what they held before is no longer a block.
 */
const SPARE_SEGMENTS_MAX = 4;
/** The open segment outlasts a snapshot, so on a small volume it must be a small part of the log. */
const SEGMENTS_PER_LOG_MIN = 8;
const SEGMENT_BYTES_MIN = 64 * 1024;

/** Carries out ZAB's writes. After it throws it must not be used again: a retried fsync can falsely succeed. */
export class Store {
  readonly #disk: Disk;
  readonly #segmentBytesMax: number;
  #segmentBytes: number;
  /** Equal to the durable one, but for sightings that are in the log. */
  #manifest: Manifest;
  #serial: number;
  #segment: SegmentWriter | undefined;
  #snapshot: SnapshotWriter | undefined;

  constructor(disk: Disk, { manifest, logEnd }: Layout, segmentBytes: number = DEFAULT_SEGMENT_BYTES) {
    this.#disk = disk;
    this.#segmentBytesMax = segmentBytes;
    this.#segmentBytes = segmentBytes;
    this.#manifest = manifest;
    this.#serial = manifest.serial;
    if (manifest.openSegment && logEnd) {
      const file = disk.open(manifest.openSegment);
      this.#segment = new SegmentWriter(
        new BlockWriter(file, logEnd.salt, logEnd.offset),
        logEnd.highestZxid,
        file.size(),
      );
    }
  }

  /** Returns once all are durable. Changes to the log share one fdatasync, unless a manifest must come between them. */
  write(writes: readonly Write[]): void {
    const group: LogWrite[] = [];
    for (const write of writes) {
      switch (write.kind) {
        case "append":
        case "truncate":
          group.push(write);
          break;
        case "sightings":
          group.push(write);
          if (this.#manifest.sightings?.length) {
            this.#manifest = { ...this.#manifest, sightings: write.sightings };
          } else {
            // That others hold a copy must be known even if the log is damaged.
            this.#log(group.splice(0));
            this.#commit({ sightings: write.sightings });
          }
          break;
        case "record":
          this.#log(group.splice(0));
          this.#commit({ record: write.record, peerId: write.record.peerId ?? this.#manifest.peerId });
          break;
        case "snapshotBegin": {
          this.#abandonSnapshot();
          const name = this.#newName("snapshot");
          this.#snapshot = new SnapshotWriter(this.#disk.create(name), name, write.checkpoint);
          break;
        }
        case "snapshotChunk":
          invariant(this.#snapshot, "a snapshot chunk follows the snapshot's start");
          this.#snapshot.add(write.chunk);
          break;
        case "snapshotAbort":
          this.#abandonSnapshot();
          break;
        case "snapshotEnd":
          this.#log(group.splice(0));
          this.#finishSnapshot(write.replacesLog);
          break;
      }
    }
    this.#log(group);
  }

  /** As `write`, for appends that `lendLogBlock` has encoded, perhaps on another thread. It fills in the block's header. */
  append(block: Buffer, highestZxid: Zxid): void {
    const segment = this.#segment && this.#segment.bytes < this.#segmentBytes ? this.#segment : this.#startSegment();
    segment.append(block, highestZxid);
  }

  /** The names of the files that the next start needs. */
  get files(): string[] {
    return [MANIFEST_NAME, ...filesOf(this.#manifest)];
  }

  /** Fits the files to the room that is left, and says what that allows. `stores` like this one share the volume. */
  fitToSpace(stores = 1): Space | undefined {
    const disk = this.#disk;
    releaseReserveIfFull(disk);
    makeReserveIfAmple(disk);
    const volumes = disk.measure?.([...this.files, ...leftovers(disk, this.#manifest)]);
    if (!volumes) return undefined;
    const space = spaceOf(volumes.data, volumes.log, this.#snapshot?.bytes ?? 0, stores);
    const fittingBytes = Math.max(space.logBytesMax / SEGMENTS_PER_LOG_MIN, SEGMENT_BYTES_MIN);
    this.#segmentBytes = Math.min(this.#segmentBytesMax, fittingBytes);
    const isShort = fittingBytes < this.#segmentBytesMax || volumes.log.freeBytes < space.logBytesMax;
    const spares = isShort ? this.#spareSegments() : [];
    for (const name of spares) disk.remove(name);
    return spares.length > 0 ? this.fitToSpace(stores) : space;
  }

  close(): void {
    this.#segment?.close();
    this.#segment = undefined;
    this.#abandonSnapshot();
  }

  #log(group: readonly LogWrite[]): void {
    if (group.length > 0) lendLogBlock(group, (block, highestZxid) => this.append(block, highestZxid));
  }

  #startSegment(): SegmentWriter {
    const name = this.#newName("log");
    const [spare] = this.#spareSegments();
    if (spare) this.#disk.rename(spare, name);
    const file = spare ? this.#disk.open(name) : this.#disk.create(name);
    const blocks = startSegment(file, name);
    blocks.file.sync();
    this.#disk.syncNames();

    const full = this.#segment;
    const { openSegment, sealedSegments } = this.#manifest;
    const sealed = full && openSegment ? [{ name: openSegment, bytes: full.bytes, highestZxid: full.highestZxid }] : [];
    full?.close();
    this.#segment = new SegmentWriter(blocks, 0n, file.size());
    this.#commit({ sealedSegments: [...sealedSegments, ...sealed], openSegment: name });
    return this.#segment;
  }

  #finishSnapshot(replacesLog: boolean): void {
    const snapshot = this.#snapshot;
    invariant(snapshot, "a snapshot's end follows its start");
    this.#snapshot = undefined;
    snapshot.finish();
    this.#disk.syncNames();

    const replaced = this.#manifest.snapshot;
    if (replacesLog) {
      this.#segment?.close();
      this.#segment = undefined;
      this.#commit({ snapshot: snapshot.name, sealedSegments: [], openSegment: null });
    } else {
      const { sealedSegments } = this.#manifest;
      const firstNeeded = sealedSegments.findIndex(({ highestZxid }) => highestZxid > snapshot.checkpoint.zxid);
      this.#commit({
        snapshot: snapshot.name,
        sealedSegments: firstNeeded < 0 ? [] : sealedSegments.slice(firstNeeded),
      });
    }
    // By name, since a restored snapshot does not carry this disk's id.
    if (replaced) this.#disk.remove(replaced);
    const spares = this.#spareSegments().slice(0, SPARE_SEGMENTS_MAX);
    for (const name of leftovers(this.#disk, this.#manifest)) if (!spares.includes(name)) this.#disk.remove(name);
  }

  #spareSegments(): string[] {
    return leftovers(this.#disk, this.#manifest).filter(isSegmentName);
  }

  #abandonSnapshot(): void {
    if (!this.#snapshot) return;
    this.#snapshot.close();
    this.#disk.remove(this.#snapshot.name);
    this.#snapshot = undefined;
  }

  #newName(kind: "log" | "snapshot"): string {
    return fileName(kind, this.#manifest.fileId, ++this.#serial);
  }

  #commit(changes: Partial<Manifest>): void {
    this.#manifest = { ...this.#manifest, ...changes, serial: this.#serial };
    writeManifest(this.#disk, this.#manifest);
  }
}
