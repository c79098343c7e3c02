import { MarshallingError } from "../errors.ts";
import { intAt, Reader } from "./reader.ts";

export const PREFIX_BYTES = 4;

/** Cuts a byte stream into length-prefixed frames. Only a frame that spans chunks is copied. */
export class FrameSplitter {
  frameBytesMax: number;
  readonly #reader = new Reader();
  /** Unread input is `#chunk` from `#offset` on, then `#later`. */
  #chunk: Buffer = Buffer.alloc(0);
  #offset = 0;
  #later: Buffer[] = [];
  #unreadBytes = 0;

  constructor(frameBytesMax: number) {
    this.frameBytesMax = frameBytesMax;
  }

  get unreadBytes(): number {
    return this.#unreadBytes;
  }

  /** The chunk must never change afterwards: frames are views into it. */
  push(chunk: Buffer): void {
    if (this.#unreadBytes === 0) {
      this.#chunk = chunk;
      this.#offset = 0;
    } else {
      this.#later.push(chunk);
    }
    this.#unreadBytes += chunk.length;
  }

  /** The next frame's length prefix, once it has arrived. */
  peekLength(): number | undefined {
    return this.#gather(PREFIX_BYTES) ? intAt(this.#chunk, this.#offset) : undefined;
  }

  /** The next whole frame's body, in a reader that the following call reuses. Throws on an impossible length. */
  next(): Reader | undefined {
    const length = this.peekLength();
    if (length === undefined) return undefined;
    if (length < 0 || length > this.frameBytesMax) {
      throw new MarshallingError(`A frame claims ${length} bytes, but the limit is ${this.frameBytesMax}.`);
    }
    if (!this.#gather(PREFIX_BYTES + length)) return undefined;
    const start = this.#offset + PREFIX_BYTES;
    this.#offset = start + length;
    this.#unreadBytes -= PREFIX_BYTES + length;
    return this.#reader.reset(this.#chunk, start, this.#offset);
  }

  /** Makes the next `length` bytes contiguous, if they have arrived. */
  #gather(length: number): boolean {
    if (this.#chunk.length - this.#offset >= length) return true;
    if (this.#unreadBytes < length) return false;
    const parts = this.#offset < this.#chunk.length ? [this.#chunk.subarray(this.#offset)] : [];
    let missing = length - (this.#chunk.length - this.#offset);
    let used = 0;
    for (; missing > 0; used++) {
      const part = this.#later[used] as Buffer;
      parts.push(part);
      missing -= part.length;
    }
    this.#later.splice(0, used);
    const last = parts.at(-1) as Buffer;
    if (parts.length > 1 && missing < 0) this.#later.unshift(last.subarray(missing));
    this.#chunk = parts.length > 1 ? Buffer.concat(parts, length) : last;
    this.#offset = 0;
    return true;
  }
}
