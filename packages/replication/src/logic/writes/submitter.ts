import { Reader, Writer } from "@pocketzoo/protocol";
import { Queue, randomId } from "@pocketzoo/utilities";
import { invariant } from "@pocketzoo/zab";
import type { Environment } from "../environment.ts";
import type { Run, Submission } from "../links/messages.ts";
import type { Counters } from "../reporting/counters.ts";
import type { Turns } from "../turns.ts";

const SUBMISSION_BYTES_MAX = 256 * 1024;
/** With this much unanswered, callers must hold back. That also bounds what waits at the leader. */
const BACKLOG_BYTES_MAX = 8 * 1024 * 1024;
/** About what a request costs in memory beside its bytes. */
const REQUEST_OVERHEAD_BYTES = 64;

/** What the leader must know of a request beside its bytes, such as who makes it. */
export type Context = readonly unknown[];

interface Sealed<Waiter> {
  readonly sequence: number;
  readonly runs: readonly Run[];
  readonly requests: Buffer;
  readonly waiters: readonly Waiter[];
  readonly sealedAtMs: number;
}

/**
 * Takes this replica's requests to the leader, exactly once and in order.
 *
 * Invariant: a submission stays here until its outcomes are applied. A replica serves a new leader only after applying
 * that leader's whole starting history, so whatever is still here then did not survive, or is known to this very leader,
 * which drops sequence numbers that it has seen.
 */
export class Submitter<Waiter> {
  readonly #environment: Pick<Environment, "monotonicMs" | "randomBytes">;
  readonly #turns: Turns;
  readonly #counters: Counters;
  readonly #requestsMax: number;
  #submitterId: number;
  #sequence = 0;
  #unanswered = new Queue<Sealed<Waiter>>();
  #unsent: Sealed<Waiter>[] = [];
  #backlogBytes = 0;
  readonly #requests = new Writer();
  /** The requests that come after `#requests`. */
  readonly #uncopied = new Reader();
  #runs: { readonly context: Context; count: number }[] = [];
  #waiters: Waiter[] = [];

  constructor(environment: Environment, turns: Turns, counters: Counters, requestsMax: number) {
    this.#environment = environment;
    this.#turns = turns;
    this.#counters = counters;
    this.#requestsMax = requestsMax;
    this.#submitterId = randomId(environment);
  }

  /** Names this replica's submissions until it restarts or installs a snapshot. */
  get submitterId(): number {
    return this.#submitterId;
  }

  get isEmpty(): boolean {
    return this.#unanswered.length + this.#waiters.length === 0;
  }

  get isFull(): boolean {
    return this.#backlogBytes > BACKLOG_BYTES_MAX;
  }

  /** The request is `source` from `start` to `end`. Those in a row are copied as one, and share one `context` object. */
  submit(context: Context, waiter: Waiter, source: Buffer, start = 0, end: number = source.length): void {
    const run = this.#runs.at(-1);
    if (run?.context === context) run.count++;
    else this.#runs.push({ context, count: 1 });
    const uncopied = this.#uncopied;
    if (source !== uncopied.source || start !== uncopied.end) this.#copy().reset(source, start, start);
    uncopied.end = end;
    const bytes = this.#requests.length + uncopied.remaining;
    if (this.#waiters.push(waiter) >= this.#requestsMax || bytes >= SUBMISSION_BYTES_MAX) this.#seal();
    this.#turns.request();
  }

  /** What the leader of `epoch` has not been sent yet. */
  takeUnsent(epoch: number): Submission[] {
    this.#seal();
    const submitterId = this.#submitterId;
    return this.#unsent
      .splice(0)
      .map(({ sequence, runs, requests }) => ({ type: "submit", epoch, submitterId, sequence, runs, requests }));
  }

  /** For a new leader, or a new link to the same one. */
  resubmit(): void {
    this.#counters.resubmissions += this.#unanswered.length - this.#unsent.length;
    this.#unsent = this.#unanswered.toArray();
  }

  /** The oldest submission has committed. It stays until `apply` has taken all its waiters, in case that throws. */
  settle(sequence: number, count: number, apply: (waiter: Waiter) => void): void {
    const sealed = this.#unanswered.peek();
    invariant(sealed?.sequence === sequence && sealed.waiters.length === count, "submissions commit once and in order");
    for (const waiter of sealed.waiters) apply(waiter);
    this.#unanswered.shift();
    this.#backlogBytes -= costOf(sealed);
    this.#counters.writeLatency.observe(this.#environment.monotonicMs() - sealed.sealedAtMs, count);
  }

  /** A snapshot hides which requests survived, so all are given up. Returns their waiters. */
  abandon(): Waiter[] {
    this.#seal();
    const waiters = this.#unanswered.toArray().flatMap((sealed) => sealed.waiters);
    this.#submitterId = randomId(this.#environment);
    this.#sequence = 0;
    this.#unanswered = new Queue();
    this.#unsent = [];
    this.#backlogBytes = 0;
    return waiters;
  }

  #copy(): Reader {
    const uncopied = this.#uncopied;
    if (uncopied.remaining > 0) this.#requests.raw(uncopied.source, uncopied.skip(uncopied.remaining), uncopied.end);
    return uncopied;
  }

  #seal(): void {
    if (this.#waiters.length === 0) return;
    this.#copy();
    const sealed: Sealed<Waiter> = {
      sequence: ++this.#sequence,
      runs: this.#runs.map(({ context, count }) => [...context, count]),
      requests: this.#requests.take(),
      waiters: this.#waiters,
      sealedAtMs: this.#environment.monotonicMs(),
    };
    this.#runs = [];
    this.#waiters = [];
    this.#backlogBytes += costOf(sealed);
    this.#unanswered.push(sealed);
    this.#unsent.push(sealed);
  }
}

function costOf({ requests, waiters }: Sealed<unknown>): number {
  return requests.length + waiters.length * REQUEST_OVERHEAD_BYTES;
}
