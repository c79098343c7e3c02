import { checkOptions, checkPath, type WaitOptions } from "@pocketzoo/client";
import { checkInteger, integer, onAbort, type Rules } from "@pocketzoo/utilities";
import { type Coordinator, checkCoordinator } from "../common/coordinator.ts";
import { Dispenser } from "./dispenser.ts";
import { type Pace, paceOf } from "./span.ts";

const YEAR_MS = 366 * 86_400_000;

export interface RateOptions {
  /** How many permits all replicas together get in each `perMs`. */
  readonly rate: number;
  /** The length of the period. */
  readonly perMs: number;
  /**
   * How many may be taken at once after a lull. Default 1, which spaces them evenly. A period can then hold `burst - 1`
   * more than `rate`.
   */
  readonly burst?: number | undefined;
}

const RATE_RULES: Rules<RateOptions> = { rate: integer(1), perMs: integer(1, YEAR_MS), burst: integer(1) };

/** For each client, those that are open. Limiters with the same path and options share one. */
const dispensers = new WeakMap<Coordinator, Map<string, Dispenser>>();

/** A rate that all users of a path keep to together. It reads no wall clock, and needs no closing. */
export class RateLimiter {
  readonly path: string;
  readonly #zk: Coordinator;
  readonly #pace: Pace;
  readonly #key: string;

  constructor(zk: Coordinator, path: string, options: RateOptions) {
    const { rate, perMs, burst = 1 } = checkOptions(options, RATE_RULES);
    this.#pace = paceOf(checkInteger("rate", rate, 1), checkInteger("perMs", perMs, 1, YEAR_MS), burst);
    this.path = checkPath(path);
    this.#zk = checkCoordinator(zk);
    this.#key = `${rate} ${perMs} ${burst} ${path}`;
  }

  /** Waits for a permit, which is for use at once. */
  async take(options?: WaitOptions): Promise<void> {
    const { signal } = checkOptions(options);
    await this.#dispenser().take(signal);
  }

  /** Takes a permit if one is free now. */
  async tryTake(options?: WaitOptions): Promise<boolean> {
    const { signal } = checkOptions(options);
    return this.#dispenser().tryTake(signal);
  }

  #dispenser(): Dispenser {
    const open = dispensers.get(this.#zk) ?? new Map<string, Dispenser>();
    let dispenser = open.get(this.#key);
    if (dispenser === undefined) {
      dispenser = new Dispenser(this.#zk, this.path, this.#pace);
      dispensers.set(this.#zk, open.set(this.#key, dispenser));
      onAbort(dispenser.closed, () => open.delete(this.#key));
    }
    return dispenser;
  }
}

/**
 * The rate limit at `path`. Waiters in one client share writes and are served in order, and no client starves.
 *
 * It holds whatever the wall clocks say, if clock rates agree within 5%. That margin costs 5-10% of the rate with
 * one client, and more with several. A permit that was reserved and not used in time lapses. A client cannot tell the
 * age of the last reservation, so if all clients went before it ran out, the next one waits out the rest of it.
 */
export function rateLimiter(zk: Coordinator, path: string, options: RateOptions): RateLimiter {
  return new RateLimiter(zk, path, options);
}
