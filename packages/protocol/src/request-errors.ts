import { PocketzooError, type PocketzooErrorOptions } from "@pocketzoo/utilities";
import { ErrorCode, MarshallingError } from "./errors.ts";

export interface RequestErrorOptions extends PocketzooErrorOptions {
  readonly path?: string | undefined;
}

/** What the errors that a reply can carry have in common. Test for a subclass, or for `PocketzooError`. */
class RequestError extends PocketzooError {
  /** The node that the request named, if it named one. */
  readonly path: string | undefined;
  /** In a failed multi, the position of the operation that caused it. */
  operationIndex: number | undefined;

  constructor(message: string, options?: RequestErrorOptions) {
    super(message, options);
    this.path = options?.path;
  }
}

export type { RequestError };

/** The server failed, or sent an unknown code. */
export class SystemError extends RequestError {
  static override readonly code = "SYSTEM";
}

/** The operation was skipped, because an earlier one of its multi failed. */
export class RuntimeInconsistencyError extends RequestError {
  static override readonly code = "RUNTIME_INCONSISTENCY";
}

/** No reply came. A write may or may not have happened. */
export class ConnectionLossError extends RequestError {
  static override readonly code = "CONNECTION_LOSS";
}

/** The server lacks the operation, or has TTL nodes off. */
export class UnimplementedError extends RequestError {
  static override readonly code = "UNIMPLEMENTED";
}

/** A path or membership is bad, or the request is past one of the server's limits. */
export class BadArgumentsError extends RequestError {
  static override readonly code = "BAD_ARGUMENTS";
}

/** The server does not know the session. */
export class UnknownSessionError extends RequestError {
  static override readonly code = "UNKNOWN_SESSION";
}

/** The new membership would have no quorum. */
export class NewConfigNoQuorumError extends RequestError {
  static override readonly code = "NEW_CONFIG_NO_QUORUM";
}

/** Another change of members is running. */
export class ReconfigInProgressError extends RequestError {
  static override readonly code = "RECONFIG_IN_PROGRESS";
}

/** The node is missing, or for a create its parent. */
export class NoNodeError extends RequestError {
  static override readonly code = "NO_NODE";
}

/** The node's ACL denies the request. */
export class NoAuthError extends RequestError {
  static override readonly code = "NO_AUTH";
}

/** The node has another version. */
export class BadVersionError extends RequestError {
  static override readonly code = "BAD_VERSION";
}

/** The parent is ephemeral. */
export class NoChildrenForEphemeralsError extends RequestError {
  static override readonly code = "NO_CHILDREN_FOR_EPHEMERALS";
}

/** The path is taken. */
export class NodeExistsError extends RequestError {
  static override readonly code = "NODE_EXISTS";
}

/** The node has children. */
export class NotEmptyError extends RequestError {
  static override readonly code = "NOT_EMPTY";
}

/** The session has ended, and its ephemeral nodes with it. */
export class SessionExpiredError extends RequestError {
  static override readonly code = "SESSION_EXPIRED";
}

/** The ACL is empty or malformed, has over 256 entries once `auth` is expanded, or has `auth` with no login. */
export class InvalidAclError extends RequestError {
  static override readonly code = "INVALID_ACL";
}

/** The server refused the credentials. */
export class AuthFailedError extends RequestError {
  static override readonly code = "AUTH_FAILED";
}

/** Another connection has resumed the session. */
export class SessionMovedError extends RequestError {
  static override readonly code = "SESSION_MOVED";
}

/** A write reached a read-only server. */
export class NotReadOnlyError extends RequestError {
  static override readonly code = "NOT_READ_ONLY";
}

/** Apache ZooKeeper's local sessions cannot own ephemeral nodes. */
export class EphemeralOnLocalSessionError extends RequestError {
  static override readonly code = "EPHEMERAL_ON_LOCAL_SESSION";
}

/** There is no such watch. */
export class NoWatcherError extends RequestError {
  static override readonly code = "NO_WATCHER";
}

/** `reconfigEnabled` is off, or the ensemble uses `discover` and so chooses its own members. */
export class ReconfigDisabledError extends RequestError {
  static override readonly code = "RECONFIG_DISABLED";
}

/** The server accepts only authenticated clients. */
export class AuthRequiredError extends RequestError {
  static override readonly code = "AUTH_REQUIRED";
}

/**
 * The request would pass a hard quota, the limit on nodes or watches, or the room in the peers' memory or on their
 * disks. Deleting nodes always works.
 */
export class QuotaExceededError extends RequestError {
  static override readonly code = "QUOTA_EXCEEDED";
}

/** An overloaded Apache ZooKeeper dropped the request. */
export class ThrottledError extends RequestError {
  static override readonly code = "THROTTLED";
}

type Explanation = readonly [
  type: new (message: string, options?: RequestErrorOptions) => PocketzooError,
  cause: string,
  advice: string,
  remedy?: PocketzooErrorOptions["remedy"],
];

