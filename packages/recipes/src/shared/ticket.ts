import {
  abortable,
  childPath,
  type Data,
  ignore,
  LightSignal,
  NoNodeError,
  type Operation,
  onAbort,
  type Session,
} from "@pocketzoo/client";
import { LockLostError, LockReleasedError } from "../errors.ts";
import { type Coordinator, checkCoordinator, randomTag } from "./coordinator.ts";
import { writeOnce } from "./once.ts";
import { bounded, retry, unlessMissing } from "./retry.ts";

/** One for all, since a stack trace would cost more than the rest of a release. */
const RELEASED = new LockReleasedError("The grant was released. Acquire it again to go on.");

/**
 * A uniquely named ephemeral node, from before its creation until it is certainly gone.
 *
 * Invariant: `signal` aborts before the node's deletion is sent, and a node that was or may have been created is
 * deleted once `signal` has aborted, unless its session ends first.
 */
export class Ticket {
  readonly zk: Coordinator;
  readonly session: Session;
  /** Aborts with `LockLostError` if the ticket is taken away, or with the reason it was discarded for. */
  readonly signal: LightSignal = new LightSignal();
  /** Set by `enter`. */
  path = "";
  /** The node's czxid, set by `confirm`. */
  token = 0n;
  /** A multi that deletes the node and does more besides. If it fails, the node alone is deleted. */
  farewell: readonly Operation[] | undefined;

  #stopRenewing = ignore;
  #creation: Promise<unknown> | undefined;
  #tracking: Promise<void> | undefined;
  #removal: Promise<void> | undefined;

  constructor(zk: Coordinator, session: Session) {
    this.zk = zk;
    this.session = session;
    const unfollowSession = onAbort(session.signal, () => this.lose("its session ended", session.signal.reason));
    onAbort(this.signal, () => {
      unfollowSession();
      this.#stopRenewing();
    });
  }

  /** Call before entering: the create then brings the lease up to date, and a grant needs no round trip for it. */
  keepLeased(): void {
    if (!this.signal.aborted) this.#stopRenewing = this.session.keepLeased();
  }

  /** Joins the line under `directory`, as `<tag>-<kind><sequence number>`. */
  enterLine(directory: string, kind: string, data: Data | undefined): Promise<void> {
    const prefix = childPath(directory, `${randomTag(this.zk)}-${kind}`);
    const options = { ephemeral: true, sequential: true, parents: "container" } as const;
    return this.enter(prefix, () => this.zk.create(prefix, data, options));
  }

  /** `create` makes the one ephemeral node whose path starts with `prefix`, and resolves with that path. */
  async enter(prefix: string, create: () => Promise<string>): Promise<void> {
    const lookUp = async (): Promise<string | undefined> => (await this.zk.getEphemerals(prefix))[0];
    const creation = writeOnce(this.zk, this.session, this.signal, create, lookUp).then(async (path) => {
      this.path = path;
      // A release made in this turn leaves first: the next holder waits for that, and not for this ticket's reading.
      await new Promise<void>((resolve) => this.zk.runtime.defer(resolve));
      this.#track();
    });
    this.#creation = creation.catch(ignore);
    await abortable(creation, this.signal);
    this.#creation = undefined;
  }

  /** Resolves once `token` is known and the node's deletion by anyone else would be noticed. */
  async confirm(): Promise<void> {
    await this.#tracking;
    this.signal.throwIfAborted();
  }

  lose(how: string, cause?: unknown): void {
    if (this.signal.aborted) return;
    const message = `${JSON.stringify(this.path)} was lost: ${how}. Stop the work it protects, and acquire it again.`;
    this.discard(new LockLostError(message, { cause }));
  }

  /** Resolves once the node is gone, or after a session timeout. A lost ticket is not waited for. */
  release(): Promise<void> {
    if (this.signal.reason instanceof LockLostError) return Promise.resolve();
    return bounded(this.zk, this.discard(RELEASED));
  }

  /** Gives the ticket up through `remove`, which deletes the node. If that fails, it is deleted in the usual way. */
  async releaseThrough(remove: () => Promise<unknown>): Promise<void> {
    this.signal.throwIfAborted();
    const removed = Promise.resolve().then(remove);
    this.#end(RELEASED, () => removed.then(ignore, () => this.#remove()));
    await removed;
  }

  /** The promise may be ignored. */
  discard(reason: unknown): Promise<void> {
    if (!this.signal.aborted) this.#end(reason, () => this.#remove());
    // A listener of the signal gets here before the removal has begun.
    return this.#removal ?? Promise.resolve().then(() => this.#removal);
  }

  #end(reason: unknown, remove: () => Promise<void>): void {
    this.signal.abort(reason);
    this.#removal = remove();
    this.#removal.catch(ignore);
  }

  /** The watch needs no signal, since the node's deletion uses it up. */
  #track(): void {
    const { zk, path, signal } = this;
    if (signal.aborted) return;
    const deleted = (): void => this.lose("its node was deleted");
    const read = () => zk.get(path, { watch: ({ type }) => (type === "deleted" ? deleted() : this.#track()) });
    this.#tracking = abortable(retry(zk, signal, read), signal).then(
      ({ stat }) => {
        this.token = stat.czxid;
      },
      (error) => (error instanceof NoNodeError ? deleted() : void this.discard(error)),
    );
  }

  async #remove(): Promise<void> {
    if (this.#creation) await this.#creation;
    const { zk, path, farewell } = this;
    const { signal } = this.session;
    if (path === "") return;
    const deleteNode = () => retry(zk, signal, () => zk.delete(path).catch(unlessMissing));
    try {
      await (farewell ? retry(zk, signal, () => zk.multi(farewell)).catch(deleteNode) : deleteNode());
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }
}

/**
 * Runs `attempt` with a fresh ticket, and again whenever that ticket is lost, in the next session if need be.
 * The ticket survives only if the attempt returns something other than null.
 */
export async function contend<Result>(
  zk: Coordinator,
  signal: AbortSignal | undefined,
  attempt: (ticket: Ticket) => Promise<Result>,
): Promise<Result> {
  checkCoordinator(zk);
  for (;;) {
    const ticket = new Ticket(zk, await zk.connected({ signal }));
    const withdraw = onAbort(signal, () => ticket.discard(signal?.reason));
    try {
      const result = await attempt(ticket);
      if (result === null) await abortable(ticket.release(), signal);
      else ticket.signal.throwIfAborted();
      return result;
    } catch (error) {
      ticket.discard(error);
      signal?.throwIfAborted();
      if (!(ticket.signal.reason instanceof LockLostError)) throw ticket.signal.reason;
    } finally {
      withdraw();
    }
  }
}
