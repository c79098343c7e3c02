/** The settings of a peer that finds the others by itself. Each is a key of zoo.cfg, and a flag that overrides the key. */
import type { JoinOptions } from "@pocketzoo/peer";
import { parseAddress } from "@pocketzoo/utilities";
import type { Values } from "../command.ts";
import { refuse } from "../exit.ts";
import type { Keys } from "./keys.ts";

export const DISCOVERY_FLAGS = {
  discover: { type: "string", value: "NAME:PORT,...", help: "Find the other peers at every address of these names" },
  address: { type: "string", value: "HOST:PORT", help: "Where this peer listens for the others, and is reached" },
  voters: { type: "string", value: "N", help: "How many peers vote. Default: 3" },
  zone: { type: "string", value: "NAME", help: "Voters are spread over zones" },
  "replace-after-ms": {
    type: "string",
    value: "MS",
    help: "Silence after which a voter is replaced. Default: twice the failure timeout",
  },
  "recover-after-ms": {
    type: "string",
    value: "MS",
    help: "Recover a lost quorum once its voters have been unlisted this long",
  },
  "listen-port": { type: "string", value: "PORT", help: "The port to listen on, if the others reach it at another" },
  "on-stop": {
    type: "string",
    value: "close|leave",
    help: "leave is for a disk that will not be back. Default: close",
  },
} as const;

const KEYS: Record<keyof typeof DISCOVERY_FLAGS, string> = {
  discover: "pocketzoo.discover",
  address: "pocketzoo.address",
  voters: "pocketzoo.voters",
  zone: "pocketzoo.zone",
  "replace-after-ms": "pocketzoo.replaceAfterMs",
  "recover-after-ms": "pocketzoo.recoverAfterMs",
  "listen-port": "pocketzoo.listenPort",
  "on-stop": "pocketzoo.onStop",
};

export type DiscoveryFlags = Values<typeof DISCOVERY_FLAGS>;

export interface Discovery
  extends Pick<JoinOptions, "address" | "voters" | "zone" | "replaceAfterMs" | "recoverAfterMs" | "listenPort"> {
  readonly discover: string[];
}

/** The flags that were given, by their keys. */
export function discoveryOverrides(flags: DiscoveryFlags): Map<string, { value: string; origin: string }> {
  return new Map(
    Object.entries(KEYS).flatMap(([name, key]) => {
      const value = flags[name as keyof typeof KEYS];
      return value === undefined ? [] : [[key, { value: value.trim(), origin: `--${name}` }]];
    }),
  );
}

/** The result is undefined for a peer with fixed members. */
export function readDiscovery(keys: Keys): Discovery | undefined {
  const discover = keys.list(KEYS.discover);
  if (discover) {
    const address = keys.plain(KEYS.address);
    for (const each of discover) checkAddress(KEYS.discover, each);
    if (address) checkAddress(KEYS.address, address);
    return {
      discover,
      address,
      voters: keys.integer(KEYS.voters, 1),
      zone: keys.plain(KEYS.zone),
      replaceAfterMs: keys.integer(KEYS["replace-after-ms"], 100),
      recoverAfterMs: keys.integer(KEYS["recover-after-ms"], 1000),
      listenPort: keys.integer(KEYS["listen-port"], 1),
    };
  }
  // An unset variable gives an empty value. Each replica would run alone, and grant the same locks.
  if (keys.has(KEYS.discover))
    refuse(`${KEYS.discover} is empty. Give the name and port at which the peers are found.`);
  const stray = Object.values(KEYS).find((key) => keys.text(key));
  if (stray) refuse(`${stray} needs ${KEYS.discover}, or --discover. Add that, or remove it.`);
  return undefined;
}

function checkAddress(key: string, text: string): void {
  if (parseAddress(text)) return;
  refuse(`${key} has ${JSON.stringify(text)}, but takes host:port, such as zoo:2888, with an IPv6 host in brackets.`);
}

/** The method that a stop signal calls. */
export function readOnStop(keys: Keys): "close" | "leave" {
  return keys.choice(KEYS["on-stop"], "close", "leave") ?? "close";
}
