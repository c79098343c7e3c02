/**
 * A log segment is a header, a mark, and then one block per fdatasync. A block's body is a msgpack array of records:
 *
 *   [0, committed, [[zxid, previous, payload, membership], ...]]   entries were appended
 *   [1, zxid]                                                      the entries after zxid were discarded
 *   [2, sightings]                                                 how far other disks were seen to be
 *
 * The mark says how far the segment is known to reach: an offset, and its CRC-32 seeded with the salt. It is written
 * ahead of each block, and covers the blocks before that one, which are durable already. So only the last block before a
 * crash can be taken for a torn write. Format version 1 has no mark.
 */
import { crc32 } from "node:zlib";
import { decode, lendEncoded } from "@pocketzoo/transport";
import type { Entry, Membership, Sighting, Write, Zxid } from "@pocketzoo/zab";
import { BLOCK_HEADER_BYTES, BlockWriter, type ByteSink, type ByteSource, HEADER_BYTES } from "./blocks.ts";

const MARK_BYTES = 8;
export const FIRST_BLOCK_OFFSET: number = HEADER_BYTES + MARK_BYTES;

const APPEND = 0;
const TRUNCATE = 1;
const SIGHTINGS = 2;

type EntryFields = [zxid: Zxid, previous: Zxid, payload: Uint8Array | null, membership: Membership | null];
type LogRecord =
  | [typeof APPEND, committed: Zxid, entries: EntryFields[]]
  | [typeof TRUNCATE, zxid: Zxid]
  | [typeof SIGHTINGS, sightings: readonly Sighting[]];

export type LogWrite = Extract<Write, { kind: "append" | "truncate" | "sightings" }>;

/** For the log, and for peer links. */
export function packEntry({ zxid, previous, payload, membership }: Entry): EntryFields {
  return [zxid, previous, payload, membership];
}

export function unpackEntry([zxid, previous, payload, membership]: EntryFields): Entry {
  return { zxid, previous, payload, membership };
}

function toRecord(write: LogWrite): LogRecord {
  if (write.kind === "sightings") return [SIGHTINGS, write.sightings];
  return write.kind === "truncate" ? [TRUNCATE, write.zxid] : [APPEND, write.committed, write.entries.map(packEntry)];
}

/** Encodes the writes as one block, for `Store.append`. Its bytes are valid until `use` returns. */
export function lendLogBlock(writes: readonly LogWrite[], use: (block: Buffer, highestZxid: Zxid) => void): void {
  lendEncoded(writes.map(toRecord), BLOCK_HEADER_BYTES, (block) => {
    use(block, highestZxidOf(writes, 0n));
    return true;
  });
}

export function decodeLogBlock(body: Uint8Array): LogWrite[] {
  return decode<LogRecord[]>(body).map((record): LogWrite => {
    if (record[0] === SIGHTINGS) return { kind: "sightings", sightings: record[1] };
    if (record[0] === TRUNCATE) return { kind: "truncate", zxid: record[1] };
    return { kind: "append", committed: record[1], entries: record[2].map(unpackEntry) };
  });
}

export function highestZxidOf(writes: readonly LogWrite[], highest: Zxid): Zxid {
  let result = highest;
  for (const write of writes) {
    const last = write.kind === "append" ? write.entries.at(-1) : undefined;
    if (last && last.zxid > result) result = last.zxid;
  }
  return result;
}

const MARK = Buffer.alloc(MARK_BYTES);
const MARK_REACH = MARK.subarray(0, 4);

export function writeMark(file: ByteSink, salt: number, reach: number): void {
  MARK.writeUInt32BE(reach, 0);
  MARK.writeUInt32BE(crc32(MARK_REACH, salt), 4);
  file.write(HEADER_BYTES, MARK);
}

/** Undefined if it is damaged. It lies within one sector, so a crash leaves either the old one or the new. */
export function readMark(source: ByteSource, salt: number): number | undefined {
  const mark = source.read(HEADER_BYTES, MARK_BYTES);
  const isWhole = mark.length === MARK_BYTES && mark.readUInt32BE(4) === crc32(mark.subarray(0, 4), salt);
  return isWhole ? mark.readUInt32BE(0) : undefined;
}

export function startSegment(file: ByteSink, name: string): BlockWriter {
  const { salt } = BlockWriter.start(file, name);
  writeMark(file, salt, FIRST_BLOCK_OFFSET);
  return new BlockWriter(file, salt, FIRST_BLOCK_OFFSET);
}

/**
 * Copies a segment that a peer is appending to. The mark is read first, so the copy reaches that far. One read can pass
 * a block that is half written and reach a later one that is whole, which looks like damage. By then the first is whole
 * too, so a second read differs there. What two reads agree on can at worst end in a torn block.
 */
export function copyOpenSegment(file: ByteSource): Buffer {
  const readHead = (): Buffer => file.read(0, FIRST_BLOCK_OFFSET);
  let head = readHead();
  for (let again = readHead(); !again.equals(head); again = readHead()) head = again;
  const first = file.read(head.length, file.size() - head.length);
  const second = file.read(head.length, first.length);
  const agree = (at: number): boolean =>
    first.subarray(at, at + PAGE.length).equals(second.subarray(at, at + PAGE.length));
  let size = 0;
  while (size + PAGE.length <= second.length && agree(size)) size += PAGE.length;
  while (size < second.length && first[size] === second[size]) size++;
  return Buffer.concat([head, first.subarray(0, size)]);
}

/** Where the open segment ends. */
export interface LogEnd {
  readonly salt: number;
  readonly offset: number;
  readonly highestZxid: Zxid;
}

/**
 * Syncing into space that is already written spares the file system a journal commit, and is several times faster. It
 * pays only for small blocks, since the space is written twice.
 */
const SMALL_BLOCK_BYTES = 16 * 1024;
const PADDING_BYTES_MAX = 256 * 1024;
const PAGE = Buffer.alloc(4096);

export class SegmentWriter {
  highestZxid: Zxid;
  readonly #blocks: BlockWriter;
  #paddedTo: number;

  constructor(blocks: BlockWriter, highestZxid: Zxid, fileBytes: number) {
    this.#blocks = blocks;
    this.#paddedTo = fileBytes;
    this.highestZxid = highestZxid;
  }

  get bytes(): number {
    return this.#blocks.offset;
  }

  get end(): LogEnd {
    return { salt: this.#blocks.salt, offset: this.#blocks.offset, highestZxid: this.highestZxid };
  }

  /** Returns once the block is durable. */
  append(block: Buffer, highestZxid: Zxid): void {
    const blocks = this.#blocks;
    const start = blocks.offset;
    writeMark(blocks.file, blocks.salt, start);
    blocks.appendBlock(block);
    if (blocks.offset > this.#paddedTo && blocks.offset - start < SMALL_BLOCK_BYTES) this.#pad();
    blocks.file.sync();
    if (highestZxid > this.highestZxid) this.highestZxid = highestZxid;
  }

  close(): void {
    this.#blocks.file.close();
  }

  /** A page at a time: Linux may cache a larger write as one unit, and then walks all of it at each sync. */
  #pad(): void {
    const { file, offset } = this.#blocks;
    this.#paddedTo = offset + Math.min(offset, PADDING_BYTES_MAX);
    for (let at = offset; at < this.#paddedTo; at += PAGE.length) file.write(at, PAGE.subarray(0, this.#paddedTo - at));
  }
}
