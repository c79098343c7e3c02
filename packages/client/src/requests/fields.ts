/** Decodes the fields of replies. */
import { isAscii } from "node:buffer";
import { Reader, readStat, readStrings, type Stat } from "@pocketzoo/protocol";
import type { ClientSettings } from "../options.ts";

export interface NodeData {
  data: Buffer;
  stat: Stat;
}

/** Up to this length a loop is faster than a call into native code. */
const LOOP_COPY_BYTES_MAX = 32;

export function readPath(reader: Reader, { chroot }: ClientSettings): string {
  return chroot.toClient(reader.string() ?? "");
}

/** Copies the data, so that a small value kept for long does not hold on to a whole chunk of replies. */
export function readNode(reader: Reader): NodeData {
  const length = Math.max(0, reader.int());
  const start = reader.skip(length);
  const { source } = reader;
  const data = Buffer.allocUnsafe(length);
  if (length > LOOP_COPY_BYTES_MAX) data.set(new Uint8Array(source.buffer, source.byteOffset + start, length));
  else for (let i = 0; i < length; i++) data[i] = source[start + i] as number;
  return { data, stat: readStat(reader) };
}

/** Decodes a list of ASCII names in one call and slices it, which is several times faster than a call for each. */
export function readNames(reader: Reader): string[] {
  const { source, offset } = reader;
  const count = reader.int();
  const first = reader.offset;
  for (let i = 0; i < count; i++) reader.skip(Math.max(0, reader.int()));
  const bytes = source.subarray(first, reader.offset);
  if (!isAscii(bytes)) return readStrings(new Reader(source, offset, reader.offset));
  const text = bytes.toString("latin1");
  const names = new Array<string>(Math.max(0, count));
  const cursor = new Reader(bytes);
  for (let at = 0; at < count; at++) names[at] = text.slice(cursor.skip(cursor.int()), cursor.offset);
  return names;
}
