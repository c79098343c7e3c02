import type { Writer } from "@pocketzoo/protocol";
import type { ByteStore } from "./byte-store.ts";
import { PathBytes } from "./path-bytes.ts";

const SLASH = 0x2f;

/** Each slot's path, as UTF-8 outside the JavaScript heap: a million strings would slow every garbage collection. */
export class PathTable {
  /** A free slot has the empty path. */
  readonly bytes: ByteStore;
  readonly #view = new PathBytes();

  constructor(bytes: ByteStore) {
    this.bytes = bytes;
  }

  /** Valid until the next call, or the next change. */
  get(slot: number): PathBytes {
    return this.#view.at(this.bytes.buffer(slot), this.bytes.start(slot), this.bytes.length(slot));
  }

  set(slot: number, path: PathBytes): void {
    this.bytes.allocate(slot, path.length);
    path.copyTo(this.bytes.buffer(slot), this.bytes.start(slot));
  }

  is(slot: number, path: PathBytes): boolean {
    return path.equals(this.bytes.buffer(slot), this.bytes.start(slot), this.bytes.length(slot));
  }

  /** Compares what follows its first `offset` bytes with `name`, in the order of JavaScript's strings. */
  sortsAfter(slot: number, offset: number, name: string): boolean {
    const { source, start, length } = this.get(slot);
    for (let at = 0; offset + at < length && at < name.length; at++) {
      const unit = name.charCodeAt(at);
      const byte = source[start + offset + at] as number;
      if (unit > 0x7f) return source.toString(undefined, start + offset, start + length) > name;
      if (unit !== byte) return byte > unit;
    }
    return length - offset > name.length;
  }

  areSiblings(slot: number, other: number): boolean {
    const length = this.nameOffset(slot);
    const { source, start } = this.get(slot);
    if (length !== this.nameOffset(other)) return false;
    return this.#view.at(this.bytes.buffer(other), this.bytes.start(other), length).equals(source, start, length);
  }

  /** What follows the last slash in each, as strings of the wire format. */
  writeNames(output: Writer, siblings: readonly number[]): void {
    const offset = siblings.length > 0 ? this.nameOffset(siblings[0] as number) : 0;
    for (const slot of siblings) this.bytes.write(output, slot, offset);
  }

  /** Where its name starts in its path. */
  nameOffset(slot: number): number {
    const buffer = this.bytes.buffer(slot);
    const start = this.bytes.start(slot);
    let offset = this.bytes.length(slot);
    while (offset > 0 && buffer[start + offset - 1] !== SLASH) offset--;
    return offset;
  }
}
