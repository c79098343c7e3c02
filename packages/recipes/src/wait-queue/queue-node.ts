import {
  baseName,
  type CreatedNode,
  childPath,
  type Data,
  NoNodeError,
  type Operation,
  type Session,
} from "@pocketzoo/client";
import { abortable, ignore, onAbort } from "@pocketzoo/utilities";
import { type Coordinator, checkCoordinator } from "../common/coordinator.ts";
import { writeOnce } from "../common/exactly-once.ts";
import { pace } from "../common/pacing.ts";
import { awaitCleanUp, retry, unlessMissing } from "../common/retry.ts";
import { LockLostError, LockReleasedError } from "../errors.ts";
import { createInDirectory } from "./directories.ts";
import { Lifetime } from "./lifetime.ts";

/** Shared, since a stack trace would cost more than the rest of a release. */
const RELEASED = new LockReleasedError("The grant was released. Acquire it again to go on.");

const QUEUED = { ephemeral: true, sequential: true, parents: "container" } as const;

/**
 * A uniquely named ephemeral node, from before its creation until it is certainly gone. It ends with `LockLostError` if
 * it is lost, or with the reason it was discarded for.
 *
 * Invariant: it ends before its deletion is sent, and a node that was or may have been created is deleted once it has
 * ended, unless its session ends first.
 */
export class QueueNode extends Lifetime {
  readonly zk: Coordinator;
  readonly session: Session;
  /** On the monotonic clock. */
  readonly askedAtMs: number;
  /** Set by `create`. */
  path = "";
  /** The node's czxid. Its creator may set it; otherwise `confirm` does. */
  token = 0n;
  /** A multi that deletes the node together with others. If it fails, the node is deleted alone. */
  deleteOperations: readonly Operation[] | undefined;
  /** The first request to delete it found it gone, so someone else had deleted it. */
  wasFoundDeleted = false;

  #creation: Promise<void> | undefined;
  #tracking: Promise<void> | undefined;
  #removal: Promise<void> | undefined;
  #isRemovedElsewhere: Promise<boolean> | undefined;

  constructor(zk: Coordinator, session: Session) {
    super(zk.runtime);
    this.zk = zk;
    this.session = session;
    this.askedAtMs = zk.runtime.monotonicMs();
    this.onEnd(onAbort(session.signal, () => this.lose("its session ended", session.signal.reason)));
  }

  get name(): string {
    return baseName(this.path);
  }

  /** Call before creating the node: the create then brings the lease up to date, and a grant needs no round trip for it. */
  keepLeased(): void {
    this.onEnd(this.session.keepLeased());
  }

  /** Creates a sequential node under `directory`. `namePrefix` must be unique within the session. */
  enqueue(directory: string, namePrefix: string, data: Data | undefined): Promise<void> {
    const prefix = childPath(directory, namePrefix);
    const create = () => this.zk.createWithStat(prefix, data, QUEUED);
    return this.create(prefix, () => createInDirectory(this.zk, directory, create));
  }

