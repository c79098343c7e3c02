import {
  type Acl,
  checkDataType,
  checkPathType,
  type Data,
  type Identity,
  Opcode,
  type OperationResult,
  type Reader,
  readAcl,
  readMultiResults,
  readStat,
  readStrings,
  type Stat,
  WatchMode,
  type Writer,
  writeAcl,
  writeCreate,
  writeData,
  writeMulti,
  writeVersion,
} from "@pocketzoo/protocol";
import { callable, flag, validateOptions } from "@pocketzoo/utilities";
import { readRequestPath } from "../requests.ts";
import type { TreeClient } from "../types.ts";
import {
  aclRule,
  checkCreate,
  MEMORY_SETTINGS,
  type MemoryCreateOptions,
  type MemoryOperation,
  type MemoryVersionOptions,
  operationsRule,
  versionOf,
} from "./arguments.ts";
import type { MemoryServer, TreeEvent, Watcher } from "./memory-server.ts";

const withoutWatch = (body: Writer) => body.bool(false);

/** The calls of one session. A `MemoryTree` has a session of its own, and opens further ones. */
export class MemoryClient {
  readonly #server: MemoryServer;
  readonly #client: TreeClient;
  readonly #watchers = new Set<Watcher>();

  constructor(server: MemoryServer, identities: readonly Identity[] = []) {
    this.#server = server;
    // Permissions are cached by list of identities, so the caller must not be able to change this one.
    this.#client = server.connect(identities.map(({ scheme, id }) => ({ scheme, id })));
  }

  /** The `ephemeralOwner` of this session's ephemerals. */
  get sessionId(): bigint {
    return BigInt(this.#client.sessionId);
  }

  /** Returns the path, with its suffix if sequential. */
  create(path: string, data?: Data, options: MemoryCreateOptions = {}): string {
    checkCreate(data, options);
    const write = (body: Writer) => writeCreate(body, path, data, options, MEMORY_SETTINGS);
    return readRequestPath(this.#server.call(this.#client, Opcode.create, checkPathType(path), write));
  }

  get(path: string): { data: Buffer; stat: Stat } {
    const reply = this.#call(Opcode.getData, path, withoutWatch);
    return { data: Buffer.from(reply.buffer() ?? []), stat: readStat(reply) };
  }

  exists(path: string): Stat | undefined {
    this.#server.checkOpen(this.#client, checkPathType(path));
    return this.#server.tree.stat(path) && readStat(this.#call(Opcode.exists, path, withoutWatch));
  }

  children(path: string): string[] {
    return readStrings(this.#call(Opcode.getChildren, path, withoutWatch));
  }

  set(path: string, data: Data, options?: MemoryVersionOptions): Stat {
    const reply = this.#call(Opcode.setData, path, (body) => {
      writeData(body, checkDataType(data), MEMORY_SETTINGS);
      writeVersion(body, versionOf(options));
    });
    return readStat(reply);
  }

  delete(path: string, options?: MemoryVersionOptions): void {
    this.#call(Opcode.delete, path, (body) => writeVersion(body, versionOf(options)));
  }

  /** Applies all operations or none. The error is that of the first to fail, and has its `operationIndex`. */
  multi(operations: readonly MemoryOperation[]): OperationResult[] {
    operationsRule(operations, "operations");
    // A listener may change the caller's list before the results are read.
    const sent = operations.slice();
    const reply = this.#server.call(this.#client, Opcode.multi, undefined, (body) =>
      writeMulti(body, sent, MEMORY_SETTINGS),
    );
    return readMultiResults(reply, sent, MEMORY_SETTINGS);
  }

  getAcl(path: string): { acl: Acl; stat: Stat } {
    const reply = this.#call(Opcode.getAcl, path, () => {});
    return { acl: readAcl(reply), stat: readStat(reply) };
  }

  /** `version` is compared with the node's `aversion`. */
  setAcl(path: string, acl: Acl, options?: MemoryVersionOptions): Stat {
    aclRule(acl, "acl");
    const reply = this.#call(Opcode.setAcl, path, (body) => {
      writeAcl(body, acl);
      writeVersion(body, versionOf(options));
    });
    return readStat(reply);
  }

  /** This session's ephemeral nodes whose paths start with `prefix`. */
  getEphemerals(prefix = "/"): string[] {
    return readStrings(this.#call(Opcode.getEphemerals, prefix, () => {}));
  }

  /**
   * Calls `listener` for each change to a node that this session may read, until the returned function is called. The
   * node need not exist. A recursive watch reports descendants in place of `childrenChanged`.
   *
   * Listeners run in the order of the changes, before the outermost write returns, and may write themselves. If one
   * throws, the others still run, and then that write throws the first error although it took effect.
   */
  watch(path: string, listener: (event: TreeEvent) => void, options: { recursive?: boolean } = {}): () => void {
    callable(listener, "listener");
    validateOptions(options, { recursive: flag });
    const watcher = this.#server.watcher(this.#client, listener);
    const mode = options.recursive ? WatchMode.recursive : WatchMode.persistent;
    this.#call(Opcode.addWatch, path, (body) => body.int(mode), watcher);
    this.#watchers.add(watcher);
    return () => {
      this.#watchers.delete(watcher);
      watcher.stop();
    };
  }

  protected closeSession(): void {
    if (!this.#server.tree.sessions.has(this.#client.sessionId)) return;
    for (const watcher of this.#watchers) watcher.stop();
    this.#watchers.clear();
    this.#server.call(this.#client, Opcode.closeSession, undefined, () => {});
  }

  #call(opcode: number, path: string, writeRest: (body: Writer) => void, client = this.#client): Reader {
    return this.#server.call(client, opcode, checkPathType(path), (body) => writeRest(body.string(path)));
  }
}
