import type { PathBytes } from "./path-bytes.ts";
import type { PathTable } from "./path-table.ts";

/** No slot. */
export const NONE = -1;

/** A bucket is two ints: a path's hash, which is never `EMPTY`, and its slot. */
const BUCKET_INTS = 2;
const EMPTY = 0;
const LOAD_MAX = 0.7;
const LOAD_MIN = 0.125;
const BUCKETS_MIN = 256;

/**
 * Finds the slot of a path: a hash table with linear probing.
 *
 * A `Map` follows a pointer to every key that it passes or moves, which at a million paths costs most of a create and
 * of a restart. This table holds the hashes inline. Neither the seed nor the table's order affects behaviour.
 */
export class PathIndex {
  #count = 0;
  readonly #paths: PathTable;
  readonly #seed: number;
  /** Invariant: no empty bucket lies between an entry and the bucket that its hash names. */
  #buckets = new Int32Array(BUCKETS_MIN * BUCKET_INTS);

  constructor(paths: PathTable, seed: number) {
    this.#paths = paths;
    this.#seed = seed | 0;
  }

  find(path: PathBytes): number {
    const at = this.#probe(path, this.#hash(path));
    return this.#buckets[at] === EMPTY ? NONE : (this.#buckets[at + 1] as number);
  }

  /** False if the path is there already. Otherwise the caller must then put it in the path table. */
  add(path: PathBytes, slot: number): boolean {
    if (this.#count * BUCKET_INTS >= this.#buckets.length * LOAD_MAX) this.#rehash(2 * this.#buckets.length);
    const hash = this.#hash(path);
    const at = this.#probe(path, hash);
    if (this.#buckets[at] !== EMPTY) return false;
    this.#buckets[at] = hash;
    this.#buckets[at + 1] = slot;
    this.#count++;
    return true;
  }

  /** Call it, like `remove`, before the path table changes. */
  move(path: PathBytes, slot: number): void {
    this.#buckets[this.#probe(path, this.#hash(path)) + 1] = slot;
  }

  remove(path: PathBytes): void {
    const buckets = this.#buckets;
    const mask = buckets.length - BUCKET_INTS;
    let gap = this.#probe(path, this.#hash(path));
    for (let at = (gap + BUCKET_INTS) & mask; buckets[at] !== EMPTY; at = (at + BUCKET_INTS) & mask) {
      const hash = buckets[at] as number;
      // An entry moves into the gap unless that would put it before its own bucket.
      if (((at - (hash & mask)) & mask) < ((at - gap) & mask)) continue;
      buckets[gap] = hash;
      buckets[gap + 1] = buckets[at + 1] as number;
      gap = at;
    }
    buckets[gap] = EMPTY;
    this.#count--;
    const bucketCount = buckets.length / BUCKET_INTS;
    if (bucketCount > BUCKETS_MIN && this.#count < bucketCount * LOAD_MIN) this.#rehash(buckets.length / 2);
  }

  /** Two bytes a step. With four, paths could be made that collide under every seed. */
  #hash({ source, start, length }: PathBytes): number {
    let hash = this.#seed;
    for (let at = start, last = start + length - 1; at <= last; at += 2) {
      const pair = (source[at] as number) | (at < last ? (source[at + 1] as number) << 8 : 0);
      hash = Math.imul(hash ^ pair, 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    // The lowest bit picks no bucket.
    return hash | 1;
  }

  /** The path's bucket, or the empty one where it belongs. */
  #probe(path: PathBytes, hash: number): number {
    const buckets = this.#buckets;
    const mask = buckets.length - BUCKET_INTS;
    let at = hash & mask;
    while (buckets[at] !== EMPTY && (buckets[at] !== hash || !this.#paths.is(buckets[at + 1] as number, path))) {
      at = (at + BUCKET_INTS) & mask;
    }
    return at;
  }

  #rehash(intCount: number): void {
    const former = this.#buckets;
    const buckets = new Int32Array(intCount);
    const mask = buckets.length - BUCKET_INTS;
    for (let from = 0; from < former.length; from += BUCKET_INTS) {
      const hash = former[from] as number;
      if (hash === EMPTY) continue;
      let at = hash & mask;
      while (buckets[at] !== EMPTY) at = (at + BUCKET_INTS) & mask;
      buckets[at] = hash;
      buckets[at + 1] = former[from + 1] as number;
    }
    this.#buckets = buckets;
  }
}
