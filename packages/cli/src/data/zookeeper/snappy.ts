/**
 * snappy-java's stream: its magic, two version ints, then length-prefixed blocks. A block is its uncompressed length as
 * a varint, then elements. The low two bits of an element's first byte give its kind:
 *
 *   0   literal bytes; the upper six bits are their count less one, or from 60 on say that 1 to 4 bytes hold that
 *   1   a copy of 4 to 11 earlier bytes, at an 11-bit distance
 *   2   a copy of 1 to 64 earlier bytes, at a 16-bit distance
 *   3   the same, at a 32-bit distance
 *
 * snappyjs is not used because a damaged literal count can make it loop for ever.
 */
import { MarshallingError, Reader } from "@pocketzoo/protocol";
import { FILE_BYTES_MAX } from "./files.ts";

const MAGIC = Buffer.from("\x82SNAPPY\0", "latin1");
/** The longest copy is 64 bytes, and takes 3 to describe. */
const RATIO_MAX = 22;

export function unsnap(stream: Buffer): Buffer {
  const input = new Reader(stream);
  if (!stream.subarray(input.skip(MAGIC.length), input.offset).equals(MAGIC)) invalid();
  input.skip(8);
  const blocks: Buffer[] = [];
  for (let room = FILE_BYTES_MAX; input.remaining > 0; ) {
    const block = readBlock(new Reader(stream, input.skip(input.int()), input.offset), room);
    room -= block.length;
    blocks.push(block);
  }
  return Buffer.concat(blocks);
}

function readBlock(input: Reader, room: number): Buffer {
  const unsigned = (bytes: number): number => input.source.readUIntLE(input.skip(bytes), bytes);
  let size = 0;
  for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
    byte = unsigned(1);
    size += (byte & 0x7f) * scale;
  }
  if (!(size <= Math.min(room, RATIO_MAX * input.remaining))) invalid();

  const output = Buffer.allocUnsafe(size);
  let at = 0;
  while (input.remaining > 0) {
    const tag = unsigned(1);
    const kind = tag & 3;
    const upper = tag >> 2;
    if (kind === 0) {
      const length = (upper < 60 ? upper : unsigned(upper - 59)) + 1;
      if (at + length > size) invalid();
      at += input.source.copy(output, at, input.skip(length), input.offset);
      continue;
    }
    const end = at + (kind === 1 ? (upper & 7) + 4 : upper + 1);
    const distance = kind === 1 ? (upper >> 3) * 256 + unsigned(1) : unsigned(kind === 2 ? 2 : 4);
    if (distance === 0 || distance > at || end > size) invalid();
    // Byte by byte, since a copy may overlap its own result.
    for (; at < end; at++) output[at] = output[at - distance] as number;
  }
  return at === size ? output : invalid();
}

function invalid(): never {
  throw new MarshallingError("it is not a valid Snappy stream.");
}
