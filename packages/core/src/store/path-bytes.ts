import { MarshallingError, type Reader } from "@pocketzoo/protocol";

/** A longer path gets a buffer of its own. */
const SCRATCH_BYTES = 256;

/** A path in UTF-8, as a range of some buffer. One object serves many paths in turn, so finding a node allocates nothing. */
export class PathBytes {
  readonly #scratch = Buffer.alloc(SCRATCH_BYTES);
  source: Buffer = this.#scratch;
  start = 0;
  length = 0;

  at(source: Buffer, start: number, length: number): this {
    this.source = source;
    this.start = start;
    this.length = length;
    return this;
  }

  /** Takes a string of the wire format. */
  read(input: Reader): this {
    const length = input.int();
    if (length === -1) throw new MarshallingError("A request has a null path.");
    return this.at(input.source, input.skip(length), length);
  }

  /** For a short ASCII path a loop is faster than a call into native code. */
  encode(path: string): this {
    const scratch = this.#scratch;
    const length = Math.min(path.length, SCRATCH_BYTES);
    let bits = 0;
    for (let at = 0; at < length; at++) {
      const unit = path.charCodeAt(at);
      bits |= unit;
      scratch[at] = unit;
    }
    if (bits <= 0x7f && length === path.length) return this.at(scratch, 0, length);
    const bytes = Buffer.from(path);
    return this.at(bytes, 0, bytes.length);
  }

  equals(source: Buffer, start: number, length: number): boolean {
    const { source: own, start: ownStart } = this;
    if (length !== this.length) return false;
    for (let at = 0; at < length; at++) if (own[ownStart + at] !== source[start + at]) return false;
    return true;
  }

  copyTo(target: Buffer, targetStart: number): void {
    const { source, start, length } = this;
    for (let at = 0; at < length; at++) target[targetStart + at] = source[start + at] as number;
  }

  toString(): string {
    return this.source.toString(undefined, this.start, this.start + this.length);
  }
}
