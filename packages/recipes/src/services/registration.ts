import { checkOptions, checkPath, childPath, NodeExistsError, Waiters, type WaitOptions } from "@pocketzoo/client";
import { abortable, abortSignal, anything, InvalidOptionError, ignore, type Rules, typeOf } from "@pocketzoo/utilities";
import type { FailureEvents } from "../background/background-recipe.ts";
import { WatchingRecipe } from "../background/watching-recipe.ts";
import { type Coordinator, checkCoordinator, uniqueTag } from "../common/coordinator.ts";
import { settleWrites } from "../common/exactly-once.ts";
import { toJson } from "../common/json.ts";
import { retry, unlessMissing, unlessPresent } from "../common/retry.ts";

/** `signal` limits the wait for the first registration. */
export interface RegisterOptions extends WaitOptions {
  /** The instance's name. By default it gets a unique one. */
  readonly id?: string | undefined;
}

const REGISTER_RULES: Rules<RegisterOptions> = { id: anything, signal: abortSignal };

/** Each client's latest registration by path. Two open on one path would share a session, and so a node. */
const latestByClient = new WeakMap<Coordinator, Map<string, Registration>>();

/** An ephemeral node that comes back whenever it is lost, until closed. It never displaces another session's node. */
export class Registration<Value = unknown> extends WatchingRecipe<FailureEvents> {
  readonly id: string;
  readonly path: string;
  readonly #changes = new Waiters();
  #data: Buffer;
  /** The data that the node was last seen to have, while it was ours. */
  #published: Buffer | undefined;
  /** Resolves once this client's closed registrations of the path, this one included if closed, have stopped writing to it. */
  #predecessorsClosed: Promise<void> = Promise.resolve();

  private constructor(zk: Coordinator, path: string, id: string, value: Value) {
    super(zk);
    this.id = id;
    this.path = path;
    this.#data = Buffer.from(toJson(value));
  }

  static async open<Value>(
    zk: Coordinator,
    directory: string,
    value: Value,
    options?: RegisterOptions,
  ): Promise<Registration<Value>> {
    const { id = uniqueTag(zk, checkCoordinator(zk).session), signal } = checkOptions(options, REGISTER_RULES);
    if (typeof id !== "string") throw new InvalidOptionError(`The id must be a string, but it is ${typeOf(id)}.`);
    if (id === "" || id.includes("/")) {
      throw new InvalidOptionError(`The id ${JSON.stringify(id)} must be a name without a slash.`);
    }
    const path = checkPath(childPath(checkPath(directory), id));
    const registration = new Registration(zk, path, id, value);
    const latest = latestByClient.get(zk) ?? new Map<string, Registration>();
    const previous = latest.get(path);
    if (previous && !previous.stopping.aborted) {
      throw new NodeExistsError(`This client has already registered ${JSON.stringify(path)}. Use another id.`, {
        path,
      });
    }
    if (previous) registration.#predecessorsClosed = previous.#predecessorsClosed;
    latestByClient.set(zk, latest.set(path, registration));
    return registration.startUp(signal, async () => {
      await abortable(registration.#predecessorsClosed, registration.stopping);
      await registration.watch(path);
      await registration.#awaitPublished(undefined);
    });
  }

  /** Changes the value, for this session and later ones. Resolves once it, or a later one, is published. */
  async update(value: Value, options?: WaitOptions): Promise<void> {
    const { signal } = checkOptions(options);
    this.#data = Buffer.from(toJson(value));
    await abortable(this.reload(), signal);
    await this.#awaitPublished(signal);
  }

  /** Safe to overlap: every write carries the latest value, and is followed by another read. */
  protected override reload(): Promise<void> {
    const { zk, path } = this;
    return this.read(async ({ signal }) => {
      for (;;) {
        const node = await zk.get(path, { signal }).catch(unlessMissing);
        this.#published = node && this.#owns(node.stat) ? node.data : undefined;
        if (node === undefined) {
          await zk.create(path, this.#data, { ephemeral: true, parents: "container", signal }).catch(unlessPresent);
        } else if (this.#published && !this.#published.equals(this.#data)) {
          await zk.set(path, this.#data, { signal }).catch(unlessMissing);
        } else {
          return this.#changes.wake();
        }
      }
    });
  }

  protected override cleanUp(): Promise<void> {
    this.#changes.wake();
    const removal = this.#predecessorsClosed.then(() => this.#remove());
    this.#predecessorsClosed = removal.catch(ignore);
    return removal;
  }

  async #remove(): Promise<void> {
    const { zk, path } = this;
    const { session } = zk;
    try {
      await retry(zk, session.signal, async () => {
        await settleWrites(zk, session);
        const stat = await zk.exists(path);
        if (stat && this.#owns(stat)) await zk.delete(path).catch(unlessMissing);
      });
    } catch (error) {
      if (!session.signal.aborted) throw error;
    } finally {
      const latest = latestByClient.get(zk);
      if (latest?.get(path) === this) latest.delete(path);
    }
  }

  #owns({ ephemeralOwner }: { ephemeralOwner: bigint }): boolean {
    const { id, signal } = this.zk.session;
    return ephemeralOwner === id && !signal.aborted;
  }

  async #awaitPublished(signal: AbortSignal | undefined): Promise<void> {
    while (!this.#published?.equals(this.#data)) {
      this.stopping.throwIfAborted();
      await this.#changes.wait(signal);
    }
  }
}

/**
 * Lists an instance under `path` with a JSON value, and again in every later session. If another session has the same
 * id, such as that of a process that just crashed, this waits for it to end. Within one client, an id is free again as
 * soon as its registration is closed or cancelled.
 */
export function register<Value>(
  zk: Coordinator,
  path: string,
  value: Value,
  options?: RegisterOptions,
): Promise<Registration<Value>> {
  return Registration.open(zk, path, value, options);
}
