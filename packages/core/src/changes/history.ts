import { parentPath, STAT_BYTES } from "@pocketzoo/protocol";
import { partitionPoint } from "@pocketzoo/utilities";
import { OPEN_ACL_ID } from "../store/acl-table.ts";
import type { NodeStore } from "../store/node-store.ts";
import type { State } from "../store/state.ts";
import { CHANGE_HEADER_BYTES, ChangeRecord, Field, RecordKind } from "./change-record.ts";
import { type HashedSubtree, SegmentIndex } from "./segment-index.ts";

const SEGMENT_BYTES_MIN = 1024;
const SEGMENT_BYTES_MAX = 256 * 1024;
/** At least this many fill the history, so that dropping one loses little. */
const SEGMENTS_MIN = 16;
const NO_GUARDS: readonly number[] = [];

/** Whole records in one buffer, which is used again once they are dropped. */
class Segment {
  /** The position of its first record. */
  readonly start: number;
  readonly bytes: Buffer;
  readonly view: DataView;
  /** The ACLs that its records name, each retained once. */
  readonly aclIds = new Set<number>();
  /** The positions of its changes of ACL to one that not everyone can read. */
  readonly restrictions: number[] = [];
  readonly index: SegmentIndex;
  aclBytes = 0;
  /** Of its records. */
  length = 0;
  lastOffset = 0;

  constructor(start: number, bytes: Buffer) {
    this.start = start;
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.index = new SegmentIndex(bytes);
  }

  get end(): number {
    return this.start + this.length;
  }

  get freeBytes(): number {
    return this.bytes.length - this.length - this.aclBytes;
  }
}

/**
 * The latest changes to the tree, with their values, outside the JavaScript heap. It is this peer's own, and starts
 * where the tree was loaded. A position counts the bytes recorded before a change.
 */
export class ChangeHistory {
  /** Takes effect as changes are recorded. The latest change is kept whatever its size. */
  bytesMax: number;
  /** What it holds in memory. */
  bytes = 0;
  readonly #state: State;
  readonly #store: NodeStore;
  /** Oldest first. Only the one that a history starts with may be empty. */
  readonly #segments: Segment[];
  #newest = new Segment(0, Buffer.alloc(0));
  #lastRead = this.#newest;
  /** Invariant: every change after this zxid is held. */
  #floorZxid: bigint;
  /** Never stale: a change to one of these ancestors has another parent, and so replaces it. */
  #lastGuards: { parent: string | undefined; guards: readonly number[] } = { parent: undefined, guards: NO_GUARDS };
  readonly #record = new ChangeRecord();

  constructor(state: State, bytesMax: number) {
    this.bytesMax = bytesMax;
    this.#state = state;
    this.#store = state.store;
    this.#segments = [this.#newest];
    this.#floorZxid = state.zxid;
  }

