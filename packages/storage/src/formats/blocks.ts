/**
 * Every file is a header followed by blocks. Numbers are unsigned, 32 bits wide and big-endian.
 *
 *   header   "PZOO" | format version | salt | CRC-32 of those 12 bytes
 *   block    salt | body length | CRC-32 of the body, seeded with salt + offset + length | body
 *
 * The salt differs from file to file and marks where blocks start, so good blocks can be found beyond a bad one. The
 * seed ties a block to its place: a copy of one, say inside a node's data, is not a block.
 */
import { crc32 } from "node:zlib";
import { lendEncoded } from "@pocketzoo/transport";
import type { DiskFile } from "../disks/disk.ts";
import { damaged, UnsupportedFormatError } from "../errors.ts";

export const FORMAT_VERSION = 3;
export const HEADER_BYTES = 16;
export const BLOCK_HEADER_BYTES = 12;
const MAGIC = 0x505a4f4f;

function checksum(body: Uint8Array, salt: number, offset: number): number {
  const seed = (salt + offset + body.length) >>> 0;
  return body.length === 0 ? seed : crc32(body, seed);
}

/** The part of a file that writing needs. */
export type ByteSink = Pick<DiskFile, "write" | "sync" | "close">;

export class BlockWriter {
  readonly file: ByteSink;
  readonly salt: number;
  offset: number;

  constructor(file: ByteSink, salt: number, offset: number) {
    this.file = file;
    this.salt = salt;
    this.offset = offset;
  }

  static start(file: ByteSink, name: string): BlockWriter {
    const salt = crc32(name) || 1;
    const header = Buffer.allocUnsafe(HEADER_BYTES);
    header.writeUInt32BE(MAGIC, 0);
    header.writeUInt32BE(FORMAT_VERSION, 4);
    header.writeUInt32BE(salt, 8);
    header.writeUInt32BE(crc32(header.subarray(0, 12)), 12);
    file.write(0, header);
    return new BlockWriter(file, salt, HEADER_BYTES);
  }

  appendBytes(body: Uint8Array): void {
    const header = Buffer.allocUnsafe(BLOCK_HEADER_BYTES);
    this.#describe(body, header);
    this.#write(header);
    this.#write(body);
  }

  /** In msgpack, with one write. */
  appendValue(value: unknown): void {
    lendEncoded(value, BLOCK_HEADER_BYTES, (block) => {
      this.appendBlock(block);
      return true;
    });
  }

  /** `block` starts with room for its header. */
  appendBlock(block: Buffer): void {
    this.#describe(block.subarray(BLOCK_HEADER_BYTES), block);
    this.#write(block);
  }

  #describe(body: Uint8Array, header: Buffer): void {
    header.writeUInt32BE(this.salt, 0);
    header.writeUInt32BE(body.length, 4);
    header.writeUInt32BE(checksum(body, this.salt, this.offset), 8);
  }

  #write(bytes: Uint8Array): void {
    this.file.write(this.offset, bytes);
    this.offset += bytes.length;
  }
}

/** The part of a file that reading needs. */
export type ByteSource = Pick<DiskFile, "size" | "read">;

export function sourceOf(bytes: Buffer): ByteSource {
  return { size: () => bytes.length, read: (offset, length) => bytes.subarray(offset, offset + length) };
}

export class BlockReader {
  readonly version: number;
  readonly salt: number;
  readonly size: number;
  /** The end of the last good block. */
  offset: number = HEADER_BYTES;
  readonly #source: ByteSource;

  constructor(source: ByteSource, path: string) {
    const header = source.read(0, HEADER_BYTES);
    if (header.length < HEADER_BYTES || header.readUInt32BE(0) !== MAGIC)
      throw damaged(path, "it has no Pocketzoo header");
    if (header.readUInt32BE(12) !== crc32(header.subarray(0, 12))) throw damaged(path, "its header fails its checksum");
    const version = header.readUInt32BE(4);
    if (version < 1 || version > FORMAT_VERSION) {
      throw new UnsupportedFormatError(
        `${path} has format version ${version}, but this release reads versions up to ${FORMAT_VERSION}. Upgrade Pocketzoo.`,
      );
    }
    this.#source = source;
    this.version = version;
    this.salt = header.readUInt32BE(8);
    this.size = source.size();
  }

  /** The next body, or undefined if no good block starts here. */
  next(): Buffer | undefined {
    const body = this.#bodyAt(this.offset);
    if (body) this.offset += BLOCK_HEADER_BYTES + body.length;
    return body;
  }

  hasLaterBlock(): boolean {
    const marker = Buffer.allocUnsafe(4);
    marker.writeUInt32BE(this.salt);
    const rest = this.#source.read(this.offset, this.size - this.offset);
    for (let at = rest.indexOf(marker, 1); at !== -1; at = rest.indexOf(marker, at + 1)) {
      if (this.#bodyAt(this.offset + at)) return true;
    }
    return false;
  }

  #bodyAt(offset: number): Buffer | undefined {
    const header = this.#source.read(offset, BLOCK_HEADER_BYTES);
    if (header.length < BLOCK_HEADER_BYTES || header.readUInt32BE(0) !== this.salt) return undefined;
    const length = header.readUInt32BE(4);
    if (offset + BLOCK_HEADER_BYTES + length > this.size) return undefined;
    const body = this.#source.read(offset + BLOCK_HEADER_BYTES, length);
    return header.readUInt32BE(8) === checksum(body, this.salt, offset) ? body : undefined;
  }
}
