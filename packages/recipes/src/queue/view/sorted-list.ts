import { partitionPoint } from "@pocketzoo/utilities";

const CHUNK_LENGTH_MAX = 512;

/** A sorted set in chunks, so that a change moves few items however many there are. */
export class SortedList<Item> {
  size = 0;
  readonly #compare: (a: Item, b: Item) => number;
  /** Invariant: none is empty. */
  readonly #chunks: Item[][] = [];

  constructor(compare: (a: Item, b: Item) => number) {
    this.#compare = compare;
  }

  /** Quick near the front. */
  at(index: number): Item | undefined {
    let left = index;
    for (const chunk of this.#chunks) {
      if (left < chunk.length) return chunk[left];
      left -= chunk.length;
    }
    return undefined;
  }

  /** How many items at the front pass `test`, up to `countMax`. All that pass must precede all that fail. */
  countLeading(test: (item: Item) => boolean, countMax: number): number {
    let count = 0;
    for (const chunk of this.#chunks) {
      const passed = partitionPoint(chunk, test);
      count += passed;
      if (passed < chunk.length || count >= countMax) break;
    }
    return Math.min(count, countMax);
  }

  has(item: Item): boolean {
    return this.#locate(item).isListed;
  }

  add(item: Item): void {
    const { chunkAt, chunk, at, isListed } = this.#locate(item);
    if (isListed) return;
    if (this.size++ === 0) this.#chunks.push(chunk);
    chunk.splice(at, 0, item);
    if (chunk.length > CHUNK_LENGTH_MAX) this.#chunks.splice(chunkAt + 1, 0, chunk.splice(CHUNK_LENGTH_MAX / 2));
  }

  delete(item: Item): boolean {
    const { chunkAt, chunk, at, isListed } = this.#locate(item);
    if (!isListed) return false;
    this.size--;
    chunk.splice(at, 1);
    if (chunk.length === 0) this.#chunks.splice(chunkAt, 1);
    return true;
  }

  #locate(item: Item): { chunkAt: number; chunk: Item[]; at: number; isListed: boolean } {
    const chunkAt = Math.max(0, partitionPoint(this.#chunks, (each) => this.#compare(each[0] as Item, item) <= 0) - 1);
    const chunk = this.#chunks[chunkAt] ?? [];
    const at = partitionPoint(chunk, (other) => this.#compare(other, item) < 0);
    return { chunkAt, chunk, at, isListed: at < chunk.length && this.#compare(chunk[at] as Item, item) === 0 };
  }
}
