/**
 * Requests that Pocketzoo adds to ZooKeeper's protocol.
 *
 * A server closes the connection on an opcode that it does not know. So a client first asks, on each connection,
 * whether `EXTENSIONS_PATH` exists. No node can have that path: a server with the extensions answers ok, with no Stat,
 * and any other answers noNode.
 *
 * | Opcode       | Request                                     | Reply                               |
 * |--------------|---------------------------------------------|-------------------------------------|
 * | listChildren | path, after, count                          | names in order, whether more follow |
 * | openFeed     | id, bytes wanted, path, depth, cursor or 0  | a batch                             |
 * | readFeed     | id, bytes wanted                            | a batch                             |
 * | closeFeed    | id                                          |                                     |
 * | findNodes    | path, cursor, a `NodeQuery`                 | nodes, a zero, cursor, time         |
 *
 * A feed belongs to its connection, and the client chooses its id. A batch is its changes, a zero, whether it is a
 * reset, a `FeedState` and a cursor. A change is a `ChangeType` and a path, then data and a Stat unless it is a
 * deletion. A cursor is an int that identifies the ensemble, and a zxid.
 *
 * findNodes came later, so a client asks for `FIND_EXTENSION_PATH` first. Its cursor starts at `FIND_START` and ends at
 * zero, and holds for one connection. A node is a `Found` and a path, then if readable its czxid, ctime, mtime and
 * ephemeral owner. The time is the leader's, at the last commit.
 */
export const EXTENSIONS_PATH = "pocketzoo:extensions:1";
export const FIND_EXTENSION_PATH = "pocketzoo:extensions:2";

/** A node is found if any of these holds, and the caller could list its way down to it. What is empty finds nothing. */
export interface NodeQuery {
  readonly isEphemeral: boolean;
  readonly name: string;
  /** How the node's data starts. */
  readonly dataPrefix: string;
  /** The node's parent is one of these. */
  readonly parents: readonly string[];
}

export const FIND_START = 0x7fffffff;
export const Found = { readable: 1, unreadable: 2 } as const;

/** The most names in one reply to listChildren. */
export const PAGE_NAMES_MAX = 10_000;

export const ChangeType = { created: 1, updated: 2, deleted: 3 } as const;
export type ChangeType = (typeof ChangeType)[keyof typeof ChangeType];

/** After a `current` batch, the feed's next change sends one `FEED_EVENT`. After any other, there is more to read. */
export const FeedState = { listing: 0, behind: 1, current: 2 } as const;
export type FeedState = (typeof FeedState)[keyof typeof FeedState];

/** The type of a notification whose path is a feed's id. */
export const FEED_EVENT = 1001;

/** The depth of a feed that has no limit. */
export const DEPTH_UNLIMITED = 0x7fffffff;

/** What a cursor holds above its zxid, unless that is an ensemble's own tag. */
export const CursorTag = { plainZxid: 0, notResumable: 1, firstEnsemble: 2 } as const;
