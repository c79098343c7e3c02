import { checkOptions, checkPath, Waiters, type WaitOptions } from "@pocketzoo/client";
import { ignore, onAbort } from "@pocketzoo/utilities";
import { BackgroundRecipe, type FailureEvents } from "../background/background-recipe.ts";
import type { Coordinator } from "../common/coordinator.ts";
import { pace } from "../common/pacing.ts";
import { checkLockOptions, type LockOptions } from "../locks/acquire.ts";
import type { Grant } from "../wait-queue/grant.ts";
import type { QueueNode } from "../wait-queue/queue-node.ts";
import { awaitTerm, repeatOnceJoined } from "./term.ts";

export interface CandidateEvents extends FailureEvents {
  /** A term has begun. The first may begin before a listener is added, whereas `elected()` cannot miss it. */
  elected: [term: Grant];
  /** The term has ended and the candidate is standing again. */
  deposed: [term: Grant];
}

/** Stands for election until closed: after a resignation or a lost session it joins the back of the queue again. */
export class Candidate extends BackgroundRecipe<CandidateEvents> {
  readonly #changes = new Waiters();
  #term: Grant | undefined;
  /** The latest queue node, whether it leads or waits. */
  #node: QueueNode | undefined;

  static async open(zk: Coordinator, path: string, options?: LockOptions): Promise<Candidate> {
    const { signal, ...termOptions } = checkLockOptions(options);
    checkPath(path);
    const candidate = new Candidate(zk);
    const serve = (joined: () => void) => candidate.#serve(path, termOptions, joined);
    const enter = () => repeatOnceJoined(serve, (step) => void candidate.repeat(step));
    return candidate.startUp(signal, enter);
  }

  /** The current term, while this candidate leads. */
  get term(): Grant | undefined {
    return this.#term?.held ? this.#term : undefined;
  }

  /** Resolves with the current term, or the next. */
  async elected(options?: WaitOptions): Promise<Grant> {
    const { signal } = checkOptions(options);
    await pace(this.zk);
    for (;;) {
      this.stopping.throwIfAborted();
      const { term } = this;
      if (term) return term;
      await this.#changes.wait(signal);
    }
  }

  /** Ends the current term, if there is one, and lets the others go first. To leave for good, `close()`. */
  async resign(): Promise<void> {
    await this.#term?.release();
  }

  protected override async cleanUp(): Promise<void> {
    this.#changes.wake();
    await Promise.all([this.resign(), this.#node?.release()]);
  }

  async #serve(path: string, options: LockOptions, joined: () => void): Promise<void> {
    const track = (node: QueueNode): void => {
      this.#node = node;
    };
    const term = await awaitTerm(this.zk, path, { ...options, signal: this.stopping }, { track, joined });
    this.#term = term;
    if (this.stopping.aborted) term.release().catch(ignore);
    if (!term.held) return;
    this.#changes.wake();
    this.emitSafely("elected", term);
    await new Promise<void>((resolve) => onAbort(term.signal, resolve));
    this.emitSafely("deposed", term);
  }
}

/** Enters the election at `path`, and resolves once the candidate is in the queue. Observers see its `data`. */
export function campaign(zk: Coordinator, path: string, options?: LockOptions): Promise<Candidate> {
  return Candidate.open(zk, path, options);
}
