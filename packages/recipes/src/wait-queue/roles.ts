/**
 * The names of queue nodes, chosen so that Curator and kazoo sort them among their own.
 *
 * kazoo waits only for names that end in `__lock__` or `__rlock__` and a number. Curator sorts by the text after its
 * recipe's mark, such as `__WRIT__`, or else by the whole name. A name that serves both has the number twice: first as
 * the client predicts it, where Curator looks, and last as the server assigns it.
 */

const EXCLUSIVE_KINDS = ["lock-", "__lock__", "__WRIT__", "latch-"];
export const LOCK_KINDS: readonly string[] = [...EXCLUSIVE_KINDS, "__rlock__", "__READ__"];
const LEASE_KINDS = ["lease-"];
const MEMBER_KINDS = ["member-"];
export const ALL_KINDS: readonly string[] = [...LOCK_KINDS, ...LEASE_KINDS, ...MEMBER_KINDS];

/** Curator starts the name of each of its queue nodes with this. */
export const CURATOR_PREFIX = "_c_";

export interface WaiterRole {
  /** Its nodes' names, up to the sequence number. */
  readonly prefix: (tag: string, predictedSequence: string) => string;
  /** Whether `prefix` uses the prediction, which costs a read. */
  readonly predicts: boolean;
  /** It waits for earlier nodes of these kinds. */
  readonly blockerKinds: readonly string[];
  /** The kinds that may share its queue. Any other child is foreign. */
  readonly knownKinds: readonly string[];
  /** The Curator recipes that sort its nodes correctly. The others would not wait for it, so they are foreign. */
  readonly curatorKinds: readonly string[];
}

export const MUTEX: WaiterRole = {
  prefix: (tag) => `${tag}-lock-`,
  predicts: false,
  blockerKinds: LOCK_KINDS,
  knownKinds: LOCK_KINDS,
  curatorKinds: ["lock-"],
};

export const WRITER: WaiterRole = {
  ...MUTEX,
  prefix: (tag, predicted) => `${tag}-__WRIT__${predicted}__lock__`,
  predicts: true,
  curatorKinds: ["__WRIT__", "__READ__"],
};

export const READER: WaiterRole = {
  ...WRITER,
  prefix: (tag, predicted) => `${tag}-__READ__${predicted}__rlock__`,
  blockerKinds: EXCLUSIVE_KINDS,
};

export const CANDIDATE: WaiterRole = {
  ...MUTEX,
  prefix: (tag, predicted) => `${predicted}-${tag}__lock__`,
  predicts: true,
  curatorKinds: ["latch-", "lock-"],
};

export const PERMIT: WaiterRole = {
  prefix: (tag) => `${tag}-lease-`,
  predicts: false,
  blockerKinds: LEASE_KINDS,
  knownKinds: LEASE_KINDS,
  curatorKinds: LEASE_KINDS,
};

export const BARRIER_MEMBER: WaiterRole = {
  prefix: (tag) => `${tag}-member-`,
  predicts: false,
  blockerKinds: MEMBER_KINDS,
  knownKinds: MEMBER_KINDS,
  curatorKinds: [],
};
