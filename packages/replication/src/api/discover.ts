/** The options of a replica that finds the others by discovery. */
import { isIP } from "node:net";
import { inspect } from "node:util";
import {
  type Address,
  abortable,
  clearTimeout,
  formatAddress,
  InvalidOptionError,
  integer,
  isLoopback,
  isText,
  must,
  parseAddress,
  type Rule,
  type Rules,
  requireOption,
  setTimeout,
} from "@pocketzoo/utilities";
import { type DiscoverySettings, MEMBERS_MAX } from "../logic/settings.ts";
import { DISCOVERY_TIMEOUT_MS, LISTED_MAX } from "../node/network/resolver.ts";
import { address } from "./options.ts";

const ZONE_LENGTH_MAX = 128;
/** A silent observer is forgotten after a minute, or this many times the silence that costs a voter its vote. */
const FORGET_MS_MIN = 60_000;
const FORGET_FACTOR = 6;
/** DNS, and what a function asks, may lag behind the replicas that run. */
const FOUNDING_HOLDS_MS = { fixed: 200, changing: 3000 };

/** Gives `host:port` of every running replica, this one included. It is called again and again. */
export type DiscoverFunction = (call: { signal: AbortSignal }) => Promise<readonly string[]> | readonly string[];

export interface DiscoveryOptions {
  /**
   * `name:port`, which stands for every address of the name, a list of those, or a function that gives the list. It
   * must list every running replica, unready ones too. It is asked every 200 ms without a leader, every second by the
   * leader, and every 5 s by the others. Without it the replica runs alone, but an explicit `undefined` is refused.
   */
  discover?: string | readonly string[] | DiscoverFunction;
  /**
   * `host:port`, where it listens and is reached. It is needed with a function, or a list with several ports. Default:
   * the listed address that leads to it.
   */
  address?: string | undefined;
  /** How many members vote. The others observe. Default: the ensemble's number, which is 3 for a new one. */
  voters?: number | undefined;
  /** Voters are spread over zones. */
  zone?: string | undefined;
  /**
   * Silence after which a voter's vote goes to an observer. A silent observer is forgotten after six times this, or a
   * minute if that is more. At least 100. Default: twice `failureTimeoutMs`.
   */
  replaceAfterMs?: number | undefined;
  /**
   * For disks that go with their replicas: recovers a lost quorum once its voters have been unlisted for this long. A
   * majority that runs on, cut off and unlisted, then becomes a second ensemble. At least 1,000. Default: never.
   */
  recoverAfterMs?: number | undefined;
}

const discover: Rule = (value, name) => {
  if (typeof value === "function") return;
  if (!Array.isArray(value)) return must('"name:port", a list of those, or a function', isAddress)(value, name);
  must(`a list of 1 to ${LISTED_MAX} addresses`, () => value.length > 0 && value.length <= LISTED_MAX)(value, name);
  for (const [index, each] of value.entries()) address(each, `${name}[${index}]`);
};

export const DISCOVERY_RULES: Rules<DiscoveryOptions> = {
  discover,
  address,
  voters: integer(1, MEMBERS_MAX),
  zone: must(
    `a name of 1 to ${ZONE_LENGTH_MAX} characters`,
    (value) => isText(value) && value.length > 0 && value.length <= ZONE_LENGTH_MAX,
  ),
  replaceAfterMs: integer(100),
  recoverAfterMs: integer(1000),
};

export interface DiscoveryConfiguration {
  readonly source: readonly string[] | DiscoverFunction;
  readonly settings: DiscoverySettings;
  /** The host is "*" if it must listen everywhere to find its own address. */
  readonly own: Address;
}

