import { partitionPoint } from "@pocketzoo/utilities";
import { ChangeRecord } from "./change-record.ts";

/** An index is built once readers have stepped over this many times its segment, which costs about as much. */
const SCANS_PER_BUILD = 4;
/** Above every offset at which a record starts. A hash times this is still a safe integer. */
const OFFSET_LIMIT = 2 ** 20;
/** Deeper feeds use the index of whole subtrees. */
const DEPTH_MAX = 2;

export interface HashedSubtree {
  readonly rootHash: number;
  readonly depth: number;
}

interface Table {
  /** Sorted: for each record and each root that it is within, the root's hash times `OFFSET_LIMIT`, plus its offset. */
  keys: Float64Array;
  /** It covers the records before this offset. */
  length: number;
  /** How much readers have stepped over past `length`. */
  scannedBytes: number;
}

const NO_KEYS = new Float64Array(0);

/**
 * Finds a subtree's changes in one segment of the history, so that many feeds do not each read all of it. It is built
 * only when they start to, and so costs a write nothing.
 */
export class SegmentIndex {
  /** What it holds in memory. */
  bytes = 0;
  readonly #segment: Buffer;
  readonly #record = new ChangeRecord();
  /** By depth. */
  readonly #tables: Table[] = [];

  constructor(segment: Buffer) {
    this.#segment = segment;
  }

  /** The offset of a record after the one at `offset`, or the segment's `length`. None between is in the subtree. */
  skip(offset: number, length: number, { rootHash, depth }: HashedSubtree): number {
    const slot = Math.min(depth, DEPTH_MAX + 1);
    this.#tables[slot] ??= { keys: NO_KEYS, length: 0, scannedBytes: 0 };
    const table = this.#tables[slot];
    if (offset >= table.length) {
      const recordBytes = this.#record.at(this.#segment, offset).length;
      table.scannedBytes += recordBytes;
      if (table.scannedBytes < SCANS_PER_BUILD * length) return offset + recordBytes;
      this.#build(table, length, depth > DEPTH_MAX ? Number.POSITIVE_INFINITY : depth);
    }
    const base = rootHash * OFFSET_LIMIT;
    const key = table.keys[partitionPoint(table.keys, (each) => each <= base + offset)];
    return key !== undefined && key < base + OFFSET_LIMIT ? key - base : table.length;
  }

  #build(table: Table, length: number, depth: number): void {
    const keys: number[] = [];
    for (let offset = 0; offset < length; offset += this.#record.length) {
      this.#record.at(this.#segment, offset).forEachRoot(depth, (hash) => keys.push(hash * OFFSET_LIMIT + offset));
    }
    this.bytes += Float64Array.BYTES_PER_ELEMENT * (keys.length - table.keys.length);
    Object.assign(table, { keys: Float64Array.from(keys).sort(), length, scannedBytes: 0 });
  }
}
