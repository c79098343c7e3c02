import { childPath, type Data, type Stat } from "@pocketzoo/client";
import { ignore } from "@pocketzoo/utilities";
import { randomTag } from "../common/coordinator.ts";
import { pace } from "../common/pacing.ts";
import { awaitDeletion, mapInBatches, retry } from "../common/retry.ts";
import { detached, formatSequence, WRAPPED } from "../common/sequence.ts";
import { foreignNodeError } from "./foreign-nodes.ts";
import { countBefore, creationMark, sequenceOf, type WaitList } from "./listing.ts";
import { ListingCache, SHORT_QUEUE_MAX } from "./listing-cache.ts";
import { formatOwner } from "./owner.ts";
import type { QueueNode } from "./queue-node.ts";
import type { WaiterRole } from "./roles.ts";

/** How many blockers a waiter looks up singly before it lists a long queue again. */
const PROBES_MAX = 16;
/** After a shorter wait, a node's creation time stands for the time of its grant. */
const RECORDED_WAIT_MS = 800;
/** A briefer holder is spared the write that records it. */
const RECORDED_HOLD_MS = 100;

export interface NodeDetails {
  /** Stored in the contender's node, where Curator, kazoo and `observeLeader` read it. */
  readonly data?: Data | undefined;
  /**
   * What `holders` shows, up to 200 bytes. With the host and pid, it is part of the node's name, so whoever may list
   * the path can read it.
   */
  readonly label?: string | undefined;
}

interface Blockers {
  readonly count: number;
  /** The name of the last to arrive. */
  readonly nearest: string | undefined;
}

const NO_BLOCKERS: Blockers = { count: 0, nearest: undefined };

/**
 * One node's place in a wait queue: the sequential children of a path, served in order of arrival. Its blockers are the
 * earlier nodes that its role must wait for.
 *
 * Invariant: when its turn comes, its own server has applied every blocker's deletion, and with it all that they wrote;
 * and the path had no foreign child at some moment since.
 */
export class Waiter {
  readonly node: QueueNode;
  readonly path: string;
  readonly #role: WaiterRole;
  /** Its turn comes once it has fewer blockers than this. */
  readonly #capacity: number;
  readonly #cache: ListingCache;
  /** No listing is kept here: one for each waiter would take memory by the square of the queue's length. */
  #blockers: Blockers = { count: Number.POSITIVE_INFINITY, nearest: undefined };
  #data: Data | undefined;

  constructor(node: QueueNode, path: string, role: WaiterRole, capacity = 1) {
    this.node = node;
    this.path = path;
    this.#role = role;
    this.#capacity = capacity;
    this.#cache = ListingCache.for(node, path);
  }

  get hasTurn(): boolean {
    return this.#blockers.count < this.#capacity;
  }

