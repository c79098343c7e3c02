import { existsSync } from "node:fs";
import { join } from "node:path";
import type { MemberOptions, PeerOptions } from "@pocketzoo/peer";
import { parseServerLine } from "@pocketzoo/peer/logic";
import { parseAddress, withoutBrackets } from "@pocketzoo/utilities";
import { wholeNumber } from "../command.ts";
import { refuse } from "../exit.ts";
import { readText } from "../files.ts";
import { Keys, readProperties } from "./keys.ts";

export type Servers = Map<number, MemberOptions>;

export const EVERY_INTERFACE = "*";

/** The `server.N` lines, from zoo.cfg or from its dynamic file. */
export function readServers(keys: Keys): Servers {
  const servers = serverLines(keys);
  const dynamicPath = keys.plain("dynamicConfigFile");
  if (dynamicPath === undefined) return servers;
  if (servers.size > 0) refuse("With dynamicConfigFile, the server.N lines belong in that file only. Move them there.");
  const dynamic = new Keys(readProperties(dynamicPath, "dynamicConfigFile"));
  const dynamicServers = serverLines(dynamic);
  const stray = dynamic.unread().find((key) => key !== "version");
  if (stray !== undefined) refuse(`${dynamicPath} may hold only server.N lines, but has ${stray}.`);
  if (dynamicServers.size === 0) refuse(`${dynamicPath} has no server.N line. List the servers in it.`);
  return dynamicServers;
}

function serverLines(keys: Keys): Servers {
  const servers: Servers = new Map();
  for (const key of keys.startingWith("server.")) {
    const id = wholeNumber(`The N of ${key}`, key.slice("server.".length));
    if (servers.has(id)) refuse(`${key} is the second line for server ${id}. Remove one.`);
    const line = keys.text(key) ?? "";
    if (line.includes("|")) refuse(`${key} has several addresses (multiAddress), which is not supported. Keep one.`);
    const { address, role, clientAddress } = parseServerLine(id, line);
    servers.set(id, { address, role, clientAddress: clientAddress ?? undefined });
  }
  return servers;
}

export function readId(dataDir: string, servers: Servers, isStandalone: boolean): number {
  const path = join(dataDir, "myid");
  if (!existsSync(path)) {
    if (isStandalone) return [...servers.keys()][0] ?? 1;
    refuse(`${path} is missing. Write into it the N of this machine's server.N line.`);
  }
  const id = wholeNumber(path, readText(path, "myid").trim());
  if (servers.size > 0 && !servers.has(id)) refuse(`${path} says ${id}, but there is no server.${id} line. Add it.`);
  return id;
}

/** Java listens on both IPv4 and IPv6 for either wildcard. */
function listenHostOf(address = "0.0.0.0"): string {
  const host = withoutBrackets(address);
  return /^(0\.0\.0\.0|[0:]*:[0:]*)$/.test(host) ? EVERY_INTERFACE : host;
}

/** Reads `clientPort` or `secureClientPort`, and its address. To ZooKeeper, port 0 is no port. */
export function readListener(keys: Keys, portKey: string): { port: number | undefined; host: string } {
  return {
    port: keys.integer(portKey, 0, 65_535) || undefined,
    host: listenHostOf(keys.plain(`${portKey}Address`)),
  };
}

/** `listedAddress` is the end of this server's line. */
export function readClientPort(keys: Keys, listedAddress: string | undefined): PeerOptions {
  const { port, host } = readListener(keys, "clientPort");
  const listed = parseAddress(listedAddress ?? "");
  if (!listed) return port === undefined ? {} : { clientPort: port, clientHost: host };
  const clientHost = listenHostOf(listed.host);
  if ((port ?? listed.port) !== listed.port || (host !== EVERY_INTERFACE && host !== clientHost)) {
    refuse(
      `clientPort and clientPortAddress disagree with ${listedAddress} in this server's line. Keep one of the two.`,
    );
  }
  return { clientPort: listed.port, clientHost };
}
