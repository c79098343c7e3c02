import { setMaxListeners } from "node:events";
import { ignore, onAbort } from "@pocketzoo/utilities";
import { elapsedMs, type Instant, type Runtime } from "../runtime.ts";
import type { ConnectResponse } from "../transport/connection.ts";
import type { SessionRenewal } from "../transport/endpoint.ts";
import { sleep, type WaitOptions } from "../waits.ts";

/** Taken off every lease, for a server clock that runs faster than ours. */
const DRIFT_SHARE = 0.05;
/** A lease this long lasts until the heartbeat's next renewal. */
const FRESH_LEASE_SHARE = 1 / 3;
const POLL_SHARE = 0.02;
/** The clocks are rounded and read one after the other, so a smaller difference between them shows no step. */
const CLOCK_STEP_MS_MIN = 20;

/** One session, from its first connection to its end. A client that reopens gets a new object. */
export interface Session {
  readonly id: bigint;
  /** With `id`, lets anyone take the session over. */
  readonly password: Uint8Array;
  /** As the server granted it. */
  readonly timeoutMs: number;
  /** Aborts when the session expires or the client closes, before any request can run under another session. */
  readonly signal: AbortSignal;
  /**
   * For how much longer the ensemble cannot expire this session; zero or less if it may have. Reads only clocks, so it
   * is right straight after a freeze. Over TCP it runs out unless someone has called `keepLeased`.
   *
   * An in-process session is renewed by its peer's worker, and outlasts a blocked event loop for `maxStallMs`. Over TCP
   * the client renews about four times per timeout, and outlasts one for at least a third of the timeout.
   */
  leaseLeftMs(): number;
  /** Why the lease has run out, as a clause for a message. */
  leaseEndReason(): string;
  /** Renews the lease until the returned function is called. Any write made meanwhile brings it up to date. */
  keepLeased(): () => void;
  /** Resolves once the lease is long enough to rely on, which after a write is normally at once. */
  leased(options?: WaitOptions): Promise<void>;
}

export class ClientSession implements Session {
  readonly id: bigint;
  timeoutMs: number;
  readonly #password: Uint8Array;
  readonly #runtime: Runtime;
  readonly #ended = new AbortController();
  readonly signal: AbortSignal = this.#ended.signal;
  /** Invariant: the leader, and any later one, counts the session's timeout from this moment or a later one. */
  #touchedAt: Instant | undefined;
  #renewer: SessionRenewal | undefined;
  #leaseUsers = 0;

  constructor({ id, password, timeoutMs }: ConnectResponse, runtime: Runtime) {
    this.id = id;
    this.timeoutMs = timeoutMs;
    this.#password = password;
    this.#runtime = runtime;
    setMaxListeners(0, this.signal);
    // Keeps the shared listener in place, which every lock would otherwise add and remove.
    onAbort(this.signal, ignore);
  }

  /** A getter, so that logging a session does not show it. */
  get password(): Uint8Array {
    return this.#password;
  }

  get leaseWanted(): boolean {
    return this.#leaseUsers > 0 && !this.signal.aborted;
  }

  leaseLeftMs(): number {
    if (this.signal.aborted) return 0;
    const renewedMs = this.#touchedAt ? this.timeoutMs - elapsedMs(this.#runtime, this.#touchedAt) : 0;
    return Math.max(renewedMs, this.#renewer?.leaseLeftMs() ?? 0) - DRIFT_SHARE * this.timeoutMs;
  }

  leaseEndReason(): string {
    const renewedMs = this.#touchedAt ? this.#touchedAt.monotonicMs + this.timeoutMs - this.#runtime.monotonicMs() : 0;
    const monotonicLeftMs =
      Math.max(renewedMs, this.#renewer?.monotonicLeaseLeftMs?.() ?? 0) - DRIFT_SHARE * this.timeoutMs;
    return monotonicLeftMs < CLOCK_STEP_MS_MIN || this.signal.aborted
      ? "its session's lease ran out"
      : "the wall clock stepped forward past its session's lease, because the time was set or the machine slept";
  }

  keepLeased(): () => void {
    let counted = true;
    this.#leaseUsers++;
    return () => {
      if (counted) this.#leaseUsers--;
      counted = false;
    };
  }

  async leased(options?: WaitOptions): Promise<void> {
    const stopRenewing = this.keepLeased();
    try {
      while (this.leaseLeftMs() <= (this.#renewer ? 0 : FRESH_LEASE_SHARE * this.timeoutMs)) {
        this.signal.throwIfAborted();
        await sleep(this.#runtime, POLL_SHARE * this.timeoutMs, options?.signal);
      }
    } finally {
      stopRenewing();
    }
  }

  /** Servers may grant different timeouts, and the leader may be counting any of them. */
  attach(timeoutMs: number, renewer: SessionRenewal | undefined): void {
    this.timeoutMs = Math.min(this.timeoutMs, timeoutMs);
    this.#renewer = renewer ?? this.#renewer;
  }

  confirmTouch(sentAt: Instant): void {
    this.#touchedAt = sentAt;
  }

  end(reason: Error): void {
    this.#ended.abort(reason);
  }
}