  /** `create` makes the one ephemeral node whose path starts with `prefix`, and resolves with that node or its path. */
  create(prefix: string, create: () => Promise<string | CreatedNode>): Promise<void> {
    const lookUp = async (): Promise<string | undefined> => (await this.zk.getEphemerals(prefix))[0];
    const ending = { throwIfAborted: () => this.throwIfEnded() };
    this.#creation = writeOnce(this.zk, this.session, ending, create, lookUp).then((created) => {
      this.path = typeof created === "string" ? created : created.path;
      if (typeof created !== "string") this.token = created.stat.czxid;
      this.#creation = undefined;
      // Deferred so that a release made in this turn is sent first, since the next holder is waiting for it.
      this.monitor(() => this.zk.runtime.defer(() => this.#tracking ?? this.#track()));
    });
    return this.unlessEnded(this.#creation);
  }

  /** Resolves once `token` is known. */
  async confirm(): Promise<void> {
    if (this.token === 0n) await (this.#tracking ?? this.#track());
    this.throwIfEnded();
  }

  lose(how: string, cause?: unknown): void {
    if (!this.hasEnded) this.discard(this.lossError(how, cause));
  }

  lossError(how: string, cause?: unknown): LockLostError {
    const message = `${JSON.stringify(this.path)} was lost: ${how}. Stop the work it protects, and acquire it again.`;
    return new LockLostError(message, { cause });
  }

  /** Resolves once the node is gone, or after a session timeout. A lost node is not waited for. */
  release(): Promise<void> {
    if (this.reason instanceof LockLostError) return Promise.resolve();
    return awaitCleanUp(this.zk, this.discard(RELEASED));
  }

  /** Releases the nodes through `remove`, which deletes them. If that fails, each is deleted in the usual way. */
  static async releaseThrough(
    nodes: readonly QueueNode[],
    remove: () => Promise<unknown>,
    reason: Error = RELEASED,
  ): Promise<void> {
    for (const node of nodes) node.throwIfEnded();
    const removed = Promise.resolve().then(remove);
    const isRemoved = removed.then(() => true).catch(() => false);
    // Set on all before any ends, since the end of one may discard the others.
    for (const node of nodes) node.#isRemovedElsewhere = isRemoved;
    for (const node of nodes) node.discard(reason);
    await removed;
  }

  /** Ends the node and deletes it. The promise may be ignored. */
  discard(reason: unknown): Promise<void> {
    if (!this.hasEnded) {
      this.end(reason);
      this.#removal = this.#remove();
      this.#removal.catch(ignore);
    }
    // A listener of the signal gets here before the removal has begun.
    return this.#removal ?? Promise.resolve().then(() => this.#removal);
  }

  /** Reads the token and watches for deletion. The watch needs no signal, since the node's deletion consumes it. */
  #track(): Promise<void> | undefined {
    if (this.hasEnded) return undefined;
    const { zk, path, signal } = this;
    const deleted = (): void => this.lose("its node was deleted");
    const read = () => zk.get(path, { watch: ({ type }) => (type === "deleted" ? deleted() : this.#track()) });
    this.#tracking = abortable(retry(zk, signal, read), signal).then(
      ({ stat }) => {
        this.token = stat.czxid;
      },
      (error) => (error instanceof NoNodeError ? deleted() : void this.discard(error)),
    );
    return this.#tracking;
  }

  async #remove(): Promise<void> {
    if (this.#creation) await this.#creation.catch(ignore);
    if (this.#isRemovedElsewhere && (await this.#isRemovedElsewhere)) return;
    const { zk, path, deleteOperations } = this;
    const { signal } = this.session;
    if (path === "") return;
    let attemptCount = this.#isRemovedElsewhere || deleteOperations ? 1 : 0;
    const deleteSingly = (): Promise<void> => {
      attemptCount++;
      return zk.delete(path);
    };
    try {
      if (deleteOperations && (await retry(zk, signal, () => zk.multi(deleteOperations)).catch(ignore))) return;
      try {
        await retry(zk, signal, deleteSingly);
      } catch (error) {
        unlessMissing(error);
        this.wasFoundDeleted = attemptCount === 1;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }
}

/**
 * Runs `attempt` with a fresh node, and again whenever that node is lost, in the next session if need be.
 * The node survives only if the attempt returns something other than null.
 */
export async function contend<Result>(
  zk: Coordinator,
  signal: AbortSignal | undefined,
  attempt: (node: QueueNode) => Promise<Result>,
): Promise<Result> {
  checkCoordinator(zk);
  for (;;) {
    await pace(zk);
    const node = new QueueNode(zk, await zk.connected(signal && { signal }));
    const unsubscribe = onAbort(signal, () => node.discard(signal?.reason));
    try {
      const result = await attempt(node);
      if (result === null) await abortable(node.release(), signal);
      else node.throwIfEnded();
      return result;
    } catch (error) {
      node.discard(error);
      signal?.throwIfAborted();
      if (!(node.reason instanceof LockLostError)) throw node.reason;
    } finally {
      unsubscribe();
    }
  }
}
