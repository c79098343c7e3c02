import { clearTimeout, processClockMs, setTimeout } from "../clock.ts";

/**
 * Host name lookups for sockets that are dialled again and again.
 *
 * getaddrinfo cannot be cancelled, and libuv runs only two calls of it at a time for the whole process. So all queues
 * that share a `LookupSlot` run one between them, which leaves the other to the application.
 */

/** A name whose last lookup took this long waits behind the others. */
const SLOW_MS = 500;
/** How long a dial waits for a fresh answer before it uses the previous one. */
const FRESH_ANSWER_MS = 250;
const POLL_MS = 10;
/** After a slow lookup, every thread gets this long to start its quick ones. */
const YIELD_MS = 5 * POLL_MS;
/** A thread that ends or blocks stops renewing the slot, and loses it after this long. */
const SLOT_LEASE_MS = 1000;
const REMEMBERED_NAMES_MAX = 1024;

interface LookupAddress {
  address: string;
  family: number;
}

interface LookupOptions {
  readonly family?: number | "IPv4" | "IPv6" | undefined;
  readonly hints?: number | undefined;
  readonly all?: boolean | undefined;
}

/** The `lookup` option of `net.connect` and `tls.connect`. */
export type Lookup = (
  host: string,
  options: LookupOptions,
  callback: (error: Error | null, address: string | LookupAddress[], family?: number) => void,
) => void;

export interface NameService {
  /** `dns.lookup`. */
  lookup(
    host: string,
    options: LookupOptions & { all: true },
    callback: (error: Error | null, addresses: LookupAddress[]) => void,
  ): void;
  /** `fs.readFileSync`, for the hosts file. */
  readFileSync(path: string, encoding: "latin1"): string;
}

/** Two times in shared memory: until when a lookup holds the slot, and until when slow names may not take it. */
export type LookupSlot = BigInt64Array;
const HELD_UNTIL = 0;
const YIELD_UNTIL = 1;

let slotOfThread: LookupSlot | undefined;

/** The same slot on every call. Hand it to any worker that dials. */
export function sharedLookupSlot(): LookupSlot {
  slotOfThread ??= new BigInt64Array(new SharedArrayBuffer(2 * BigInt64Array.BYTES_PER_ELEMENT));
  return slotOfThread;
}

interface Query {
  readonly host: string;
  readonly queuedAtMs: number;
  readonly answer: Promise<LookupAddress[]>;
  readonly start: () => void;
}

interface Clock {
  /** This clock reads the same on every thread. */
  readonly nowMs: () => number;
  readonly setTimeout: typeof setTimeout;
  readonly clearTimeout: typeof clearTimeout;
}

const REAL_CLOCK: Clock = { nowMs: processClockMs, setTimeout, clearTimeout };

export class LookupQueue {
  readonly #service: NameService;
  readonly #slot: LookupSlot;
  readonly #clock: Clock;
  /** The queries that wait or run. Dials of one name share one query, so there are no more than there are names. */
  readonly #queries = new Map<string, Query>();
  readonly #waiting = new Set<Query>();
  readonly #slowHosts = new Map<string, true>();
  #holder: Query | undefined;
  /** What this queue last wrote to `HELD_UNTIL`. Any other value there means that the lease was lost. */
  #heldUntil = 0n;
  #timer: NodeJS.Timeout | undefined;

  constructor(service: NameService, slot: LookupSlot, clock: Clock = REAL_CLOCK) {
    this.#service = service;
    this.#slot = slot;
    this.#clock = clock;
  }

