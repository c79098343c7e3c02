import { Queue } from "@pocketzoo/utilities";
import type { State } from "../store/state.ts";

/**
 * A full tree is emptied through claims and locks, which are new nodes. So a small request whose growth is all in
 * ephemerals and containers may pass the bound, by up to this share of it.
 */
const RESERVE_SHARE = 1 / 8;
const RESERVE_REQUEST_BYTES_MAX = 4096;

interface PlannedBatch {
  /** The zxid of its last outcome. */
  readonly epoch: number;
  readonly counter: number;
  readonly growth: number;
}

/** Tracks what `Tree.bytes` will be once everything planned is applied, and compares that with the bound. */
export class ByteBudget {
  bytesMax: number = Number.POSITIVE_INFINITY;
  refusedCount = 0;
  /** What the open batch adds. It is negative if the batch frees more than it takes. */
  growth = 0;
  /** What the open request adds in ephemerals and containers. */
  transientGrowth = 0;
  readonly #state: State;
  readonly #unapplied = new Queue<PlannedBatch>();
  /** Invariant: the sum over `#unapplied`. */
  #unappliedGrowth = 0;
  #bytesBeforeBatch = 0;
  /** The reserve lies above this: the bound or, if that fell below the tree, the least that the tree has been since. */
  #reserveBase: number | undefined;

  constructor(state: State) {
    this.#state = state;
  }

  /** Starts from the tree's own total each time, since membership entries and quota stats change it unplanned. */
  beginBatch(): void {
    for (let batch = this.#unapplied.peek(); batch; batch = this.#unapplied.peek()) {
      if (!this.#state.hasApplied(batch.epoch, batch.counter)) break;
      this.#unappliedGrowth -= batch.growth;
      this.#unapplied.shift();
    }
    this.#bytesBeforeBatch = this.#state.bytes + this.#unappliedGrowth;
  }

  beginRequest(): void {
    this.transientGrowth = 0;
    // What took the reserve under earlier leaders is left out, or each new one would allow another share.
    this.#reserveBase ??= this.room < 0 ? this.#bytes - this.#state.store.measureTransient() : this.bytesMax;
    this.#reserveBase = Math.max(this.bytesMax, Math.min(this.#reserveBase, this.#bytes));
  }

  finishBatch(epoch: number, lastCounter: number): void {
    if (this.growth === 0) return;
    this.#unapplied.push({ epoch, counter: lastCounter, growth: this.growth });
    this.#unappliedGrowth += this.growth;
    this.growth = 0;
  }

  /** How much more the tree may grow. It is negative while the tree is over the bound. */
  get room(): number {
    return this.bytesMax - this.#bytes;
  }

  /** Adds a whole request's growth, or counts a refusal and returns false. */
  admit(growth: number, carriesData: boolean): boolean {
    const mayUseReserve = growth <= Math.min(this.transientGrowth, RESERVE_REQUEST_BYTES_MAX);
    const reserveEnd = (this.#reserveBase ?? this.bytesMax) + RESERVE_SHARE * this.bytesMax;
    const room = mayUseReserve ? reserveEnd - this.#bytes : this.room;
    const isRefused = growth > 0 ? growth > room : growth === 0 && carriesData && this.bytesMax === 0;
    if (isRefused) this.refusedCount++;
    else this.growth += growth;
    return !isRefused;
  }

  get #bytes(): number {
    return this.#bytesBeforeBatch + this.growth;
  }
}
