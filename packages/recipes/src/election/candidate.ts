import { checkOptions, ignore, onAbort, Waiters, type WaitOptions } from "@pocketzoo/client";
import { acquire, checkLockOptions, LEADER, type LockOptions } from "../locks/roles.ts";
import type { Coordinator } from "../shared/coordinator.ts";
import { type Grant, TicketGrant } from "../shared/grant.ts";
import { type FailureEvents, Running } from "../shared/running.ts";
import type { Ticket } from "../shared/ticket.ts";

export interface CandidateEvents extends FailureEvents {
  elected: [term: Grant];
  /** The term has ended and the candidate is standing again. */
  deposed: [term: Grant];
}

/** Stands for election until closed: after a resignation or a lost session it joins the end of the line again. */
export class Candidate extends Running<CandidateEvents> {
  readonly #changes = new Waiters();
  #term: Grant | undefined;
  /** The latest place in line, whether it leads or waits. */
  #ticket: Ticket | undefined;

  static async open(zk: Coordinator, path: string, options?: LockOptions): Promise<Candidate> {
    const { signal, data } = checkLockOptions(options);
    const candidate = new Candidate(zk);
    const serve = (entered?: () => void) => candidate.#serve(path, data, entered);
    const enter = () =>
      new Promise<void>((resolve, reject) => {
        const firstTerm = [serve(resolve)];
        firstTerm[0]?.catch(reject);
        void candidate.repeat(() => firstTerm.pop() ?? serve());
      });
    return candidate.startUp(signal, enter);
  }

  /** The current term, while this candidate leads. */
  get term(): Grant | undefined {
    return this.#term?.held ? this.#term : undefined;
  }

  /** Resolves with the current term, or the next. */
  async elected(options?: WaitOptions): Promise<Grant> {
    const { signal } = checkOptions(options);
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
    await Promise.all([this.resign(), this.#ticket?.release()]);
  }

  async #serve(path: string, data: LockOptions["data"], entered: (() => void) | undefined): Promise<void> {
    const began = (ticket: Ticket): void => {
      this.#ticket = ticket;
    };
    const term = new TicketGrant(
      await acquire(this.zk, path, LEADER, { data, signal: this.stopping }, { began, entered }),
    );
    this.#term = term;
    if (this.stopping.aborted) term.release().catch(ignore);
    if (!term.held) return;
    this.#changes.wake();
    this.announce("elected", term);
    await new Promise<void>((resolve) => onAbort(term.signal, resolve));
    this.announce("deposed", term);
  }
}

/** Enters the election at `path`, and resolves once the candidate is in line. Observers see its `data`. */
export function campaign(zk: Coordinator, path: string, options?: LockOptions): Promise<Candidate> {
  return Candidate.open(zk, path, options);
}
