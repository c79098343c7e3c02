/** A small seeded generator (splitmix32). The same seed gives the same run. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x85ebca6b) ^ 0x5bd1e995;
  }

  /** In [0, 1). */
  next() {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  }

  /** Both ends included. */
  int(min: number, max: number) {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  /** Each order of magnitude is equally likely. */
  scale(min: number, max: number) {
    return min * (max / min) ** this.next();
  }

  chance(probability: number) {
    return this.next() < probability;
  }

  pick<Item>(items: readonly Item[]) {
    return items[this.int(0, items.length - 1)];
  }

  shuffled<Item>(items: readonly Item[]) {
    return items
      .map((item) => ({ item, key: this.next() }))
      .sort((a, b) => a.key - b.key)
      .map(({ item }) => item);
  }

  bytes(length: number) {
    return Buffer.from(Array.from({ length }, () => this.int(0, 255)));
  }
}
