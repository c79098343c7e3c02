import { Packr, RESERVE_START_SPACE } from "msgpackr";

const packr = new Packr({ useRecords: false });

export function encode(value: unknown): Buffer {
  return packr.pack(value);
}

/** With its length before it. */
export function encodeFrame(value: unknown): Buffer {
  const frame = packr.pack(value, RESERVE_START_SPACE | 4);
  frame.writeInt32BE(frame.length - 4);
  return frame;
}

/** Byte strings in the result are views into `bytes`. */
export function decode<Value>(bytes: Uint8Array): Value {
  return packr.unpack(bytes);
}
