import { EventEmitter } from "node:events";
import { ClientClosedError, sleep } from "@pocketzoo/client";
import { emitSafely, ignore, onAbort } from "@pocketzoo/utilities";
import { type Coordinator, checkCoordinator } from "../common/coordinator.ts";
import { awaitCleanUp } from "../common/retry.ts";
import { RecipeClosedError } from "../errors.ts";

const FAILURE_PAUSE_MS = 1_000;

export interface FailureEvents {
  /** Background work failed for a reason other than a lost connection or session. It is tried again shortly. */
  failure: [error: unknown];
}

export type EventMap<Events> = Record<keyof Events, unknown[]>;

/** A recipe that works in the background until it, or its client, is closed. */
export abstract class BackgroundRecipe<Events extends EventMap<Events> & FailureEvents>
  extends EventEmitter<Events>
  implements AsyncDisposable
{
  protected readonly zk: Coordinator;
  readonly #stopped = new AbortController();
  protected readonly stopping: AbortSignal = this.#stopped.signal;
  #closing: Promise<void> | undefined;

  constructor(zk: Coordinator) {
    super();
    this.zk = checkCoordinator(zk);
  }

  /** Resolves when the recipe's nodes are gone, or after a session timeout. Repeatable. */
  close(): Promise<void> {
    return this.stop(new RecipeClosedError("This recipe has been closed. Open a new one."));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Runs once, after `stopping` has aborted. */
  protected async cleanUp(): Promise<void> {}

  protected stop(reason: unknown): Promise<void> {
    this.#stopped.abort(reason);
    this.#closing ??= awaitCleanUp(this.zk, this.cleanUp());
    return this.#closing;
  }

  /** Runs the steps that the caller waits for. If they fail or the signal aborts, the recipe closes. */
  protected async startUp(signal: AbortSignal | undefined, steps: () => Promise<unknown>): Promise<this> {
    const unsubscribe = onAbort(signal, () => this.stop(signal?.reason).catch(ignore));
    try {
      await steps();
      this.stopping.throwIfAborted();
      return this;
    } catch (error) {
      this.stop(error).catch(ignore);
      throw this.stopping.reason;
    } finally {
      unsubscribe();
    }
  }

  /** Repeats `step` until the signal aborts. Never rejects. */
  protected async repeat(step: () => Promise<unknown>, signal: AbortSignal = this.stopping): Promise<void> {
    while (!signal.aborted) {
      try {
        await step();
      } catch (error) {
        if (error instanceof ClientClosedError) await this.#stopIfClientClosed(signal);
        if (signal.aborted) return;
        (this as BackgroundRecipe<FailureEvents>).emitSafely("failure", error);
        await sleep(this.zk.runtime, FAILURE_PAUSE_MS, signal).catch(ignore);
      }
    }
  }

  /** Emits unless closed. What a listener throws becomes a process warning. */
  protected emitSafely<Name extends keyof Events & string>(name: Name, ...details: Events[Name]): void {
    if (!this.stopping.aborted) emitSafely(this as EventEmitter, name, ...details);
  }

  /** The error may have come from another client, through the application's callback. */
  async #stopIfClientClosed(signal: AbortSignal): Promise<void> {
    await this.zk.connected({ signal }).catch((error) => {
      if (error instanceof ClientClosedError) this.stop(error).catch(ignore);
    });
  }
}
