import { integer, onAbort, type Rules } from "@pocketzoo/utilities";
import type { Coordinator } from "../common/coordinator.ts";
import { RecipeClosedError, TaskTimeoutError } from "../errors.ts";
import { BackgroundRecipe, type EventMap, type FailureEvents } from "./background-recipe.ts";

export interface DrainOptions {
  /** How long `close()` waits for running tasks. It then emits `failure`, and ends their grants. Default 20,000. */
  readonly closeTimeoutMs?: number | undefined;
}

export const DRAIN_RULES: Rules<DrainOptions> = { closeTimeoutMs: integer(0) };

/** A recipe that runs the application's tasks, and lets them finish when it is closed. */
export abstract class DrainingRecipe<Events extends EventMap<Events> & FailureEvents> extends BackgroundRecipe<Events> {
  readonly path: string;
  readonly #drain = new AbortController();
  /** Aborts when no further task may start. */
  protected readonly draining: AbortSignal = this.#drain.signal;
  readonly #closeTimeoutMs: number;
  readonly #work = new Set<Promise<void>>();
  #drained: Promise<void> | undefined;

  constructor(zk: Coordinator, path: string, { closeTimeoutMs = 20_000 }: DrainOptions) {
    super(zk);
    this.path = path;
    this.#closeTimeoutMs = closeTimeoutMs;
    onAbort(this.stopping, () => this.#drain.abort(this.stopping.reason));
  }

  /** Whether a task of the application's has yet to return. */
  protected abstract get isRunningTask(): boolean;

  /** Waits for running tasks. After `closeTimeoutMs` it emits `failure` and ends their grants. Repeatable. */
  override close(): Promise<void> {
    this.#drained ??= Promise.resolve().then(() => this.#awaitWork());
    this.#drain.abort(new RecipeClosedError(`The recipe at ${JSON.stringify(this.path)} is closed. Open a new one.`));
    return this.#drained.then(() => super.close());
  }

  /** Has `close()` wait for `work`, which must not reject. */
  protected track(work: Promise<void>): void {
    this.#work.add(work);
    void work.then(() => this.#work.delete(work));
  }

  #awaitWork(): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.zk.runtime.setTimer(this.#closeTimeoutMs, () => {
        const message =
          `A task of ${JSON.stringify(this.path)} was still running ${this.#closeTimeoutMs} ms after close(), ` +
          "so its grant is ended. Make the task return sooner, or raise closeTimeoutMs.";
        const self = this as DrainingRecipe<FailureEvents>;
        if (this.isRunningTask) self.emitSafely("failure", new TaskTimeoutError(message));
        resolve();
      });
      void Promise.all(this.#work).then(cancel).then(resolve);
    });
  }
}
