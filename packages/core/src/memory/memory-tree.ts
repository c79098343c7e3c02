import type { Identity } from "@pocketzoo/protocol";
import { callable, type Rules, validateOptions } from "@pocketzoo/utilities";
import { identitiesRule } from "./arguments.ts";
import { MemoryClient } from "./memory-client.ts";
import { MemoryServer } from "./memory-server.ts";

export interface MemorySessionOptions {
  /** Who the session is to ACLs, taken on trust. `{ scheme: "super", id: "" }` passes every ACL. */
  readonly identities?: readonly Identity[] | undefined;
}

export interface MemoryTreeOptions extends MemorySessionOptions {
  /** The clock for `ctime` and `mtime`, such as `Date.now`. Without one they are 0. */
  readonly now?: (() => number) | undefined;
}

const SESSION_RULES: Rules<MemorySessionOptions> = { identities: identitiesRule };
const TREE_RULES: Rules<MemoryTreeOptions> = { ...SESSION_RULES, now: callable };

/** A session of a `MemoryTree`. It never times out. */
export class MemorySession extends MemoryClient {
  /** Ends its watches and deletes its ephemerals. Later calls but this one throw `SessionExpiredError`. */
  close(): void {
    this.closeSession();
  }
}

/**
 * A watchable tree in memory, with ZooKeeper's rules and errors and a synchronous API. Its own calls belong to a
 * session that never closes.
 *
 * ```ts
 * const tree = new MemoryTree();
 * const stop = tree.watch("/jobs", (event) => console.log(event.type, event.path), { recursive: true });
 * tree.create("/jobs");
 * tree.create("/jobs/job-", "payload", { sequential: true }); // "/jobs/job-0000000000"
 * ```
 */
export class MemoryTree extends MemoryClient {
  readonly #server: MemoryServer;

  constructor(options: MemoryTreeOptions = {}) {
    validateOptions(options, TREE_RULES);
    const server = new MemoryServer(options.now ?? (() => 0));
    super(server, options.identities);
    this.#server = server;
  }

  /** Another session on the same nodes, with its own identities, ephemerals and watches. */
  openSession(options: MemorySessionOptions = {}): MemorySession {
    validateOptions(options, SESSION_RULES);
    return new MemorySession(this.#server, options.identities);
  }
}