  /** Creates the node and finds its blockers. */
  async join({ data, label }: NodeDetails): Promise<this> {
    const { node } = this;
    this.#data = data;
    const predicted = this.#role.predicts ? await this.#predictSequence() : 0;
    const prefix = this.#role.prefix(
      randomTag(node.zk) + formatOwner(node.zk, label),
      this.#role.predicts ? formatSequence(predicted) : "",
    );
    const isAlone = await this.#cache.create(node, () => node.enqueue(this.path, prefix, data));
    if (isAlone) this.#blockers = NO_BLOCKERS;
    else await this.#findBlockers(() => true);
    if (this.#role.predicts && (await this.#misleadsCurator(predicted, isAlone))) {
      // `contend` then joins again.
      node.lose("its sequence number was not the predicted one");
      node.throwIfEnded();
    }
    return this;
  }

  /** Watches only the nearest blocker. That may be a waiter that gives up, so its deletion alone proves nothing. */
  async awaitTurn(): Promise<void> {
    while (!this.hasTurn) {
      const { zk, signal } = this.node;
      const blocker = this.#blockers.nearest as string;
      await awaitDeletion(zk, childPath(this.path, blocker), signal);
      if (!(await this.#probe(blocker))) await this.#findBlockers((listing) => !listing.has(blocker));
    }
  }

  /** Makes the node's mtime the time of its grant, by writing the same data again. Only `holders` depends on it. */
  recordGrantTime(): void {
    const { node } = this;
    const { zk, path, askedAtMs } = node;
    if (zk.runtime.monotonicMs() - askedAtMs < RECORDED_WAIT_MS) return;
    const touch = () => zk.set(path, this.#data ?? "", { version: 0, signal: node.signal }).catch(ignore);
    node.onEnd(zk.runtime.setTimer(RECORDED_HOLD_MS, touch));
  }

  /** Counts the blockers in a complete listing. The caller sees to it that the node's server is as recent. */
  async update(listing: WaitList): Promise<void> {
    this.#blockers = await this.#blockersIn(listing);
  }

  /** Rejects if the queue has a foreign child now. It is listed only if a child was created since the last listing. */
  async refuseForeignNodes(): Promise<void> {
    const stat = await this.#stat(this.path);
    if (!stat) return;
    const isCurrent = (listing: WaitList): boolean =>
      listing.zxid >= stat.pzxid || (listing.isOrdered && listing.creationMark === creationMark(stat));
    this.#refuseForeignNodesIn(await this.#cache.find(this.node, isCurrent));
  }

  async #predictSequence(): Promise<number> {
    const { node } = this;
    // Reading the node's signal would set a watch.
    const stat = await node.unlessEnded(retry(node.zk, node.session.signal, () => node.zk.exists(this.path)));
    return stat ? creationMark(stat) >>> 1 : 0;
  }

  /**
   * Too high a prediction would let Curator's later nodes go first. Too low a one matters only to a node of Curator's
   * that is numbered in between: each would wait for the other.
   */
  async #misleadsCurator(predicted: number, isAlone: boolean): Promise<boolean> {
    const actual = sequenceOf(this.node.name);
    if (actual === predicted || actual === WRAPPED) return false;
    if (actual < predicted || isAlone) return actual < predicted;
    const { curatorNodes } = await this.#cache.find(this.node, () => true);
    return countBefore(curatorNodes, actual) > countBefore(curatorNodes, predicted + 1);
  }

  async #findBlockers(accept: (listing: WaitList) => boolean): Promise<void> {
    const { zk, signal } = this.node;
    const listing = await this.#cache.find(this.node, accept);
    // Another waiter may have found the listing incomplete since.
    if (!listing.isComplete) return this.#findBlockers(accept);
    const { zxid, seenBy } = listing;
    await this.update(listing);
    // One listing may wake thousands of waiters, of as many clients.
    await pace(zk, this.#cache);
    if (!this.hasTurn || seenBy === zk) return;
    // The listing came through another client, whose server may be ahead of this one's.
    const stat = await this.#stat(this.path);
    if (!stat || stat.pzxid < zxid) await retry(zk, signal, () => zk.sync(this.path, { signal }));
  }

  /**
   * Updates a long listing by looking up the nearest blockers, so that serving a queue does not list it for each waiter.
   * Resolves with true if one of them is still there, and is now the one to watch.
   */
  async #probe(deleted: string): Promise<boolean> {
    const listing = this.#cache.latest;
    if (!listing?.isOrdered || listing.size <= SHORT_QUEUE_MAX || listing.foreignName(this.#role)) return false;
    if (!listing.has(this.node.name) || !listing.has(deleted)) return false;
    const all = listing.blockers(this.#role);
    const count = countBefore(all, sequenceOf(deleted));
    const names = all.slice(Math.max(0, count - PROBES_MAX), count).map(({ name }) => name);
    const { zk, signal } = this.node;
    // Retried together, since the parent's Stat must be read after the others.
    const paths = [...names.map((name) => childPath(this.path, name)), this.path];
    const stats = await retry(zk, signal, () => Promise.all(paths.map((path) => zk.exists(path, { signal }))));
    const parent = stats.pop();
    if (!parent) return false;
    const nearest = names.findLast((_, at) => stats[at]);
    if (nearest === undefined && count > PROBES_MAX) return false;
    listing.remove([deleted, ...names.filter((_, at) => !stats[at])], zk, parent);
    if (nearest !== undefined) this.#blockers = { count, nearest: detached(nearest) };
    return nearest !== undefined;
  }

  async #blockersIn(listing: WaitList): Promise<Blockers> {
    this.#refuseForeignNodesIn(listing);
    const all = listing.blockers(this.#role);
    if (!listing.isOrdered) return this.#blockersByCzxid(all.map(({ name }) => name));
    const count = countBefore(all, sequenceOf(this.node.name));
    const nearest = all[count - 1];
    return { count, nearest: nearest && detached(nearest.name) };
  }

  async #blockersByCzxid(names: readonly string[]): Promise<Blockers> {
    const stats = await mapInBatches(names, (name) => this.#stat(childPath(this.path, name)));
    await this.node.confirm();
    const earlier = names
      .flatMap((name, at) => (stats[at] && stats[at].czxid < this.node.token ? [{ name, czxid: stats[at].czxid }] : []))
      .sort((a, b) => Number(a.czxid - b.czxid));
    const nearest = earlier.at(-1);
    return { count: earlier.length, nearest: nearest && detached(nearest.name) };
  }

  #refuseForeignNodesIn(listing: WaitList): void {
    const name = listing.foreignName(this.#role);
    if (name !== undefined) throw foreignNodeError(this.path, name);
  }

  #stat(path: string): Promise<Stat | null> {
    const { zk, signal } = this.node;
    return retry(zk, signal, () => zk.exists(path, { signal }));
  }
}
