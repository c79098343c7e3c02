import type { Environment } from "./environment.ts";

/** Runs one turn after the input that has arrived, however often it is asked for meanwhile. */
export class Turns {
  readonly #environment: Pick<Environment, "defer">;
  readonly #take: () => void;
  readonly #waiting: (() => void)[] = [];
  #isRequested = false;

  constructor(environment: Pick<Environment, "defer">, take: () => void) {
    this.#environment = environment;
    this.#take = take;
  }

  request(): void {
    if (this.#isRequested) return;
    this.#isRequested = true;
    this.#environment.defer(this.#run);
  }

  /** Resolves once a turn has acted on the input so far, and before any more arrives. */
  async settled(): Promise<void> {
    if (this.#isRequested) await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }

  readonly #run = (): void => {
    this.#isRequested = false;
    this.#take();
    if (this.#waiting.length > 0) for (const resolve of this.#waiting.splice(0)) resolve();
  };
}
