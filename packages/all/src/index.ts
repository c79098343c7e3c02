/**
 * Peers, the client and the recipes, by `import` or `require` from `pocketzoo`. Start with {@link joinEnsemble}.
 *
 * - Whatever has `close()` or `release()` also has `Symbol.asyncDispose`, for `await using`.
 * - Calls that wait take `{ signal }`. Aborting ends the wait, but a write that has been sent may still happen.
 * - An unknown or bad option is refused with {@link InvalidOptionError}.
 * - zxids, tokens and session ids are bigints that can pass 2^53. `JSON.stringify` needs a replacer for them, except in
 *   a peer's status and metrics.
 * - A listener or watch callback that throws or rejects stops nothing. Its error is the `cause` of a process warning
 *   with the code `CALLBACK_THREW`. Listeners on an `AbortSignal` are called by Node, which treats errors as uncaught.
 *
 * @module pocketzoo
 */

// The client is listed by name, because it also exports the plumbing that other packages build on.
export {
  type Acl,
  type AclEntry,
  AuthFailedError,
  AuthRequiredError,
  BadArgumentsError,
  BadVersionError,
  baseName,
  type Change,
  type ChangeBatch,
  type ChangeFeed,
  type ChangesOptions,
  Client,
  ClientClosedError,
  type ClientEvents,
  type ClientOptions,
  type ClientState,
  type ClientTlsOptions,
  ConnectionLossError,
  type ConnectOptions,
  ConnectTimeoutError,
  type CreatedNode,
  type CreateOptions,
  type Credential,
  checkPath,
  childPath,
  connect,
  type Data,
  type DeleteOptions,
  digestAclEntry,
  EphemeralOnLocalSessionError,
  type Identity,
  InvalidAclError,
  InvalidOptionError,
  type ListOptions,
  MarshallingError,
  type MembershipChange,
  NewConfigNoQuorumError,
  NoAuthError,
  NoChildrenForEphemeralsError,
  type NodeData,
  NodeExistsError,
  type NodeOptions,
  NoNodeError,
  NotEmptyError,
  NotReadOnlyError,
  NoWatcherError,
  OPEN_ACL,
  type Operation,
  type OperationResult,
  Permission,
  PocketzooError,
  parentPath,
  QuotaExceededError,
  type ReadOperation,
  type ReadOptions,
  type ReadResult,
  ReconfigDisabledError,
  ReconfigInProgressError,
  type RequestError,
  RequestTooLargeError,
  RuntimeInconsistencyError,
  type SaslLogin,
  type Session,
  SessionExpiredError,
  type SessionInfo,
  type SessionKey,
  SessionMovedError,
  type Stat,
  SystemError,
  ThrottledError,
  TooManyRequestsError,
  UnimplementedError,
  UnknownSessionError,
  type VersionOptions,
  type WaitOptions,
  type WatchEvent,
  type WatchOptions,
  type WatchStream,
} from "@pocketzoo/client";
export type { WaitOptions as PeerWaitOptions } from "@pocketzoo/peer";
export * from "@pocketzoo/peer";
export * from "@pocketzoo/recipes";
