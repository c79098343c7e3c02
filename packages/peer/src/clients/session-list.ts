/**
 * The reply to `listSessions`: whether more pages follow (bool), then a list, by rising id, of
 *
 *   id: long, timeout: int, is revoked: bool, ephemeral count: int, peer id or -1: long, address: string, paths: strings
 */
import type { SessionRecord, Tree } from "@pocketzoo/core";
import type { Writer } from "@pocketzoo/protocol";
import { formatAddress } from "@pocketzoo/utilities";
import type { PeerId } from "@pocketzoo/zab";
import { isRevoked } from "../state/revocation.ts";
import type { ServedClient } from "./client-state.ts";

const PAGE_SESSIONS_MAX = 1000;
const PAGE_PATH_LENGTH_MAX = 128 * 1024;
const PATHS_PER_SESSION_MAX = 10;

export interface SessionListing {
  readonly tree: Tree;
  readonly peerId: PeerId;
  readonly connections: ReadonlyMap<number, ServedClient>;
  /** The page starts above this id. */
  readonly afterId: number;
  /** Paths and client addresses are for the super user, since ACLs may hide the first and nothing else shows the second. */
  readonly isDetailed: boolean;
}

export function writeSessionPage(
  output: Writer,
  { tree, peerId, connections, afterId, isDetailed }: SessionListing,
): void {
  const later = [...tree.sessions.values()].filter(({ id }) => id > afterId).sort((a, b) => a.id - b.id);
  const { store } = tree.state;
  const page: { session: SessionRecord; ephemeralCount: number; paths: string[] }[] = [];
  let pathLength = 0;
  for (const session of later) {
    if (page.length === PAGE_SESSIONS_MAX || pathLength > PAGE_PATH_LENGTH_MAX) break;
    const slots = store.groups.get(session.id) ?? new Set<number>();
    const paths: string[] = [];
    for (const slot of isDetailed ? slots : []) {
      if (paths.push(store.path(slot)) === PATHS_PER_SESSION_MAX) break;
    }
    for (const path of paths) pathLength += path.length;
    page.push({ session, ephemeralCount: slots.size, paths });
  }

  output.bool(page.length < later.length).int(page.length);
  for (const { session, ephemeralCount, paths } of page) {
    const connection = connections.get(session.connectionId);
    output.longFromNumber(session.id).int(session.timeoutMs).bool(isRevoked(session)).int(ephemeralCount);
    output.longFromNumber(connection ? peerId : -1).string(connection && isDetailed ? addressOf(connection) : null);
    output.int(paths.length);
    for (const path of paths.sort()) output.string(path);
  }
}

function addressOf({ arrival: { remote } }: ServedClient): string {
  return remote ? formatAddress(remote) : "in-process";
}
