import { intAt } from "./reader.ts";

const BLOCK_BYTES_MIN = 512;
const BLOCK_BYTES_MAX = 64 * 1024;
/** Up to these lengths a loop is faster than a call into native code. */
const LOOP_COPY_BYTES_MAX = 96;
const LOOP_STRING_LENGTH_MAX = 64;

const NO_BLOCK = Buffer.alloc(0);
const NO_VIEW = new DataView(NO_BLOCK.buffer, 0, 0);

/**
 * Appends ZooKeeper's big-endian fields to a growing buffer.
 *
 * Invariant: bytes handed out by `take` are not written again before `recycle`, so a socket may hold them meanwhile.
 * Positions count from the first byte not yet taken, and stay valid until the next `take`.
 */
export class Writer {
  #block: Buffer = NO_BLOCK;
  #view: DataView = NO_VIEW;
  #start = 0;
  #end = 0;

  get length(): number {
    return this.#end - this.#start;
  }

  /** The view in which to fill what `reserve` returns. Any later write may replace it. */
  get view(): DataView {
    return this.#view;
  }

  /** Appends `length` bytes for the caller to fill, and returns where they start in `view`. */
  reserve(length: number): number {
    return this.#claim(length);
  }

  bool(value: boolean): this {
    const at = this.#claim(1);
    this.#block[at] = value ? 1 : 0;
    return this;
  }

  int(value: number): this {
    const at = this.#claim(4);
    this.#view.setInt32(at, value);
    return this;
  }

  long(value: bigint): this {
    const at = this.#claim(8);
    this.#view.setBigInt64(at, value);
    return this;
  }

  /** A long from a safe integer. */
  longFromNumber(value: number): this {
    return this.int(Math.floor(value / 2 ** 32)).int(value | 0);
  }

  buffer(value: Uint8Array | null): this {
    return value === null ? this.int(-1) : this.int(value.length).raw(value);
  }

  string(value: string | null): this {
    if (value === null) return this.int(-1);
    if (value.length <= LOOP_STRING_LENGTH_MAX && this.#ascii(value)) return this;
    const length = Buffer.byteLength(value);
    const at = this.int(length).#claim(length);
    this.#block.write(value, at);
    return this;
  }

  list<Item>(items: readonly Item[], writeItem: (writer: Writer, item: Item) => void): this {
    this.int(items.length);
    for (const item of items) writeItem(this, item);
    return this;
  }

  /** Copies a range of bytes, with no length before it. */
  raw(source: Uint8Array, start = 0, end: number = source.length): this {
    const length = end - start;
    const at = this.#claim(length);
    const block = this.#block;
    const view = this.#view;
    if (length === source.length) block.set(source, at);
    else if (length > LOOP_COPY_BYTES_MAX)
      block.set(new Uint8Array(source.buffer, source.byteOffset + start, length), at);
    else {
      let i = 0;
      for (; i + 4 <= length; i += 4) view.setInt32(at + i, intAt(source, start + i));
      for (; i < length; i++) block[at + i] = source[start + i] as number;
    }
    return this;
  }

  /** Leaves room for a length prefix, and returns the position that `endFrame` needs. */
  beginFrame(): number {
    return this.#claim(4) - this.#start;
  }

  endFrame(position: number): void {
    this.setInt(position, this.length - position - 4);
  }

  setInt(position: number, value: number): void {
    this.#view.setInt32(this.#start + position, value);
  }

  /** Forgets what was written from `position` on. */
  rewind(position: number): void {
    this.#end = this.#start + position;
  }

  /** Hands over everything written so far. */
  take(): Buffer {
    const taken = this.#block.subarray(this.#start, this.#end);
    this.#start = this.#end;
    if (this.#block.length > 2 * BLOCK_BYTES_MAX) this.#use(NO_BLOCK, 0);
    return taken;
  }

  /** Starts over in the same memory. Nothing written so far may be in use any more. */
  recycle(): void {
    this.#start = 0;
    this.#end = 0;
  }

  #ascii(value: string): boolean {
    const { length } = value;
    const at = this.int(length).#claim(length);
    const block = this.#block;
    let bits = 0;
    for (let i = 0; i < length; i++) {
      const unit = value.charCodeAt(i);
      bits |= unit;
      block[at + i] = unit;
    }
    if (bits > 0x7f) this.#end = at - 4;
    return bits <= 0x7f;
  }

  /** This method may replace the block, so call it before reading `#block` or `#view`. */
  #claim(length: number): number {
    if (this.#end + length > this.#block.length) this.#grow(length);
    const at = this.#end;
    this.#end = at + length;
    return at;
  }

  #grow(extra: number): void {
    const usual = Math.min(BLOCK_BYTES_MAX, Math.max(BLOCK_BYTES_MIN, 2 * this.#block.length));
    const block = Buffer.allocUnsafeSlow(Math.max(usual, 2 * this.length + extra + BLOCK_BYTES_MIN));
    this.#use(block, this.#block.copy(block, 0, this.#start, this.#end));
  }

  #use(block: Buffer, length: number): void {
    this.#block = block;
    this.#view = new DataView(block.buffer, block.byteOffset, block.length);
    this.#start = 0;
    this.#end = length;
  }
}
