import { MarshallingError } from "../errors.ts";

const NO_BYTES = Buffer.alloc(0);
/** Makes a bigint in one allocation, where `readBigInt64BE` takes several. */
const LONG = new DataView(new ArrayBuffer(8));

/** Reads ZooKeeper's big-endian fields from a range of a buffer. Reading past the range throws `MarshallingError`. */
export class Reader {
  source: Buffer;
  offset: number;
  end: number;

  constructor(source: Buffer = NO_BYTES, offset = 0, end: number = source.length) {
    this.source = source;
    this.offset = offset;
    this.end = end;
  }

  /** Points at another range, so that one reader serves every frame of a connection. */
  reset(source: Buffer, offset: number, end: number): this {
    this.source = source;
    this.offset = offset;
    this.end = end;
    return this;
  }

  get remaining(): number {
    return this.end - this.offset;
  }

  bool(): boolean {
    return this.source[this.skip(1)] !== 0;
  }

  int(): number {
    return intAt(this.source, this.skip(4));
  }

  long(): bigint {
    const at = this.skip(8);
    LONG.setInt32(0, intAt(this.source, at));
    LONG.setInt32(4, intAt(this.source, at + 4));
    return LONG.getBigInt64(0);
  }

  /** A long as a number, exact up to 2^53: for times and durations. */
  longAsNumber(): number {
    return this.int() * 2 ** 32 + (this.int() >>> 0);
  }

  /** A view into the source, not a copy. */
  buffer(): Buffer | null {
    const length = this.int();
    return length === -1 ? null : this.source.subarray(this.skip(length), this.offset);
  }

  string(): string | null {
    const length = this.int();
    return length === -1 ? null : this.source.toString(undefined, this.skip(length), this.offset);
  }

  list<Item>(readItem: (reader: Reader) => Item): Item[] | null {
    const count = this.int();
    if (count === -1) return null;
    if (count < 0 || count > this.remaining) throw new MarshallingError(`A list claims ${count} items.`);
    const items: Item[] = [];
    while (items.length < count) items.push(readItem(this));
    return items;
  }

  /** Skips `length` bytes and returns where they start. */
  skip(length: number): number {
    const start = this.offset;
    if (length < 0 || length > this.end - start) {
      throw new MarshallingError(`A field claims ${length} bytes, but ${this.remaining} remain.`);
    }
    this.offset = start + length;
    return start;
  }
}

/** `readInt32BE` without its argument checks. The caller has checked the bounds. */
export function intAt(source: Uint8Array, at: number): number {
  return (
    ((source[at] as number) << 24) |
    ((source[at + 1] as number) << 16) |
    ((source[at + 2] as number) << 8) |
    (source[at + 3] as number)
  );
}
