import type { RecordKind } from "./change-record.ts";
import type { FeedReader } from "./feed.ts";

const SLASH = 0x2f;

/** The feeds that must hear of each change in their scope, indexed so that a change elsewhere costs them nothing. */
export class Subscriptions {
  /** By root, then by depth. No map or set in it is empty. */
  readonly #byRoot = new Map<string, Map<number, Set<FeedReader>>>();
  /** How many roots have each length. Most ancestors of a changed path are ruled out here, before they are cut from it. */
  readonly #rootsByLength = new Map<number, number>();
  /** The last ancestor that was looked up and is no root. The next change often has it too. */
  #lastMiss = "";
  readonly #listing = new Set<FeedReader>();
  /** Invariant: the listings together have queued no more changes than this. */
  #queuedCountBound = 0;

  /** Call it whenever the feed has moved. */
  update(feed: FeedReader): void {
    if (feed.isSubscribed) this.#add(feed);
    else this.remove(feed);
  }

  remove(feed: FeedReader): void {
    const { root, depth } = feed.scope;
    const byDepth = this.#byRoot.get(root);
    const feeds = byDepth?.get(depth);
    this.#listing.delete(feed);
    if (!byDepth || !feeds?.delete(feed) || feeds.size > 0) return;
    byDepth.delete(depth);
    if (byDepth.size > 0) return;
    this.#byRoot.delete(root);
    this.#countRoot(root, -1);
  }

  publish(kind: RecordKind, path: string, slot: number, position: number): void {
    if (this.#byRoot.size === 0) return;
    this.#queuedCountBound += this.#listing.size;
    for (let levels = 0, length = path.length; ; levels++) {
      const byDepth = this.#rootsByLength.has(length) ? this.#feedsAt(path, length) : undefined;
      if (byDepth) this.#publishTo(byDepth, levels, kind, path, slot, position);
      if (length === 1) return;
      // Quicker than `lastIndexOf`, which is a call into native code.
      do length--;
      while (length > 1 && path.charCodeAt(length) !== SLASH);
    }
  }

  /** Keeps the changes that all listings have queued to `countMax`, by dropping the listings furthest behind. */
  limitQueues(countMax: number): void {
    if (this.#queuedCountBound <= countMax) return;
    const queuedCountOf = (feed: FeedReader): number => feed.listing?.changes.length ?? 0;
    const feeds = [...this.#listing].sort((a, b) => queuedCountOf(a) - queuedCountOf(b));
    this.#queuedCountBound = 0;
    for (const feed of feeds) {
      // Down to half, so that this is seldom needed.
      if (this.#queuedCountBound + queuedCountOf(feed) > countMax / 2) {
        feed.dropListing();
        this.remove(feed);
      }
      this.#queuedCountBound += queuedCountOf(feed);
    }
  }

  moved(from: number, to: number): void {
    for (const feed of this.#listing) feed.listing?.moved(from, to);
  }

  #feedsAt(path: string, length: number): Map<number, Set<FeedReader>> | undefined {
    if (length === this.#lastMiss.length && path.startsWith(this.#lastMiss)) return undefined;
    const root = path.slice(0, length);
    const byDepth = this.#byRoot.get(root);
    if (!byDepth) this.#lastMiss = root;
    return byDepth;
  }

  #publishTo(byDepth: Map<number, Set<FeedReader>>, levels: number, ...change: Parameters<FeedReader["note"]>): void {
    for (const [depth, feeds] of byDepth) {
      if (depth < levels) continue;
      for (const feed of feeds) {
        feed.note(...change);
        if (!feed.isSubscribed) this.remove(feed);
      }
    }
  }

  #add(feed: FeedReader): void {
    const { root, depth } = feed.scope;
    this.#lastMiss = "";
    if (!this.#byRoot.has(root)) this.#countRoot(root, 1);
    const byDepth = this.#byRoot.get(root) ?? new Map<number, Set<FeedReader>>();
    this.#byRoot.set(root, byDepth.set(depth, (byDepth.get(depth) ?? new Set<FeedReader>()).add(feed)));
    if (feed.listing) this.#listing.add(feed);
    else this.#listing.delete(feed);
  }

  #countRoot({ length }: string, step: number): void {
    const count = (this.#rootsByLength.get(length) ?? 0) + step;
    if (count === 0) this.#rootsByLength.delete(length);
    else this.#rootsByLength.set(length, count);
  }
}