  /** The position of the oldest change held. */
  get start(): number {
    return (this.#segments[0] as Segment).start;
  }

  get end(): number {
    return this.#newest.end;
  }

  /** Records a node as it is now, and returns the record's position. It is on the path of every write. */
  append(kind: RecordKind, path: string, slot: number, data: Uint8Array | null, formerAclId: number): number {
    const store = this.#store;
    const guards = store.acls.restrictedCount > 0 ? this.#guardsOf(path) : NO_GUARDS;
    const hasValue = kind !== RecordKind.deleted && kind !== RecordKind.aclOfParent;
    const pathBytes = store.pathBytes(slot);
    const valueBytes = hasValue ? 4 + (data?.length ?? 0) + STAT_BYTES : 0;
    const length = CHANGE_HEADER_BYTES + 4 * guards.length + 8 + pathBytes.length + valueBytes;
    if (length > this.#newest.freeBytes) this.#addSegment(length);
    const segment = this.#newest;
    const { bytes, view, length: start } = segment;
    segment.lastOffset = start;
    segment.length = start + length;

    view.setInt32(start + Field.length, length);
    view.setInt32(start + Field.epoch, this.#state.epoch);
    view.setInt32(start + Field.counter, this.#state.counter);
    view.setInt32(start + Field.aclId, this.#retain(store.aclId(slot)));
    view.setInt32(start + Field.formerAclId, this.#retain(formerAclId));
    view.setInt32(start + Field.guardCount, guards.length >> 1);
    let at = start + CHANGE_HEADER_BYTES;
    for (let index = 0; index < guards.length; index += 2, at += 8) {
      view.setInt32(at, guards[index] as number);
      view.setInt32(at + 4, this.#retain(guards[index + 1] as number));
    }
    view.setInt32(at, kind);
    view.setInt32(at + 4, pathBytes.length);
    pathBytes.copyTo(bytes, at + 8);
    if (hasValue) {
      at += 8 + pathBytes.length;
      view.setInt32(at, data?.length ?? -1);
      if (data) bytes.set(data, at + 4);
      store.copyStat(view, start + length - STAT_BYTES, slot);
    }
    const isAclChange = kind === RecordKind.aclOfLeaf || kind === RecordKind.aclOfParent;
    if (isAclChange && store.acls.isRestricted(store.aclId(slot))) segment.restrictions.push(segment.start + start);
    return segment.start + start;
  }

  /** The position must be that of a change still held. The view is valid until the next call. */
  read(position: number): ChangeRecord {
    const { bytes, start } = this.#segmentAt(position);
    return this.#record.at(bytes, position - start);
  }

  /** Where a reader goes on after the change at `position`, which was outside its subtree. It may skip more such. */
  skip(position: number, subtree: HashedSubtree): number {
    const { start, length, index } = this.#segmentAt(position);
    this.bytes -= index.bytes;
    const offset = index.skip(position - start, length, subtree);
    this.bytes += index.bytes;
    return start + offset;
  }

  /** The position of the first change after `zxid`. Undefined if some may be gone, or the tree has not come so far. */
  seek(zxid: bigint): number | undefined {
    if (zxid < this.#floorZxid || zxid > this.#state.zxid) return undefined;
    const segment = this.#segments.findLast(({ start, end }) => start < end && this.read(start).zxid <= zxid);
    if (segment === undefined) return this.start;
    const [epoch, counter] = [Number(zxid >> 32n), Number(BigInt.asUintN(32, zxid))];
    const { view, length } = segment;
    let offset = 0;
    for (; offset < length; offset += view.getInt32(offset + Field.length)) {
      const order = view.getUint32(offset + Field.epoch) - epoch || view.getUint32(offset + Field.counter) - counter;
      if (order > 0) break;
    }
    return segment.start + offset;
  }

  /** Whether `test` holds for a change of ACL, at `position` or later, to one that not everyone can read. */
  hasRestriction(position: number, test: (record: ChangeRecord) => boolean): boolean {
    return this.#segments.some(
      ({ end, restrictions }) => end > position && restrictions.some((at) => at >= position && test(this.read(at))),
    );
  }

  #segmentAt(position: number): Segment {
    if (position < this.#lastRead.start || position >= this.#lastRead.end) {
      const at = partitionPoint(this.#segments, ({ start }) => start <= position) - 1;
      this.#lastRead = this.#segments[at] as Segment;
    }
    return this.#lastRead;
  }

  #guardsOf(path: string): readonly number[] {
    const parent = path === "/" ? undefined : parentPath(path);
    if (parent === this.#lastGuards.parent) return this.#lastGuards.guards;
    const store = this.#store;
    const guards: number[] = [];
    for (let above = path; above !== "/"; ) {
      above = parentPath(above);
      const aclId = store.aclId(store.find(above));
      if (store.acls.isRestricted(aclId)) guards.push(above.length, aclId);
    }
    this.#lastGuards = { parent, guards };
    return guards;
  }

  #retain(aclId: number): number {
    const segment = this.#newest;
    if (aclId === OPEN_ACL_ID || segment.aclIds.has(aclId)) return aclId;
    const { acls } = this.#store;
    segment.aclIds.add(acls.retain(aclId));
    segment.aclBytes += acls.bytes(aclId);
    this.bytes += acls.bytes(aclId);
    return aclId;
  }

  #addSegment(recordBytes: number): void {
    const usualBytes = Math.min(Math.floor(this.bytesMax / SEGMENTS_MIN), SEGMENT_BYTES_MAX);
    const length = Math.max(recordBytes, usualBytes, SEGMENT_BYTES_MIN);
    let spare: Buffer | undefined;
    while (this.#segments.length > 0 && this.bytes + length > this.bytesMax) spare = this.#dropOldest();
    this.#newest = new Segment(this.end, spare?.length === length ? spare : Buffer.allocUnsafeSlow(length));
    this.#lastRead = this.#newest;
    this.#segments.push(this.#newest);
    this.bytes += length;
  }

  #dropOldest(): Buffer {
    const { bytes, length, lastOffset, aclIds, aclBytes, index } = this.#segments.shift() as Segment;
    if (length > 0) this.#floorZxid = this.#record.at(bytes, lastOffset).zxid;
    for (const aclId of aclIds) this.#store.acls.release(aclId);
    this.bytes -= bytes.length + aclBytes + index.bytes;
    return bytes;
  }
}
