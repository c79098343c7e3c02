export const Opcode = {
  create: 1,
  delete: 2,
  exists: 3,
  getData: 4,
  setData: 5,
  getAcl: 6,
  setAcl: 7,
  getChildren: 8,
  sync: 9,
  ping: 11,
  getChildren2: 12,
  check: 13,
  multi: 14,
  create2: 15,
  reconfig: 16,
  checkWatches: 17,
  removeWatches: 18,
  createContainer: 19,
  createTtl: 21,
  multiRead: 22,
  auth: 100,
  setWatches: 101,
  sasl: 102,
  getEphemerals: 103,
  getAllChildrenNumber: 104,
  setWatches2: 105,
  addWatch: 106,
  whoAmI: 107,
  /** These opcodes are Pocketzoo's own: see extensions.ts. */
  listChildren: 1001,
  openFeed: 1002,
  readFeed: 1003,
  closeFeed: 1004,
  findNodes: 1005,
  /** A client never sends this opcode: the connect request implies it. */
  createSession: -10,
  closeSession: -11,
  /** This opcode is Pocketzoo's own. Its body is the id that the page starts above, as a long. */
  listSessions: 1101,
  /** This opcode is Pocketzoo's own. Its body is the session's id, as a long. */
  revokeSession: 1102,
  /** Marks a failed item, and the end of the list, in a multi. */
  error: -1,
} as const;
export type Opcode = (typeof Opcode)[keyof typeof Opcode];

/** Xids with a fixed meaning. */
export const Xid = { notification: -1, ping: -2, auth: -4, setWatches: -8 } as const;

export const CreateMode = {
  persistent: 0,
  ephemeral: 1,
  sequential: 2,
  ephemeralSequential: 3,
  container: 4,
  ttl: 5,
  sequentialTtl: 6,
} as const;
export type CreateMode = (typeof CreateMode)[keyof typeof CreateMode];

export const EventType = { created: 1, deleted: 2, dataChanged: 3, childrenChanged: 4 } as const;
export type EventType = (typeof EventType)[keyof typeof EventType];

/** The argument of addWatch. */
export const WatchMode = { persistent: 0, recursive: 1 } as const;

/** The argument of checkWatches and removeWatches. */
export const WatcherType = { children: 1, data: 2, any: 3, persistent: 4, recursive: 5 } as const;

/** The version argument that matches every version. */
export const ANY_VERSION = -1;

/** ZooKeeper's `jute.maxbuffer`: the longest request, not counting its length prefix. */
export const REQUEST_BYTES_MAX = 1_048_575;

export const PASSWORD_BYTES = 16;