const EXPLANATIONS: Record<Exclude<ErrorCode, typeof ErrorCode.ok>, Explanation> = {
  [ErrorCode.systemError]: [SystemError, "The server failed internally", "See the server's log."],
  [ErrorCode.runtimeInconsistency]: [
    RuntimeInconsistencyError,
    "The operation was skipped",
    "An earlier operation of its multi failed.",
  ],
  [ErrorCode.connectionLoss]: [
    ConnectionLossError,
    "The connection broke before the reply arrived",
    "A write may or may not have happened: check before you repeat it.",
  ],
  [ErrorCode.marshallingError]: [
    MarshallingError,
    "The server could not decode the request",
    "Check that its version supports the operation.",
  ],
  [ErrorCode.unimplemented]: [
    UnimplementedError,
    "The server does not offer this operation",
    "Check its version and settings. TTL nodes need ttlNodes (extendedTypesEnabled in zoo.cfg). " +
      "To change the membership, start the peer with peers, listing its own address.",
  ],
  [ErrorCode.badArguments]: [
    BadArgumentsError,
    "The server refused the arguments",
    "Check the path and the options, and the server's limits pathDepthMax and multiOperationsMax.",
  ],
  [ErrorCode.unknownSession]: [
    UnknownSessionError,
    "The server does not know this session",
    "Repeat the request in a new session.",
  ],
  [ErrorCode.newConfigNoQuorum]: [
    NewConfigNoQuorumError,
    "The new membership would have no quorum",
    "Start the new voters and let them sync first.",
  ],
  [ErrorCode.reconfigInProgress]: [
    ReconfigInProgressError,
    "Another membership change is running",
    "Try again when it has finished.",
  ],
  [ErrorCode.noNode]: [
    NoNodeError,
    "No such node",
    "Check the path.",
    { condition: "If a create lacks its parent", action: "enable", option: "parents" },
  ],
  [ErrorCode.noAuth]: [NoAuthError, "The ACL denies access", "Authenticate as an identity that has the permission."],
  [ErrorCode.badVersion]: [
    BadVersionError,
    "The version does not match",
    "Read it again and retry with the current version.",
  ],
  [ErrorCode.noChildrenForEphemerals]: [
    NoChildrenForEphemeralsError,
    "The parent is ephemeral and cannot have children",
    "Use a persistent or container parent.",
  ],
  [ErrorCode.nodeExists]: [NodeExistsError, "The node already exists", "Set its data instead, or choose another name."],
  [ErrorCode.notEmpty]: [
    NotEmptyError,
    "The node has children",
    "Delete them first.",
    { condition: "To delete them with it", action: "enable", option: "recursive" },
  ],
  [ErrorCode.sessionExpired]: [
    SessionExpiredError,
    "The session has ended, and its ephemeral nodes with it",
    "Repeat the request in a new session if it still makes sense.",
  ],
  [ErrorCode.invalidAcl]: [
    InvalidAclError,
    "The ACL is not valid",
    "Give 1 to 256 entries, each with a known scheme and a well-formed id; the auth scheme needs a login.",
  ],
  [ErrorCode.authFailed]: [
    AuthFailedError,
    "The server refused the credentials",
    "Check the scheme, the user and the password. A connection can hold at most 32 identities.",
  ],
  [ErrorCode.sessionMoved]: [
    SessionMovedError,
    "The session now belongs to another connection",
    "Use each session from one client at a time.",
  ],
  [ErrorCode.notReadOnly]: [
    NotReadOnlyError,
    "The server is read-only because it has no quorum",
    "Write again once the quorum is back.",
  ],
  [ErrorCode.ephemeralOnLocalSession]: [
    EphemeralOnLocalSessionError,
    "A local session cannot own ephemeral nodes",
    "Enable localSessionsUpgradingEnabled on the server.",
  ],
  [ErrorCode.noWatcher]: [NoWatcherError, "No such watch is set", "It may have fired already."],
  [ErrorCode.reconfigDisabled]: [
    ReconfigDisabledError,
    "Membership changes are disabled",
    "If the servers find each other by discovery, start one to add it, and have one leave to remove it. If they have a fixed list, set reconfigEnabled=true on each.",
  ],
  [ErrorCode.authRequired]: [
    AuthRequiredError,
    "The server accepts only authenticated clients",
    "Connect with the sasl or auth option.",
  ],
  [ErrorCode.quotaExceeded]: [
    QuotaExceededError,
    "The request would exceed a hard quota, the limit on nodes or watches, or the room in the peers' memory or on their disks",
    "For a write, delete nodes, which always works, or raise the quota under /zookeeper/quota, or give the peers more memory or disk. For a watch, remove others or raise watchesPerClientMax.",
  ],
  [ErrorCode.throttled]: [ThrottledError, "The server is overloaded and dropped the request", "Try again later."],
};

/** The error for a reply's error field. A code that this release does not know gives a `SystemError`. */
export function errorForCode(code: number, path?: string, options?: ErrorOptions): PocketzooError {
  const known = (EXPLANATIONS as Record<number, Explanation | undefined>)[code];
  const [Type, cause, advice, remedy] = known ?? [
    SystemError,
    `The server answered with error ${code}`,
    "See its log.",
  ];
  const subject = path === undefined ? "" : ` (${JSON.stringify(path)})`;
  return new Type(`${cause}${subject}. ${advice}`, { ...options, path, remedy });
}
