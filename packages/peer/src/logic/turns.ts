import type { Environment } from "./environment.ts";

const LINGER_MS = 3;

/** Decides when a peer takes its next turn. */
export class Turns {
  readonly #environment: Environment;
  readonly #take: () => void;
  #isRequested = false;
  #isTimerSet = false;

  constructor(environment: Environment, take: () => void) {
    this.#environment = environment;
    this.#take = take;
  }

  request(): void {
    if (this.#isRequested) return;
    this.#isRequested = true;
    this.#environment.defer(this.#run);
  }

  /**
   * A message or an fsync costs about the same however much it carries, so work that is likely to get company soon may
   * linger. Returns whether work from `sinceMs` still may, and then makes sure of a turn in which to ask again.
   */
  linger(sinceMs: number): boolean {
    const leftMs = sinceMs + LINGER_MS - this.#environment.monotonicMs();
    if (leftMs <= 0) return false;
    if (!this.#isTimerSet) this.#environment.after(Math.ceil(leftMs), this.#wake);
    this.#isTimerSet = true;
    return true;
  }

  readonly #wake = (): void => {
    this.#isTimerSet = false;
    this.request();
  };

  readonly #run = (): void => {
    this.#isRequested = false;
    this.#take();
  };
}
