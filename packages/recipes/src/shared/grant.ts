import {
  Alarm,
  NoNodeError,
  type Operation,
  type OperationResult,
  onAbort,
  type RequestError,
  type WaitOptions,
} from "@pocketzoo/client";
import type { Ticket } from "./ticket.ts";

/** Something held on the session's lease. */
export interface Holding extends AsyncDisposable {
  /**
   * True only while the session cannot have expired. Reads only clocks, so it is right straight after a freeze, and
   * once false it stays false. A pause after the check can outdate it, as can an operator who deletes the node or
   * ends the session: only a token or `commit` is proof against those.
   */
  readonly held: boolean;
  /** Aborts with `LockLostError` or `LockReleasedError` when `held` turns false, as soon as the event loop runs. */
  readonly signal: AbortSignal;
  /** A multi that commits only if this is still held, and otherwise rejects with the signal's reason. */
  commit(operations: readonly Operation[], options?: WaitOptions): Promise<OperationResult[]>;
  /** Ends `held` at once, and resolves when the ensemble knows or after a session timeout. Repeatable. */
  release(): Promise<void>;
}

export interface Grant extends Holding {
  /** Greater than that of every earlier holder that this one excludes. Give it to whatever must fence them off. */
  readonly token: bigint;
  /** The holder's ephemeral node. */
  readonly path: string;
}

/** Resolves once the ticket, whose turn it is, can be granted. */
export async function leased(ticket: Ticket): Promise<Ticket> {
  await ticket.session.leased(ticket);
  await ticket.confirm();
  return ticket;
}

function isHeld(ticket: Ticket): boolean {
  if (!ticket.signal.aborted && ticket.session.leaseLeftMs() <= 0) ticket.lose("its session's lease ran out");
  return !ticket.signal.aborted;
}

/** Puts a check of each ticket's node before the operations. */
export async function commitWhileHeld(
  tickets: readonly [Ticket, ...Ticket[]],
  operations: readonly Operation[],
  options: WaitOptions | undefined,
): Promise<OperationResult[]> {
  for (const ticket of tickets) if (!isHeld(ticket)) throw ticket.signal.reason;
  const checks = tickets.map(({ path }): Operation => ({ type: "check", path }));
  try {
    return (await tickets[0].zk.multi([...checks, ...operations], options)).slice(checks.length);
  } catch (error) {
    const index = (error as RequestError | undefined)?.operationIndex;
    if (index === undefined) throw error;
    const checked = tickets[index];
    if (checked === undefined) throw Object.assign(error as RequestError, { operationIndex: index - checks.length });
    if (!(error instanceof NoNodeError)) throw error;
    checked.lose("its node was deleted");
    throw checked.signal.reason;
  }
}

export class TicketGrant implements Grant {
  readonly token: bigint;
  readonly path: string;
  readonly #ticket: Ticket;

  constructor(ticket: Ticket) {
    this.#ticket = ticket;
    this.token = ticket.token;
    this.path = ticket.path;
    const alarm = new Alarm(ticket.zk.runtime);
    const watchLease = (): void => {
      if (isHeld(ticket)) alarm.set(Math.max(1, Math.ceil(ticket.session.leaseLeftMs())), watchLease);
    };
    watchLease();
    onAbort(ticket.signal, () => alarm.clear());
  }

  get signal(): AbortSignal {
    return this.#ticket.signal.native;
  }

  get held(): boolean {
    return isHeld(this.#ticket);
  }

  commit(operations: readonly Operation[], options?: WaitOptions): Promise<OperationResult[]> {
    return commitWhileHeld([this.#ticket], operations, options);
  }

  release(): Promise<void> {
    return this.#ticket.release();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }
}
