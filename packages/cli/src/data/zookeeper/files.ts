/** What ZooKeeper's snapshots and logs have in common. */
import { MarshallingError, type Reader } from "@pocketzoo/protocol";
import { UnsupportedFormatError } from "@pocketzoo/storage";
import type { Zxid } from "@pocketzoo/zab";

/** Files are read whole. The limit holds for a snapshot's uncompressed size too. */
export const FILE_BYTES_MAX: number = 2 ** 31 - 1;
export const ZOOKEEPER_HEADER_BYTES = 16;

const FORMAT_VERSION = 2;
const ADLER_MODULUS = 65_521;
/** The sums stay below 2^31 for this many bytes. */
const ADLER_RUN_BYTES = 3800;

export interface SourceFile {
  readonly path: string;
  /** The zxid in the file's name. */
  readonly zxid: Zxid;
  readonly bytes: number;
  read(): Buffer;
}

/** Steps over magic:int, version:int, dbid:long. */
export function readHeader(input: Reader, magic: "ZKSN" | "ZKLG", path: string): void {
  if (input.source.toString("latin1", input.skip(4), input.offset) !== magic) {
    throw new MarshallingError(`it does not start with ${magic}.`);
  }
  const version = input.int();
  if (version !== FORMAT_VERSION) {
    throw new UnsupportedFormatError(`${path} has format version ${version}, but only ${FORMAT_VERSION} is known.`);
  }
  input.skip(8);
}

export function adler32(bytes: Uint8Array, start: number, end: number): number {
  let low = 1;
  let high = 0;
  for (let at = start; at < end; ) {
    for (const stop = Math.min(end, at + ADLER_RUN_BYTES); at < stop; at++) {
      low += bytes[at] as number;
      high += low;
    }
    low %= ADLER_MODULUS;
    high %= ADLER_MODULUS;
  }
  return high * 2 ** 16 + low;
}