/** Undefined without `discover`. */
export function configureDiscovery(
  options: DiscoveryOptions,
  failureTimeoutMs: number,
): DiscoveryConfiguration | undefined {
  const {
    discover,
    address,
    voters = null,
    zone = null,
    replaceAfterMs = 2 * failureTimeoutMs,
    recoverAfterMs = null,
  } = options;
  if (discover === undefined) {
    requireOption(
      !("discover" in options),
      "discover is undefined, as an unset variable would be. Every replica would then run alone, and grant the same locks. " +
        "To run alone, leave the option out.",
    );
    requireOption(
      !address && !recoverAfterMs && (voters ?? 1) === 1,
      `${address ? "address" : recoverAfterMs ? "recoverAfterMs" : "voters"} needs discover, to find the others.`,
    );
    return undefined;
  }
  const source = typeof discover === "function" ? discover : [discover].flat();
  const listed = addressesOf(source);
  const ports = new Set(listed.map(({ port }) => port));
  requireOption(
    address || ports.size === 1,
    `discover ${ports.size === 0 ? "is a function" : "lists several ports"}, so give this replica's own address too.`,
  );
  const own = address ? (parseAddress(address) as Address) : { host: "*", port: [...ports][0] as number };
  requireOption(
    !address || !["0.0.0.0", "::", "*"].includes(own.host),
    `The others cannot reach this replica at ${address}. Give an address of this machine, or leave address out.`,
  );
  const isFixed = listed.length > 0 && listed.every(({ host }) => isIP(host) || isLoopback(host));
  const foundingHoldMs = FOUNDING_HOLDS_MS[isFixed ? "fixed" : "changing"];
  return {
    source,
    own,
    settings: {
      address: address ? formatAddress(own) : null,
      clients: null,
      zone,
      voters,
      replaceAfterMs,
      forgetAfterMs: Math.max(FORGET_MS_MIN, FORGET_FACTOR * replaceAfterMs),
      recoverAfterMs,
      foundingHoldMs,
    },
  };
}

/** Those that are known without asking. */
export function addressesOf(source: DiscoveryConfiguration["source"]): Address[] {
  return typeof source === "function" ? [] : source.map((each) => parseAddress(each) as Address);
}

/** Rejects with an error that says what was wrong with the answer. */
export async function askDiscovery(
  source: DiscoveryConfiguration["source"],
  stopped: AbortSignal,
): Promise<readonly string[]> {
  if (typeof source !== "function") return source;
  stopped.throwIfAborted();
  const call = new AbortController();
  const { signal } = call;
  const abort = (): void => call.abort();
  const timer = setTimeout(abort, DISCOVERY_TIMEOUT_MS);
  stopped.addEventListener("abort", abort);
  const answered = abortable((async () => source({ signal }))(), signal).finally(() => {
    clearTimeout(timer);
    stopped.removeEventListener("abort", abort);
  });
  const answer: unknown = await answered.catch((cause: unknown) => {
    const thrown = cause instanceof Error ? cause.message.slice(0, 500) : brief(cause);
    const what = signal.aborted ? `did not answer within ${DISCOVERY_TIMEOUT_MS} ms` : `threw (${thrown})`;
    throw new Error(`the discover function ${what}`);
  });
  const refuse = (what: string): never => {
    throw new InvalidOptionError(`the discover function returned ${what}`);
  };
  if (!Array.isArray(answer)) return refuse(`${brief(answer)}, not a list of "host:port" strings`);
  if (answer.length > LISTED_MAX) return refuse(`${answer.length} addresses, and the most is ${LISTED_MAX}`);
  const bad = answer.findIndex((each) => !isAddress(each));
  return bad < 0 ? [...answer] : refuse(`a list with ${brief(answer[bad])}, which is not "host:port"`);
}

function isAddress(value: unknown): boolean {
  return isText(value) && parseAddress(value) !== undefined;
}

function brief(value: unknown): string {
  return inspect(value, {
    depth: 0,
    maxStringLength: 80,
    maxArrayLength: 3,
    breakLength: Number.POSITIVE_INFINITY,
  }).slice(0, 200);
}
