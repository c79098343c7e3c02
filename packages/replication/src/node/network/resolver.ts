import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import type { Listening } from "@pocketzoo/transport";
import { type Address, abortable, formatAddress, type Lookup, parseAddress, timeoutSignal } from "@pocketzoo/utilities";
import type { Listing } from "../../logic/environment.ts";

export const LISTED_MAX = 1024;
export const DISCOVERY_TIMEOUT_MS = 5000;

/** Turns what discovery gives into IP addresses. It never rejects: what failed is in the listing's `problem`. */
export async function resolveListing(ask: () => Promise<readonly string[]>, lookup: Lookup): Promise<Listing> {
  let entries: Address[];
  try {
    entries = (await ask()).map((entry) => parseAddress(entry) as Address);
  } catch (error) {
    return { addresses: [], hosts: [], problem: (error as Error).message };
  }
  const signal = timeoutSignal(DISCOVERY_TIMEOUT_MS);
  const problems: string[] = [];
  const resolveEntry = async ({ host, port }: Address): Promise<Address[]> => {
    const ips = await abortable(ipsOf(host, lookup), signal).catch(({ code }: NodeJS.ErrnoException) => {
      problems.push(`the name ${host} does not resolve (${signal.aborted ? "no answer in time" : code})`);
      return [];
    });
    return ips.map((ip) => ({ host: ip, port }));
  };
  const resolved = (await Promise.all(entries.map(resolveEntry))).flat();
  const addresses = [...new Set(resolved.map(formatAddress))].sort();
  if (addresses.length > LISTED_MAX)
    problems.push(`it lists ${addresses.length} addresses, and the most is ${LISTED_MAX}`);
  return {
    addresses: addresses.slice(0, LISTED_MAX),
    hosts: [...new Set([...entries, ...resolved].map(({ host }) => host))],
    problem: problems.sort()[0],
  };
}

/** The listed addresses that lead to this replica's machine and port, in the IP version that it does not listen on. */
export function aliasesOf({ addresses }: Listing, { host = "", port }: Listening): string[] {
  const family = isIP(host);
  const others = addresses.filter((each) => ![family, 0].includes(isIP(parseAddress(each)?.host ?? "")));
  if (family === 0 || others.length === 0) return [];
  const own = Object.values(networkInterfaces()).flatMap((all) => all ?? []);
  return others.filter((each) => own.some(({ address }) => formatAddress({ host: address, port }) === each));
}

/** A replica that is told "localhost" listens on IPv4 alone. */
async function ipsOf(host: string, lookup: Lookup): Promise<string[]> {
  if (isIP(host) || host === "localhost") return [host === "localhost" ? "127.0.0.1" : host];
  return new Promise((resolve, reject) =>
    lookup(host, { all: true }, (error, found) =>
      error ? reject(error) : resolve((found as { address: string }[]).map(({ address }) => address)),
    ),
  );
}
