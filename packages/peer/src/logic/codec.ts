import { Packr } from "msgpackr";

const packr = new Packr({ useRecords: false });

export function encode(value: unknown): Buffer {
  return packr.pack(value);
}

/** Byte strings in the result are views into `bytes`. */
export function decode<Value>(bytes: Uint8Array): Value {
  return packr.unpack(bytes);
}
