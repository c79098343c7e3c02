import { EventEmitter } from "node:events";
import { ClientClosedError, ignore, onAbort, sleep, type WatchEvent, type WatchStream } from "@pocketzoo/client";
import { RecipeClosedError } from "../errors.ts";
import { type Coordinator, checkCoordinator } from "./coordinator.ts";
import { bounded, retry } from "./retry.ts";

const FAILURE_PAUSE_MS = 1_000;

export interface FailureEvents {
  /** Background work failed for a reason other than a lost connection or session. It is tried again shortly. */
  failure: [error: unknown];
}

type EventMap<Events> = Record<keyof Events, unknown[]>;

/** A recipe that works in the background until it, or its client, is closed. */
export abstract class Running<Events extends EventMap<Events> & FailureEvents>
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
    this.#closing ??= bounded(this.zk, this.cleanUp());
    return this.#closing;
  }

  /** Runs the steps that the caller waits for. If they fail or the signal aborts, the recipe closes. */
  protected async startUp(signal: AbortSignal | undefined, steps: () => Promise<unknown>): Promise<this> {
    const withdraw = onAbort(signal, () => this.stop(signal?.reason).catch(ignore));
    try {
      await steps();
      this.stopping.throwIfAborted();
      return this;
    } catch (error) {
      this.stop(error).catch(ignore);
      throw this.stopping.reason;
    } finally {
      withdraw();
    }
  }

  /** Repeats `step` until the signal aborts. Never rejects. */
  protected async repeat(step: () => Promise<unknown>, signal: AbortSignal = this.stopping): Promise<void> {
    while (!signal.aborted) {
      try {
        await step();
      } catch (error) {
        if (error instanceof ClientClosedError) this.stop(error).catch(ignore);
        if (signal.aborted) return;
        (this as Running<FailureEvents>).announce("failure", error);
        await sleep(this.zk.runtime, FAILURE_PAUSE_MS, signal).catch(ignore);
      }
    }
  }

  /** A listener's exception surfaces as an uncaught one, as from any emitter, without derailing the recipe. */
  protected announce<Name extends keyof Events & string>(name: Name, ...details: Events[Name]): void {
    try {
      if (!this.stopping.aborted) (this as EventEmitter).emit(name, ...details);
    } catch (error) {
      queueMicrotask(() => {
        throw error;
      });
    }
  }
}

interface FollowOptions {
  readonly recursive?: boolean;
  /** The least time between two refreshes. Changes made meanwhile are taken together. */
  readonly coolDownMs?: number;
}

/** A recipe that keeps up with part of the tree. Calls to `reload` and `apply` never overlap. */
export abstract class Follower<Events extends EventMap<Events> & FailureEvents> extends Running<Events> {
  #stream: WatchStream | undefined;
  #stale = true;

  /** Reads everything afresh: at the start, and whenever events may have been missed. */
  protected abstract reload(): Promise<void>;

  /** Takes in the creations, changes and deletions since the last call, in order. */
  protected apply(_events: readonly WatchEvent[]): Promise<void> | void {
    return this.reload();
  }

  /** Resolves after the first `reload`, and goes on in the background. */
  protected async follow(path: string, { recursive = false, coolDownMs = 0 }: FollowOptions = {}): Promise<void> {
    await this.#refresh(path, recursive);
    void this.repeat(async () => {
      const refreshed = await this.#refresh(path, recursive);
      if (refreshed && coolDownMs > 0) await sleep(this.zk.runtime, coolDownMs, this.stopping);
    });
  }

  /** Retries a read until it is answered or the recipe closes. */
  protected read<Result>(request: (options: { signal: AbortSignal }) => Promise<Result>): Promise<Result> {
    return retry(this.zk, this.stopping, () => request({ signal: this.stopping }));
  }

  async #refresh(path: string, recursive: boolean): Promise<boolean> {
    this.#stream ??= await this.read(({ signal }) => this.zk.watch(path, { recursive, signal }));
    const first = this.#stale ? undefined : await this.#stream.next();
    if (first?.done) {
      this.#stream = undefined;
      this.#stale = true;
      return false;
    }
    const arrived = first ? [first.value, ...this.#stream.drain()] : this.#stream.drain();
    const events = arrived.filter(({ type }) => type !== "childrenChanged");
    const everything = this.#stale || events.some(({ type }) => type === "resync");
    if (!everything && events.length === 0) return false;
    // Stays set if the step below fails, so that the next attempt starts from scratch.
    this.#stale = true;
    await (everything ? this.reload() : this.apply(events));
    this.#stale = false;
    return true;
  }
}