  /**
   * Every call asks the name service. If that is slow or fails, the previous answer to this same function is used, and
   * a late answer is kept for the next call. Only "no such name" discards the previous answer.
   */
  createLookup(): Lookup {
    const previous = new Map<string, LookupAddress[]>();
    return (host, { family = 0, hints = 0, all }, callback) => {
      const key = `${host} ${family} ${hints}`;
      const query = this.#queries.get(key) ?? this.#enqueue(key, host, { family, hints });
      const known = previous.get(key);
      const fresh = query.answer.then(
        (addresses) => remember(previous, key, addresses),
        (error: NodeJS.ErrnoException) => {
          if (error.code === "ENOTFOUND") previous.delete(key);
          else if (known) return known;
          throw error;
        },
      );
      const waitMs = Math.max(0, query.queuedAtMs + FRESH_ANSWER_MS - this.#clock.nowMs());
      new Promise<LookupAddress[]>((resolve, reject) => {
        const timer = known && this.#clock.setTimeout(() => resolve(known), waitMs);
        fresh.then(resolve, reject).finally(() => this.#clock.clearTimeout(timer));
      }).then(
        (addresses) => {
          const { address, family } = addresses[0] as LookupAddress;
          return all ? callback(null, addresses) : callback(null, address, family);
        },
        (error: Error) => callback(error, []),
      );
    };
  }

  #enqueue(key: string, host: string, options: LookupOptions): Query {
    let start = (): void => {};
    const answer = new Promise<void>((resolve) => {
      start = resolve;
    }).then(async () => {
      const startedAtMs = this.#clock.nowMs();
      try {
        return await new Promise<LookupAddress[]>((resolve, reject) =>
          this.#service.lookup(host, { ...options, all: true }, (error, found) =>
            error ? reject(error) : resolve(found),
          ),
        );
      } finally {
        this.#queries.delete(key);
        this.#finish(query, this.#clock.nowMs() - startedAtMs >= SLOW_MS);
      }
    });
    const query: Query = { host, queuedAtMs: this.#clock.nowMs(), answer, start };
    this.#queries.set(key, query);
    if (!this.#slowHosts.has(host) && this.#isInHostsFile(host)) {
      start();
    } else {
      this.#waiting.add(query);
      this.#poll();
    }
    return query;
  }

  /** A name in the hosts file needs no name server, so it skips the slot. The answer still comes from `lookup`. */
  #isInHostsFile(host: string): boolean {
    const name = host.toLowerCase();
    try {
      const words = this.#service.readFileSync("/etc/hosts", "latin1").replace(/#.*/g, "").toLowerCase();
      return words.includes(name) && words.split(/\s+/).includes(name);
    } catch {
      return name === "localhost";
    }
  }

  #poll(): void {
    const nowMs = this.#clock.nowMs();
    if (this.#holder) this.#hold(this.#heldUntil, nowMs + SLOT_LEASE_MS);
    else this.#startNext(nowMs);
    this.#schedulePoll();
  }

  /** The timer is unreferenced, so that names left in the queue do not keep the process alive. */
  #schedulePoll(): void {
    this.#clock.clearTimeout(this.#timer);
    if (this.#holder || this.#waiting.size > 0)
      this.#timer = this.#clock.setTimeout(() => this.#poll(), POLL_MS).unref();
  }

  /** Names go in order of arrival, but a slow name counts as having come after the last slow lookup ended. */
  #startNext(nowMs: number): void {
    const heldUntil = Atomics.load(this.#slot, HELD_UNTIL);
    if (heldUntil > nowMs) return;
    const yieldUntilMs = Number(Atomics.load(this.#slot, YIELD_UNTIL));
    const dueMs = ({ host, queuedAtMs }: Query): number =>
      this.#slowHosts.has(host) ? Math.max(queuedAtMs, yieldUntilMs) : queuedAtMs;
    const [next] = [...this.#waiting].sort((a, b) => dueMs(a) - dueMs(b));
    if (!next || dueMs(next) > nowMs || !this.#hold(heldUntil, nowMs + SLOT_LEASE_MS)) return;
    this.#waiting.delete(next);
    this.#holder = next;
    next.start();
  }

  #finish(query: Query, wasSlow: boolean): void {
    if (wasSlow) {
      remember(this.#slowHosts, query.host, true);
      Atomics.store(this.#slot, YIELD_UNTIL, BigInt(this.#clock.nowMs() + YIELD_MS));
    } else {
      this.#slowHosts.delete(query.host);
    }
    if (query !== this.#holder) return;
    this.#holder = undefined;
    this.#hold(this.#heldUntil, 0);
    // A full interval passes before this queue's next turn, so any other thread that waits polls first.
    this.#schedulePoll();
  }

  #hold(expected: bigint, untilMs: number): boolean {
    const until = BigInt(untilMs);
    if (Atomics.compareExchange(this.#slot, HELD_UNTIL, expected, until) !== expected) return false;
    this.#heldUntil = until;
    return true;
  }
}

/** Sets a key, and evicts the one that was set longest ago if the map is full. */
function remember<Value>(map: Map<string, Value>, key: string, value: Value): Value {
  map.delete(key);
  map.set(key, value);
  if (map.size > REMEMBERED_NAMES_MAX) map.delete(map.keys().next().value as string);
  return value;
}
