export type { Data, NodeOptions, Operation, OperationResult } from "@pocketzoo/protocol";
export {
  type Acl,
  type AclEntry,
  AuthFailedError,
  AuthRequiredError,
  BadArgumentsError,
  BadVersionError,
  baseName,
  ConnectionLossError,
  childPath,
  EphemeralOnLocalSessionError,
  type Identity,
  InvalidAclError,
  MarshallingError,
  NewConfigNoQuorumError,
  NoAuthError,
  NoChildrenForEphemeralsError,
  NodeExistsError,
  NoNodeError,
  NotEmptyError,
  NotReadOnlyError,
  NoWatcherError,
  OPEN_ACL,
  Permission,
  parentPath,
  QuotaExceededError,
  ReconfigDisabledError,
  ReconfigInProgressError,
  type RequestError,
  RequestTooLargeError,
  RuntimeInconsistencyError,
  SessionExpiredError,
  SessionMovedError,
  type Stat,
  SystemError,
  ThrottledError,
  UnimplementedError,
  UnknownSessionError,
} from "@pocketzoo/protocol";
export {
  type Address,
  type Channel,
  type ChannelListener,
  InvalidOptionError,
  PocketzooError,
} from "@pocketzoo/utilities";
export { digestAclEntry } from "./acls.ts";
export { checkOptions } from "./call-options.ts";
export { checkPath } from "./chroot.ts";
export { Client, type CreateOptions, type DeleteOptions, type VersionOptions } from "./client.ts";
export { type ConnectOptions, connect, connectTo } from "./connect.ts";
export { ClientClosedError, ConnectTimeoutError, TooManyRequestsError } from "./errors.ts";
export type { Change, ChangeBatch, ChangeFeed, ChangesOptions } from "./extensions/changes/types.ts";
export type { FindOptions, FoundNode, ShortStat } from "./extensions/find.ts";
export type { ListOptions } from "./extensions/list.ts";
export type { SessionInfo } from "./extensions/sessions.ts";
export {
  CLIENT_RULES,
  type ClientOptions,
  type Credential,
  resolveOptions,
  type SaslLogin,
  type SessionKey,
} from "./options.ts";
export type { NodeData } from "./requests/fields.ts";
export type { ReadOperation, ReadResult } from "./requests/multi.ts";
export type { CreatedNode, MembershipChange } from "./requests/operations.ts";
export { Alarm, elapsedMs, type Instant, nodeRuntime, now, type Runtime } from "./runtime.ts";
export type { Session } from "./session/session.ts";
export type { ClientEvents, ClientState } from "./session/session-manager.ts";
export { parseConnectString } from "./transport/connect-string.ts";
export type { Endpoint, SessionRenewal } from "./transport/endpoint.ts";
export { type ClientTlsOptions, type ClientTlsOptions as TlsOptions, tcpEndpoint } from "./transport/tcp.ts";
export { sleep, Waiters, type WaitOptions } from "./waits.ts";
export type { ReadOptions, WatchOptions } from "./watches/watch-registry.ts";
export type { WatchEvent, WatchStream } from "./watches/watch-stream.ts";
