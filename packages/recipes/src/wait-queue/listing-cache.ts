import type { Runtime, Stat } from "@pocketzoo/client";
import { abortable, ignore } from "@pocketzoo/utilities";
import type { Coordinator } from "../common/coordinator.ts";
import { entryOf } from "../common/maps.ts";
import { retry, unlessMissing } from "../common/retry.ts";
import { WaitList } from "./listing.ts";
import type { QueueNode } from "./queue-node.ts";

/** Up to this length, listing a queue again is as cheap as sharing or updating the last listing. */
export const SHORT_QUEUE_MAX = 64;
/** Another client may be disconnected, so its request is waited for only this long, and only this often. */
const OTHER_CLIENT_WAIT_MS = 50;
const OTHER_CLIENT_WAITS_MAX = 4;

interface SharedRequest {
  readonly reply: Promise<unknown>;
  /** Resolves with the reply, or at the time limit. */
  limitedWait?: Promise<unknown>;
}

/** One client's part in a cache. */
class ClientUse {
  userCount = 0;
  firstCreate: Promise<unknown> | undefined;
  inFlight: Promise<WaitList | undefined> | undefined;
}

/** By runtime, which stands for the process, and by path. */
const caches = new WeakMap<Runtime, Map<string, ListingCache>>();

/**
 * Shares the listings of one path among a process's waiters, so that a burst of them costs a few listings, not one each.
 *
 * Their clients may have different chroots or ensembles. Queue nodes have unique names, so a listing is of a waiter's own
 * queue exactly if it has the waiter's node.
 */
export class ListingCache {
  latest: WaitList | undefined;
  readonly path: string;
  #userCount = 0;
  readonly #uses = new Map<Coordinator, ClientUse>();
  /** The request that other clients wait for. */
  #shared: SharedRequest | undefined;

  private constructor(path: string) {
    this.path = path;
  }

  /** The cache lives until the last node that uses it has ended. */
  static for(node: QueueNode, path: string): ListingCache {
    const { zk } = node;
    const byPath = entryOf(caches, zk.runtime, () => new Map<string, ListingCache>());
    const cache = entryOf(byPath, path, () => new ListingCache(path));
    const use = entryOf(cache.#uses, zk, () => new ClientUse());
    cache.#userCount++;
    use.userCount++;
    node.onEnd(() => {
      if (--cache.#userCount === 0) byPath.delete(path);
      else if (--use.userCount === 0) cache.#uses.delete(zk);
    });
    return cache;
  }

  /**
   * Runs `create`, which sends the node's creation, and resolves with true if the node is known to be the only child.
   * A client's first create may have to make the parent and try again, so its later ones wait rather than overtake it.
   */
  create(node: QueueNode, create: () => Promise<void>): Promise<boolean> {
    node.throwIfEnded();
    const use = this.#useOf(node);
    const send = (): Promise<boolean> => {
      node.throwIfEnded();
      const created = create();
      use.firstCreate ??= created;
      if (this.#userCount === 1) return this.#provesAlone(node, created);
      if (this.#isShort && !use.inFlight) this.#request(node).catch(ignore);
      return created.then(() => false);
    };
    return use.firstCreate ? node.unlessEnded(use.firstCreate.catch(ignore)).then(send) : send();
  }

  /** Resolves with a listing that has the node and passes `accept`, which must hold for one that is requested now. */
  async find(node: QueueNode, accept: (listing: WaitList) => boolean): Promise<WaitList> {
    const { zk, signal } = node;
    const fits = (listing: WaitList): boolean => listing.has(node.name) && listing.isComplete && accept(listing);
    for (let waitCount = 0; ; ) {
      signal.throwIfAborted();
      if (this.latest && fits(this.latest)) return this.latest;
      const pending = this.#useOf(node).inFlight;
      if (!pending && !this.#isShort && this.#shared && waitCount++ < OTHER_CLIENT_WAITS_MAX) {
        await abortable(this.#waitFor(this.#shared, zk), signal);
        continue;
      }
      // A request that was already in flight may be older than the node, or of an earlier session.
      const listing = await abortable(pending?.catch(() => undefined) ?? this.#request(node), signal);
      if (listing && fits(listing)) return listing;
      if (!pending && !listing?.has(node.name)) node.lose("its node was deleted");
    }
  }

  get #isShort(): boolean {
    return this.#userCount === 1 || Math.max(this.#userCount, this.latest?.size ?? 0) <= SHORT_QUEUE_MAX;
  }

  /** Only until the node ends. */
  #useOf({ zk }: QueueNode): ClientUse {
    return this.#uses.get(zk) as ClientUse;
  }

  /** The parent's Stat travels with the create. If the create was its last change, then its one child is this node. */
  async #provesAlone(node: QueueNode, created: Promise<void>): Promise<boolean> {
    const reading = node.unlessEnded<Stat | null>(node.zk.exists(this.path)).catch(ignore);
    await created;
    const parent = await reading;
    return parent?.numChildren === 1 && parent.pzxid === node.token;
  }

  /** Others wait for the reply too, so only the end of the session cancels the request. */
  #request(node: QueueNode): Promise<WaitList | undefined> {
    const { zk, session } = node;
    const use = this.#useOf(node);
    const reply = retry(zk, session.signal, () => zk.childrenWithStat(this.path).catch(unlessMissing))
      .then((result) => {
        this.latest = result && new WaitList(zk, result.children, result.stat);
        return this.latest;
      })
      .finally(() => {
        use.inFlight = undefined;
        if (this.#shared?.reply === reply) this.#shared = undefined;
      });
    use.inFlight = reply;
    this.#shared ??= { reply };
    return reply;
  }

  /** A busy server is late for every client, so the request is given up only once a later one has overtaken it. */
  async #waitFor(shared: SharedRequest, zk: Coordinator): Promise<void> {
    shared.limitedWait ??= new Promise<void>((resolve) => {
      const cancel = zk.runtime.setTimer(OTHER_CLIENT_WAIT_MS, resolve);
      shared.reply.catch(ignore).then(cancel).then(resolve);
    });
    await shared.limitedWait;
    if (this.#shared !== shared) return;
    await Promise.race([shared.reply, zk.exists(this.path)]).catch(ignore);
    if (this.#shared === shared) this.#shared = undefined;
  }
}
