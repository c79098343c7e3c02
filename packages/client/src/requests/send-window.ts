/**
 * Limits the requests in flight on a connection, so that a lease renewal is answered promptly.
 *
 * A server answers in order, so a renewal waits for everything that was sent before it. The limit is therefore one of
 * time, found as TCP finds its congestion window: a prompt reply raises it and a late reply lowers it.
 *
 * Prompt replies to cheap reads say nothing about a read of a huge node. So reads of unknown cost also have a limit of
 * their own for each path, and at worst a burst begins by reading each of its paths twice.
 */
import type { RequestType } from "./request-type.ts";

/**
 * A reply is late if it has queued for this share of the session timeout. Delays peak at about twice that, and the
 * heartbeat keeps the lease as long as they stay under an eighth of the timeout.
 */
const DELAY_SHARE = 1 / 40;
/** A request weighs 1, and 1 more for each of these that it contains. */
const BYTES_PER_WEIGHT = 1024;
const INITIAL_WEIGHT = 16;
const INITIAL_WEIGHT_PER_PATH = 2;
const WEIGHT_MAX = 4096;
/** Up to this many paths keep an unused limit until the next decay, which saves making it again. */
const CACHED_PATHS_MAX = 2048;

type Path = string | undefined;
type AnyRequestType = RequestType<unknown, unknown>;

/** An adaptive limit on the weight in flight. */
class Limit {
  readonly #initial: number;
  #limit: number;
  #inFlight = 0;
  /** The most in flight since the last `decay`. A limit grows only as far as it is used. */
  #peak = 0;
  #answeredAtMs = 0;

  constructor(initial: number) {
    this.#initial = initial;
    this.#limit = initial;
  }

  get isFull(): boolean {
    return this.#inFlight >= this.#limit;
  }

  get isEmpty(): boolean {
    return this.#inFlight === 0;
  }

  /** Whether a new `Limit` would do as well. */
  get isUnused(): boolean {
    return this.isEmpty && this.#limit === this.#initial;
  }

  add(weight: number): void {
    this.#inFlight += weight;
    this.#peak = Math.max(this.#peak, this.#inFlight);
  }

  remove(weight: number, isLate: boolean, nowMs: number): void {
    this.#inFlight -= weight;
    this.#answeredAtMs = nowMs;
    if (isLate) this.#limit = Math.max(1, this.#limit - weight);
    else if (this.#limit < 2 * this.#peak) this.#limit = Math.min(this.#limit + weight, WEIGHT_MAX);
  }

  /** Gives up what has not been used lately, since costs may have changed. */
  decay(idleSinceMs: number): void {
    const isIdle = this.isEmpty && this.#answeredAtMs < idleSinceMs;
    this.#limit = isIdle ? this.#initial : Math.min(this.#limit, Math.max(this.#initial, 2 * this.#peak));
    this.#peak = this.#inFlight;
  }
}

/** One request's place in the window. */
export class WindowPlace {
  readonly weight: number;
  readonly sentAtMs: number;
  /** Nothing was in flight before it, so its latency includes no queueing. */
  readonly isFirst: boolean;
  readonly pathLimit: Limit | undefined;

  constructor(weight: number, sentAtMs: number, isFirst: boolean, pathLimit: Limit | undefined) {
    this.weight = weight;
    this.sentAtMs = sentAtMs;
    this.isFirst = isFirst;
    this.pathLimit = pathLimit;
  }
}

export class SendWindow {
  readonly #delayMs: number;
  readonly #total = new Limit(INITIAL_WEIGHT);
  readonly #byPath = new Map<AnyRequestType, Map<Path, Limit>>();
  /** The latency of the network and the disk, which a smaller window would not shorten. */
  #baseLatencyMs = 0;
  #decayedAtMs = Number.NEGATIVE_INFINITY;

  constructor(sessionTimeoutMs: number) {
    this.#delayMs = DELAY_SHARE * sessionTimeoutMs;
  }

  /** Returns undefined if the request must wait for a reply. With nothing in flight, it never must. */
  reserve(type: AnyRequestType, path: Path, bytes: number, nowMs: number): WindowPlace | undefined {
    if (nowMs - this.#decayedAtMs >= this.#delayMs) this.#decay(nowMs);
    if (this.#total.isFull) return undefined;
    const pathLimit = type.hasUnknownCost ? this.#limitFor(type, path) : undefined;
    if (pathLimit?.isFull) return undefined;
    const weight = 1 + Math.floor(bytes / BYTES_PER_WEIGHT);
    const reservation = new WindowPlace(weight, nowMs, this.#total.isEmpty, pathLimit);
    this.#total.add(weight);
    pathLimit?.add(weight);
    return reservation;
  }

  release(
    { weight, sentAtMs, isFirst, pathLimit }: WindowPlace,
    type: AnyRequestType,
    path: Path,
    nowMs: number,
  ): void {
    const latencyMs = nowMs - sentAtMs;
    if (isFirst || latencyMs < this.#baseLatencyMs) this.#baseLatencyMs = latencyMs;
    const isLate = latencyMs > this.#baseLatencyMs + this.#delayMs;
    this.#total.remove(weight, isLate, nowMs);
    pathLimit?.remove(weight, isLate, nowMs);
    const limits = pathLimit?.isUnused ? this.#byPath.get(type) : undefined;
    if (limits && limits.size > CACHED_PATHS_MAX) limits.delete(path);
  }

  #limitFor(type: AnyRequestType, path: Path): Limit {
    let limits = this.#byPath.get(type);
    if (!limits) {
      limits = new Map();
      this.#byPath.set(type, limits);
    }
    let limit = limits.get(path);
    if (!limit) {
      limit = new Limit(INITIAL_WEIGHT_PER_PATH);
      limits.set(path, limit);
    }
    return limit;
  }

  #decay(nowMs: number): void {
    const idleSinceMs = nowMs - this.#delayMs;
    this.#decayedAtMs = nowMs;
    this.#total.decay(idleSinceMs);
    for (const limits of this.#byPath.values()) {
      for (const [path, limit] of limits) {
        limit.decay(idleSinceMs);
        if (limit.isUnused) limits.delete(path);
      }
    }
  }
}
