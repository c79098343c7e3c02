import {
  checkPath,
  InvalidOptionError,
  ignore,
  LightSignal,
  type Operation,
  type OperationResult,
  onAbort,
  type WaitOptions,
} from "@pocketzoo/client";
import type { Coordinator } from "../shared/coordinator.ts";
import { commitWhileHeld, type Holding, TicketGrant } from "../shared/grant.ts";
import type { Ticket } from "../shared/ticket.ts";
import { acquire, checkLockOptions, type LockOptions, MUTEX } from "./roles.ts";
import { refuseReentry, runHolding, type Task } from "./scope.ts";

/** Several mutexes, held and lost together. */
export interface JointGrant extends Holding {
  /** Each lock's fencing token, by its path. No single number rises for all of them. */
  readonly tokens: ReadonlyMap<string, bigint>;
}

class TicketsGrant implements JointGrant {
  readonly tokens: ReadonlyMap<string, bigint>;
  readonly #ended = new LightSignal();
  readonly #tickets: [Ticket, ...Ticket[]];
  readonly #grants: TicketGrant[];

  constructor(paths: readonly string[], tickets: [Ticket, ...Ticket[]]) {
    this.#tickets = tickets;
    this.#grants = tickets.map((ticket) => new TicketGrant(ticket));
    this.tokens = new Map(tickets.map(({ token }, at) => [paths[at] as string, token]));
    const ended = this.#ended;
    for (const { signal } of tickets) onAbort(signal, () => ended.abort(signal.reason));
    onAbort(ended, () => {
      for (const ticket of tickets) ticket.discard(ended.reason);
    });
  }

  get signal(): AbortSignal {
    return this.#ended.native;
  }

  get held(): boolean {
    return this.#grants.every((grant) => grant.held);
  }

  commit(operations: readonly Operation[], options?: WaitOptions): Promise<OperationResult[]> {
    return commitWhileHeld(this.#tickets, operations, options);
  }

  release(): Promise<void> {
    return Promise.all(this.#grants.map((grant) => grant.release())).then(ignore);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }
}

/** Takes several mutexes. Every caller takes them in the order of their paths, so no two calls can deadlock. */
export async function lockAll(zk: Coordinator, paths: readonly string[], options?: LockOptions): Promise<JointGrant> {
  const checked = checkLockOptions(options);
  if (!Array.isArray(paths) || paths.length === 0)
    throw new InvalidOptionError("Give a list of at least one lock's path.");
  const ordered = [...new Set(paths)].sort();
  for (const path of ordered) refuseReentry(zk, checkPath(path));
  const tickets: Ticket[] = [];
  const giveBack = (reason: unknown): void => {
    for (const ticket of tickets.splice(0)) ticket.discard(reason);
  };
  try {
    while (tickets.length < ordered.length) {
      tickets.push(await acquire(zk, ordered[tickets.length] as string, MUTEX, checked));
      // Holding a later lock while waiting for an earlier one could deadlock, so a loss starts everything over.
      const lost = tickets.find(({ signal }) => signal.aborted);
      if (lost) giveBack(lost.signal.reason);
    }
  } catch (error) {
    giveBack(error);
    throw error;
  }
  return new TicketsGrant(ordered, tickets as [Ticket, ...Ticket[]]);
}

export async function withLocks<Result>(
  zk: Coordinator,
  paths: readonly string[],
  task: Task<JointGrant, Result>,
  options?: LockOptions,
): Promise<Result> {
  return runHolding(zk, paths, await lockAll(zk, paths, options), task);
}
