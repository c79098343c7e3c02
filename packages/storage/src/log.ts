/**
 * A log segment holds one block per fdatasync. Its body is a msgpack array of records:
 *
 *   [0, committed, [[zxid, previous, payload, membership], ...]]   entries were appended
 *   [1, zxid]                                                      the entries after zxid were discarded
 *
 * A block is written only after the one before it is durable. So only the last block of the open segment can be torn,
 * and a bad block with a good one after it is damage.
 */
import type { Entry, Membership, Write, Zxid } from "@pocketzoo/zab";
import type { BlockWriter } from "./blocks.ts";
import { decode } from "./codec.ts";

const APPEND = 0;
const TRUNCATE = 1;

type EntryFields = [zxid: Zxid, previous: Zxid, payload: Uint8Array | null, membership: Membership | null];
type LogRecord = [typeof APPEND, committed: Zxid, entries: EntryFields[]] | [typeof TRUNCATE, zxid: Zxid];

export type LogWrite = Extract<Write, { kind: "append" | "truncate" }>;

/** For the log, and for peer links. */
export function packEntry({ zxid, previous, payload, membership }: Entry): EntryFields {
  return [zxid, previous, payload, membership];
}

export function unpackEntry([zxid, previous, payload, membership]: EntryFields): Entry {
  return { zxid, previous, payload, membership };
}

function toRecord(write: LogWrite): LogRecord {
  return write.kind === "truncate" ? [TRUNCATE, write.zxid] : [APPEND, write.committed, write.entries.map(packEntry)];
}

export function decodeLogBlock(body: Uint8Array): LogWrite[] {
  return decode<LogRecord[]>(body).map((record): LogWrite => {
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

  /** Returns once the writes are durable. */
  append(writes: readonly LogWrite[]): void {
    const blocks = this.#blocks;
    const start = blocks.offset;
    blocks.appendValue(writes.map(toRecord));
    if (blocks.offset > this.#paddedTo && blocks.offset - start < SMALL_BLOCK_BYTES) this.#pad();
    blocks.file.sync();
    this.highestZxid = highestZxidOf(writes, this.highestZxid);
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
