import { EventEmitter } from "node:events";
import {
  type Acl,
  CONFIG_PATH,
  createOpcode,
  type Data,
  type Identity,
  NODE_RULES,
  type NodeOptions,
  Opcode,
  type Operation,
  type OperationResult,
  type Stat,
  WatcherType,
} from "@pocketzoo/protocol";
import { abortSignal, anything, emitSafely, flag, list, must, oneOf, type Rules } from "@pocketzoo/utilities";
import { checkOptions, rejectInvalid } from "./call-options.ts";
import { Feed } from "./extensions/changes/feed.ts";
import type { ChangeFeed, ChangesOptions } from "./extensions/changes/types.ts";
import { type FindOptions, type FoundPage, findNodes } from "./extensions/find.ts";
import { type ListOptions, listInPages } from "./extensions/list.ts";
import { listSessions, revokeSession, type SessionInfo } from "./extensions/sessions.ts";
import { checkCredential } from "./options.ts";
import type { NodeData } from "./requests/fields.ts";
import { MULTI, MULTI_READ, type ReadOperation, type ReadResult } from "./requests/multi.ts";
import * as Request from "./requests/operations.ts";
import { explainRefusal } from "./requests/reconfig.ts";
import type { RequestQueue } from "./requests/request-queue.ts";
import type { RequestType } from "./requests/request-type.ts";
import { createWithParents, deleteSubtree } from "./requests/subtrees.ts";
import type { Runtime } from "./runtime.ts";
import type { Session } from "./session/session.ts";
import type { ClientEvents, ClientState, SessionManager } from "./session/session-manager.ts";
import type { WaitOptions } from "./waits.ts";
import type { ReadOptions, WatchOptions, WatchRegistry } from "./watches/watch-registry.ts";
import type { WatchStream } from "./watches/watch-stream.ts";

export interface CreateOptions extends NodeOptions, WaitOptions {
  /** Create missing ancestors: as persistent nodes, or as containers. */
  readonly parents?: boolean | "container" | undefined;
}

export interface VersionOptions extends WaitOptions {
  /** Fail with `BadVersionError` unless the node has this version. */
  readonly version?: number | undefined;
}

export interface DeleteOptions extends VersionOptions {
  /** Delete its descendants first. This takes many requests and is not atomic. */
  readonly recursive?: boolean | undefined;
}

type CheckWatchesOptions = WaitOptions & { readonly type?: keyof typeof WatcherType };
type CloseOptions = { readonly keepSession?: boolean };

const NO_OPTIONS = {};
const CREATE_RULES: Rules<CreateOptions> = {
  ...NODE_RULES,
  parents: oneOf(true, false, "container"),
  signal: abortSignal,
};
const VERSION_RULES: Rules<VersionOptions> = { version: anything, signal: abortSignal };
const DELETE_RULES: Rules<DeleteOptions> = { version: anything, recursive: flag, signal: abortSignal };
const CHECK_WATCHES_RULES: Rules<CheckWatchesOptions> = {
  type: oneOf(...Object.keys(WatcherType)),
  signal: abortSignal,
};
const CHANGE_RULES: Rules<Request.MembershipChange> = {
  joining: list,
  leaving: list,
  members: list,
  fromVersion: must("a bigint", (value) => typeof value === "bigint", "a bigint"),
};
const CLOSE_RULES: Rules<CloseOptions> = { keepSession: flag };

/**
 * A ZooKeeper client. Requests run in the order they are made, and each under the session it was made in.
 *
 * When the connection breaks, requests in flight fail with `ConnectionLossError` and new ones wait for the next
 * connection. When the session expires, or no server is reached for a whole session timeout, waiting requests fail with
 * `SessionExpiredError` and the client opens a new session, with the same credentials and `watch()` streams.
 *
 * Aborting a request's signal ends the wait; a write that has been sent may still happen.
 *
 * Any number of requests may be made at once, up to `pendingRequestsMax`. While a lease is kept over TCP, the client
 * sends only as much as the server answers in about a twentieth of the session timeout, so that renewals can go ahead
 * of the rest. Replies are handled in slices of about 5 ms, with timers and I/O in between.
 */
export class Client extends EventEmitter<ClientEvents> implements AsyncDisposable {
  /** The clocks, timers and randomness that recipes use. */
  readonly runtime: Runtime;
  readonly #manager: SessionManager;
  readonly #requests: RequestQueue;
  readonly #watches: WatchRegistry;

  /** Use `connect` or `connectTo`. */
  constructor(manager: SessionManager) {
    super();
    this.runtime = manager.settings.runtime;
    this.#manager = manager;
    this.#requests = manager.requests;
    this.#watches = manager.watches;
    manager.emit = (name, ...details) => emitSafely(this, name, ...details);
  }

  /** Each state but the first is also an event. */
  get state(): ClientState {
    return this.#manager.state;
  }

