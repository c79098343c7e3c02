/** The four-letter commands that list connections, watches and sessions. */

import { type Watch, WatchKind } from "@pocketzoo/core";
import { formatAddress, hex } from "@pocketzoo/utilities";
import type { ClientConnection } from "../../clients/connection.ts";
import type { PeerView } from "../peer-view.ts";
import { lines, printablePath } from "./text.ts";
import { packetsOf } from "./traffic.ts";

/** Parsers demand an address, and a client in this process has none. */
const NO_ADDRESS = { host: "0.0.0.0", port: 0 };
/** ZooKeeper's values for "not known". Keeping these for each connection would cost every request. */
const LAST_OPERATION = "lop=NA";
const LAST_REPLY = "lcxid=0xffffffffffffffff,lzxid=0xffffffffffffffff,lresp=0,llat=0,minlat=0,avglat=0,maxlat=0";

export function connectionLines({ environment, connections }: PeerView, detail: "brief" | "full"): string[] {
  const clockOffsetMs = environment.wallMs() - environment.monotonicMs();
  return Array.from(connections.values(), (connection) => {
    const { sessionId, openedAtMs, timeoutMs, pendingCount } = connection;
    const { received, sent } = packetsOf(connection);
    const fields = [`queued=${pendingCount},recved=${received},sent=${sent}`];
    if (detail === "full" && sessionId !== 0) {
      const established = Math.floor(clockOffsetMs + openedAtMs);
      fields.push(`sid=${hex(sessionId)},${LAST_OPERATION},est=${established},to=${timeoutMs},${LAST_REPLY}`);
    }
    return ` /${addressOf(connection)}[1](${fields.join(",")})`;
  });
}

export function wchs(peer: PeerView): string {
  const watches = nodeWatches(peer);
  const connectionCount = new Set(watches.map(({ client }) => client)).size;
  const pathCount = new Set(watches.map(({ path }) => path)).size;
  return lines([`${connectionCount} connections watching ${pathCount} paths`, `Total watches:${watches.length}`]);
}

export function wchc(peer: PeerView): string {
  return outline(nodeWatches(peer).map(({ client, path }) => [hex(client.sessionId), printablePath(path)]));
}

export function wchp(peer: PeerView): string {
  return outline(nodeWatches(peer).map(({ client, path }) => [printablePath(path), hex(client.sessionId)]));
}

export function dump({ tree, connections }: PeerView): string {
  const sessions = [...tree.sessions.values()];
  const owners = sessions.map(({ id }) => ({ id, paths: tree.ephemerals(id) })).filter(({ paths }) => paths.length > 0);
  return lines([
    "SessionTracker dump:",
    `Global Sessions(${sessions.length}):`,
    ...sessions.map(({ id, timeoutMs }) => `${hex(id)}\t${timeoutMs}ms`),
    "ephemeral nodes dump:",
    `Sessions with Ephemerals (${owners.length}):`,
    ...owners.flatMap(({ id, paths }) => [`${hex(id)}:`, ...paths.map((path) => `\t${printablePath(path)}`)]),
    "Connections dump:",
    `Connections (${connections.size}):`,
    ...Array.from(connections.values(), (each) => `\tip: /${addressOf(each)} sessionId: ${hex(each.sessionId)}`),
  ]);
}

function addressOf({ arrival }: ClientConnection): string {
  return formatAddress(arrival.remote ?? NO_ADDRESS);
}

/** ZooKeeper leaves one-shot child watches out of these commands. */
function nodeWatches({ tree }: PeerView): Watch[] {
  return [...tree.watches()].filter(({ kind }) => kind !== WatchKind.children);
}

/** Each heading once, with its items indented beneath it. */
function outline(entries: readonly [heading: string, item: string][]): string {
  const groups = new Map<string, Set<string>>();
  for (const [heading, item] of entries) groups.set(heading, (groups.get(heading) ?? new Set<string>()).add(item));
  return lines([...[...groups].flatMap(([heading, items]) => [heading, ...[...items].map((item) => `\t${item}`)]), ""]);
}
