/** snappy-java's stream: its magic, two version ints, then length-prefixed Snappy blocks. */
import { MarshallingError, Reader } from "@pocketzoo/protocol";
import { decompress, decompressedLength } from "@stablelib/snappy";
import { FILE_BYTES_MAX } from "./files.ts";

const MAGIC = Buffer.from("\x82SNAPPY\0", "latin1");
/** The longest copy is 64 bytes, and takes 3 to describe. */
const RATIO_MAX = 22;

export function decompressSnappyStream(stream: Buffer): Buffer {
  const input = new Reader(stream);
  if (!stream.subarray(input.skip(MAGIC.length), input.offset).equals(MAGIC)) invalid();
  input.skip(8);
  const blocks: Uint8Array[] = [];
  for (let room = FILE_BYTES_MAX; input.remaining > 0; ) {
    const block = decompressBlock(stream.subarray(input.skip(input.int()), input.offset), room);
    room -= block.length;
    blocks.push(block);
  }
  return Buffer.concat(blocks);
}

/** The library allocates the length that a block claims, so that is checked first. */
function decompressBlock(block: Buffer, bytesMax: number): Uint8Array {
  try {
    if (decompressedLength(block) <= Math.min(bytesMax, RATIO_MAX * block.length)) return decompress(block);
  } catch {
    // The failure is reported below, like a length that is too large.
  }
  return invalid();
}

function invalid(): never {
  throw new MarshallingError("it is not a valid Snappy stream.");
}