  /** The latest session. While the state is `expired` it is the one that ended. */
  get session(): Session {
    return this.#manager.session as Session;
  }

  /** The endpoint in use, while connected. */
  get serverName(): string | undefined {
    return this.#manager.serverName;
  }

  /** Whether the latest connection went to a server that takes no writes. */
  get readOnly(): boolean {
    return this.#manager.readOnly;
  }

  /** Resolves with the session as soon as the client is connected. */
  connected(options?: WaitOptions): Promise<Session> {
    return rejectInvalid(options) ?? this.#manager.connected(options?.signal);
  }

  /** Resolves with the new node's path, including any sequence number. */
  create(path: string, data?: Data, options?: CreateOptions): Promise<string> {
    return rejectInvalid(options, CREATE_RULES) ?? this.#create(Request.CREATE, Opcode.create, path, data, options);
  }

  /** As `create`, with the new node's Stat. */
  createWithStat(path: string, data?: Data, options?: CreateOptions): Promise<Request.CreatedNode> {
    return (
      rejectInvalid(options, CREATE_RULES) ??
      this.#create(Request.CREATE_WITH_STAT, Opcode.create2, path, data, options)
    );
  }

  /** Deletes a node, which must have no children unless `recursive` is given. */
  delete(path: string, options?: DeleteOptions): Promise<void> {
    const refused = rejectInvalid(options, DELETE_RULES);
    if (refused) return refused;
    if (options?.recursive) return deleteSubtree(this.#manager, path, options.version, options.signal);
    return this.#requests.send(Request.DELETE, path, options?.version, options?.signal);
  }

  /** Reads a node's data, as a Buffer, and its Stat. */
  get(path: string, options?: ReadOptions): Promise<NodeData> {
    return this.#watches.read(Request.GET, path, options);
  }

  /** Replaces a node's data, and resolves with its new Stat. */
  set(path: string, data: Data, options?: VersionOptions): Promise<Stat> {
    return (
      rejectInvalid(options, VERSION_RULES) ??
      this.#requests.send(Request.SET, path, { data, version: options?.version }, options?.signal)
    );
  }

  /** Resolves with null if there is no such node; a `watch` then waits for its creation. */
  exists(path: string, options?: ReadOptions): Promise<Stat | null> {
    return this.#watches.read(Request.EXISTS, path, options);
  }

  /** Resolves with names, in no particular order. */
  children(path: string, options?: ReadOptions): Promise<string[]> {
    return this.#watches.read(Request.CHILDREN, path, options);
  }

  /** As `children`, with the parent's Stat. */
  childrenWithStat(path: string, options?: ReadOptions): Promise<{ children: string[]; stat: Stat }> {
    return this.#watches.read(Request.CHILDREN_WITH_STAT, path, options);
  }

  /**
   * The children's names in sorted order, fetched in pages as the loop asks for them. A child that is there throughout
   * comes exactly once. The peer stores children unsorted, so a long listing takes several passes over them. Apache
   * ZooKeeper sends them all in one page.
   */
  list(path: string, options?: ListOptions): AsyncIterableIterator<string> {
    return listInPages(this.#manager.links, path, options);
  }

  /** @internal The nodes at or below `path` that a query finds, in pages. A node may come twice. */
  findNodes(path: string, options: FindOptions): AsyncIterableIterator<FoundPage> {
    return findNodes(this.#manager.links, path, options);
  }

  /** How many nodes there are beneath the path. */
  countDescendants(path: string, options?: WaitOptions): Promise<number> {
    return rejectInvalid(options) ?? this.#requests.send(Request.COUNT_DESCENDANTS, path, undefined, options?.signal);
  }

  /** This session's ephemeral nodes whose paths start with `prefix`. */
  getEphemerals(prefix = "/", options?: WaitOptions): Promise<string[]> {
    return rejectInvalid(options) ?? this.#requests.send(Request.GET_EPHEMERALS, prefix, undefined, options?.signal);
  }

  /** Brings this client's server up to date with the leader, so that the next read sees every earlier write. */
  sync(path = "/", options?: WaitOptions): Promise<void> {
    return rejectInvalid(options) ?? this.#requests.send(Request.SYNC, path, undefined, options?.signal);
  }

  /** Applies all operations or none. The error is that of the first to fail, and has its `operationIndex`. */
  multi(operations: readonly Operation[], options?: WaitOptions): Promise<OperationResult[]> {
    return rejectInvalid(options) ?? this.#requests.send(MULTI, undefined, snapshot(operations), options?.signal);
  }

  /** Reads several nodes in one request. Each read succeeds or fails by itself. */
  multiRead(operations: readonly ReadOperation[], options?: WaitOptions): Promise<ReadResult[]> {
    return rejectInvalid(options) ?? this.#requests.send(MULTI_READ, undefined, snapshot(operations), options?.signal);
  }

  /** Reads a node's ACL and Stat. */
  getAcl(path: string, options?: WaitOptions): Promise<{ acl: Acl; stat: Stat }> {
    return rejectInvalid(options) ?? this.#requests.send(Request.GET_ACL, path, undefined, options?.signal);
  }

  /** `version` is compared with the node's `aversion`. */
  setAcl(path: string, acl: Acl, options?: VersionOptions): Promise<Stat> {
    return (
      rejectInvalid(options, VERSION_RULES) ??
      this.#requests.send(Request.SET_ACL, path, { acl, version: options?.version }, options?.signal)
    );
  }

  /** Adds an identity, for this connection and every later one. A refusal also breaks the connection. */
  async addAuth(scheme: string, credential: Data, options?: WaitOptions): Promise<void> {
    return rejectInvalid(options) ?? this.#manager.addAuth(checkCredential({ scheme, credential }), options?.signal);
  }

  /** The identities that the server knows this connection by. */
  whoAmI(options?: WaitOptions): Promise<Identity[]> {
    return rejectInvalid(options) ?? this.#requests.send(Request.WHO_AM_I, undefined, undefined, options?.signal);
  }

  /** Resolves once the watch is registered. The node need not exist. The stream lasts across sessions. */
  watch(path: string, options: WatchOptions = NO_OPTIONS): Promise<WatchStream> {
    return this.#watches.stream(path, options);
  }

  /** The changes to a subtree, with their values, in order and across connections. The node need not exist. */
  changes(path: string, options?: ChangesOptions): Promise<ChangeFeed> {
    return Feed.open(this.#manager, path, options);
  }

  /** Whether the server holds a watch on the path. `persistent` and `recursive` need ZooKeeper 3.9. */
  async checkWatches(path: string, options?: CheckWatchesOptions): Promise<boolean> {
    const { type = "any", signal } = checkOptions(options, CHECK_WATCHES_RULES);
    return this.#requests.send(Request.CHECK_WATCHES, path, WatcherType[type], signal);
  }

  /**
   * Removes all of this client's watches on the path, and resolves with whether there were any. Streams end, and
   * one-shot watches get `resync`. To remove just one watch, abort its signal.
   */
  removeWatches(path: string, options?: WaitOptions): Promise<boolean> {
    return rejectInvalid(options) ?? this.#watches.removeAll(path, options?.signal);
  }

  /** Reads the ensemble's membership, whatever the chroot. */
  getConfig(options?: ReadOptions): Promise<NodeData> {
    return this.#watches.read(Request.GET_CONFIG, CONFIG_PATH, options);
  }

  /** Resolves with the new configuration. */
  reconfig(change: Request.MembershipChange, options?: WaitOptions): Promise<NodeData> {
    return (
      rejectInvalid(change, CHANGE_RULES) ??
      rejectInvalid(options) ??
      this.#requests
        .send(Request.RECONFIG, undefined, change, options?.signal)
        .catch((error: unknown) => explainRefusal(error, change, () => this.getConfig(options)))
    );
  }

  /** The ensemble's sessions, oldest first. Pocketzoo only. */
  sessions(options?: WaitOptions): Promise<SessionInfo[]> {
    return rejectInvalid(options) ?? listSessions(this.#manager.links, options?.signal);
  }

  /**
   * Stops another session from writing, renewing or resuming, and resolves with whether it exists. It expires a whole
   * timeout later, when its lease has run out. For the super user, and Pocketzoo only.
   */
  revokeSession(id: bigint, options?: WaitOptions): Promise<boolean> {
    return rejectInvalid(options) ?? revokeSession(this.#manager.links, id, options?.signal);
  }

  /**
   * Lets requests in flight finish, ends the session and frees everything, within `closeTimeoutMs`. Rejects only
   * for a wrong option. With `keepSession` it only disconnects, so that another client can resume the session.
   */
  close(options?: CloseOptions): Promise<void> {
    return rejectInvalid(options, CLOSE_RULES) ?? this.#manager.close(!options?.keepSession);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #create<Result>(
    types: Request.CreateTypes<Result>,
    plainOpcode: Opcode,
    path: string,
    data: Data | undefined,
    nodeOptions: CreateOptions = NO_OPTIONS,
  ): Promise<Result> {
    const type = types[createOpcode(nodeOptions, plainOpcode)] as RequestType<Request.CreateArguments, Result>;
    const { parents, signal } = nodeOptions;
    if (parents)
      return createWithParents(this.#manager, type, path, { data, nodeOptions }, parents === "container", signal);
    return this.#requests.send(type, path, { data, nodeOptions }, signal);
  }
}

/** The reply is read against the list, which the caller may reuse meanwhile. Encoding reports a list that is none. */
function snapshot<Item>(items: readonly Item[]): readonly Item[] {
  return Array.isArray(items) ? items.slice() : items;
}
