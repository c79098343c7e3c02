const WIDTH_MAX = 2048;
/** With doubling at each loss, the first settles where about one commit in fourteen is lost. */
const SHRINK_FACTOR = { amongRivals: 0.95, alone: 0.5 };

/**
 * Among how many of the first items a consumer picks. Were it always one, all would race for the same item, and a commit
 * would serve one consumer however many there are.
 *
 * It grows only while others claim at the same time, so consumers that take in turn get the items in order.
 */
export class Spread {
  #width = 1;
  #lossCount = 0;

  /** Losses in a row. */
  get lossCount(): number {
    return this.#lossCount;
  }

  get width(): number {
    return Math.floor(this.#width);
  }

  /** `count` items were lost together. */
  lost(count: number): void {
    // One loss may only mean that the consumer's view was behind.
    if (++this.#lossCount > 1 || this.#width > 1) this.#width = Math.min(WIDTH_MAX, 2 * Math.max(this.#width, count));
  }

  won(hadRivals: boolean): void {
    this.#lossCount = 0;
    this.#width = Math.max(1, SHRINK_FACTOR[hadRivals ? "amongRivals" : "alone"] * this.#width);
  }

  reset(): void {
    this.#lossCount = 0;
    this.#width = 1;
  }
}
