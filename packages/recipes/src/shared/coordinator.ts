import type { Client, Session } from "@pocketzoo/client";

/** What the recipes need of a client. Anything of this shape will do, such as a client from another copy of the package. */
export type Coordinator = Pick<
  Client,
  | "runtime"
  | "session"
  | "connected"
  | "create"
  | "delete"
  | "get"
  | "set"
  | "exists"
  | "children"
  | "getEphemerals"
  | "sync"
  | "multi"
  | "watch"
>;

/** Letters and digits that no other node's name will ever contain. */
export function uniqueTag(zk: Coordinator, session: Session): string {
  return BigInt.asUintN(64, session.id).toString(36) + Math.floor(zk.runtime.random() * 2 ** 52).toString(36);
}
