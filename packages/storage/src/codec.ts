/** msgpack, for files and for peer messages. Encodings are views into one shared buffer, which fills from its start. */
import { Packr, RESERVE_START_SPACE } from "msgpackr";

const packr = new Packr({ useRecords: false });

/** The result starts with `headerBytes` for the caller to fill. */
export function encode(value: unknown, headerBytes = 0): Buffer {
  return packr.pack(value, RESERVE_START_SPACE | headerBytes);
}

/**
 * Lets the next encoding write over the latest, which must be `bytes`. A buffer that is used again stays in the
 * processor's cache, and spares the garbage collector, which runs a full collection for every 64 MiB of them.
 */
export function recycle(bytes: Buffer): void {
  packr.position = bytes.byteOffset;
}

/** Byte strings in the result are views into `bytes`. */
export function decode<Value>(bytes: Uint8Array): Value {
  return packr.unpack(bytes);
}
