import type { Client, Session } from "@pocketzoo/client";
import { InvalidOptionError } from "@pocketzoo/utilities";

/** What the recipes need of a client. Anything of this shape will do, such as a client from another copy of the package. */
export type Coordinator = Pick<
  Client,
  | "runtime"
  | "session"
  | "connected"
  | "create"
  | "createWithStat"
  | "delete"
  | "get"
  | "set"
  | "exists"
  | "children"
  | "childrenWithStat"
  | "getEphemerals"
  | "sync"
  | "multi"
  | "watch"
  | "changes"
>;

/** Catches a peer, or the promise of a client, given in a client's place. */
export function checkCoordinator(zk: Coordinator): Coordinator {
  if (typeof zk?.connected === "function") return zk;
  const found = zk instanceof Promise ? "a promise" : "something else";
  throw new InvalidOptionError(
    `A recipe needs a client, but was given ${found}. Pass the result of await peer.connect().`,
  );
}

const HALF_TAG_LENGTH = 5;
const HALF_TAG_VALUES = 36 ** HALF_TAG_LENGTH;

/** Letters and digits that tell a node from the others of its session. */
export function randomTag(zk: Coordinator): string {
  // In halves, since a small integer is written many times faster than a large one.
  const bits = zk.runtime.random() * HALF_TAG_VALUES;
  const high = Math.floor(bits);
  const low = Math.floor((bits - high) * HALF_TAG_VALUES);
  return high.toString(36) + low.toString(36).padStart(HALF_TAG_LENGTH, "0");
}

/** Letters and digits that no other node's name will ever contain. */
export function uniqueTag(zk: Coordinator, session: Session): string {
  return BigInt.asUintN(64, session.id).toString(36) + randomTag(zk);
}
