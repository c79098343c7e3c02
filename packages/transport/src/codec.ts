/** msgpack, for files and for peer messages. */
import { Packr, RESERVE_START_SPACE } from "msgpackr";

const packr = new Packr({ useRecords: false });

/** The result starts with `headerBytes` for the caller to fill. */
export function encode(value: unknown, headerBytes = 0): Buffer {
  return packr.pack(value, RESERVE_START_SPACE | headerBytes);
}

/**
 * The same, for bytes that are soon finished with. If `use` says that it has, the next encoding writes over them. That
 * spares V8 a full collection for every few megabytes.
 */
export function lendEncoded(value: unknown, headerBytes: number, use: (bytes: Buffer) => boolean): void {
  const bytes = encode(value, headerBytes);
  const end = packr.position;
  if (use(bytes) && packr.position === end) packr.position = bytes.byteOffset;
}

/**
 * The same, in memory of its own. What `encode` returns shares blocks of megabytes, so small results that are kept, such
 * as a log's entries, would keep the large ones between them alive.
 */
export function encodeApart(value: unknown): Buffer {
  let copy = Buffer.alloc(0);
  lendEncoded(value, 0, (bytes) => {
    copy = Buffer.from(bytes);
    return true;
  });
  return copy;
}

/** Byte strings in the result are views into `bytes`. */
export function decode<Value>(bytes: Uint8Array): Value {
  return packr.unpack(bytes);
}
