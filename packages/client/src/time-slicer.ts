import { Queue, setImmediate } from "@pocketzoo/utilities";

/** How long steps may run before the event loop gets to its timers and I/O. */
const SLICE_MS = 5;

/** Does a small, bounded piece of a job, and returns whether more is left. It must not throw. */
export type Step = () => boolean;

/** Runs jobs on one thread a step at a time and in rotation, and lets the event loop turn after each slice of time. */
export class TimeSlicer {
  readonly #monotonicMs: () => number;
  /** Each job is here at most once. */
  readonly #steps = new Queue<Step>();
  /** Counted from the last yield even across idle time, which at worst causes one needless yield. */
  #sliceEndsAtMs = Number.NEGATIVE_INFINITY;
  #isRunning = false;

  constructor(monotonicMs: () => number) {
    this.#monotonicMs = monotonicMs;
  }

  run(step: Step): void {
    this.#steps.push(step);
    if (this.#isRunning) return;
    this.#isRunning = true;
    void this.#drain();
  }

  async #drain(): Promise<void> {
    for (let step = this.#steps.shift(); step; step = this.#steps.shift()) {
      if (this.#monotonicMs() >= this.#sliceEndsAtMs) {
        await new Promise((resolve) => setImmediate(resolve));
        this.#sliceEndsAtMs = this.#monotonicMs() + SLICE_MS;
      }
      if (step()) this.#steps.push(step);
      // Runs the continuations of the promises that the step settled, so that their time counts towards the slice.
      await undefined;
    }
    this.#isRunning = false;
  }
}
