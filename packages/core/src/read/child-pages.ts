import { childPath, PAGE_NAMES_MAX } from "@pocketzoo/protocol";
import { partitionPoint } from "@pocketzoo/utilities";
import type { NodeStore } from "../store/node-store.ts";
import { NONE } from "../store/path-index.ts";
import type { TreeClient } from "../types.ts";

/** A run of names ends with the one that reaches either limit. */
interface Limits {
  readonly count: number;
  readonly length: number;
}

const PAGE_LENGTH_MAX = 512 * 1024;
/** For a reader of full pages, one pass chooses several. */
const READ_AHEAD: Limits = { count: 10 * PAGE_NAMES_MAX, length: 8 * PAGE_LENGTH_MAX };
const READ_AHEADS_MAX = 4;

/** Consecutive names, in sorted order. */
interface Run {
  readonly names: readonly string[];
  readonly hasMore: boolean;
}

/** The run that followed `after`, when the parent's counter was `sequence`. */
interface ReadAhead extends Run {
  readonly client: TreeClient;
  readonly parentPath: string;
  readonly parentCzxid: string;
  readonly sequence: number;
  readonly childCount: number;
  readonly after: string;
  /** The number of its reader's last page. */
  readonly usedAt: number;
}

/** Pages of a node's children, sorted by name. Children are stored unsorted, so choosing some takes a pass over all. */
export class ChildPages {
  readonly #store: NodeStore;
  /** At most one for a client and a parent. The least recently used comes first. */
  #readAheads: ReadAhead[] = [];
  /** Each client's last page that had more after it. */
  readonly #lastPages = new WeakMap<TreeClient, { readonly parentPath: string; readonly number: number }>();
  #pageCount = 0;

  constructor(store: NodeStore) {
    this.#store = store;
  }

  /** Writes up to `count` names that sort after `after`, and then whether more follow. */
  write(client: TreeClient, parent: number, after: string, count: number): void {
    const limits = { count, length: PAGE_LENGTH_MAX };
    const parentPath = this.#store.path(parent);
    let ahead = this.#readAheads.find((each) => each.client === client && each.parentPath === parentPath);
    this.#pageCount++;
    this.#readAheads = this.#readAheads.filter((each) => each !== ahead);
    let page = ahead && this.#pageFrom(ahead, parent, after, limits);
    if (!page && count === PAGE_NAMES_MAX && this.#makeRoom(client, parentPath)) {
      ahead = this.#readAhead(client, parent, after);
      page = firstOf(ahead.names, limits, ahead.hasMore);
    }
    page ??= this.#select(this.#store.children(parent), after, limits);
    if (ahead && page.hasMore) this.#readAheads.push({ ...ahead, usedAt: this.#pageCount });
    if (page.hasMore) this.#lastPages.set(client, { parentPath, number: this.#pageCount });
    client.output.list(page.names, (output, name) => output.string(name)).bool(page.hasMore);
  }

  forget(client: TreeClient): void {
    this.#readAheads = this.#readAheads.filter((each) => each.client !== client);
  }

  /** Evicts only a read-ahead that went unused since this reader's last page, so readers of one pace never evict each other. */
  #makeRoom(client: TreeClient, parentPath: string): boolean {
    if (this.#readAheads.length < READ_AHEADS_MAX) return true;
    const last = this.#lastPages.get(client);
    if (last?.parentPath !== parentPath || (this.#readAheads[0] as ReadAhead).usedAt > last.number) return false;
    this.#readAheads.shift();
    return true;
  }

  #readAhead(client: TreeClient, parent: number, after: string): ReadAhead {
    const store = this.#store;
    return {
      ...this.#select(store.children(parent), after, READ_AHEAD),
      client,
      parentPath: store.path(parent),
      parentCzxid: store.czxid(parent),
      sequence: store.sequence(parent),
      childCount: store.childCount(parent),
      after,
      usedAt: this.#pageCount,
    };
  }

  /** The page as it is now, from the names that remain and the children created since. Undefined if too few remain. */
  #pageFrom(ahead: ReadAhead, parent: number, after: string, limits: Limits): Run | undefined {
    const store = this.#store;
    if (ahead.parentCzxid !== store.czxid(parent) || after < ahead.after) return undefined;
    const createdCount = (store.sequence(parent) - ahead.sequence) >>> 0;
    const hasLostAny = store.childCount(parent) !== ahead.childCount + createdCount;
    const remaining: string[] = [];
    const start = partitionPoint(ahead.names, (name) => name <= after);
    for (let at = start; at < ahead.names.length && remaining.length <= limits.count; at++) {
      const name = ahead.names[at] as string;
      if (!hasLostAny || store.find(childPath(ahead.parentPath, name)) !== NONE) remaining.push(name);
    }
    const known = firstOf(remaining, limits);
    if (ahead.hasMore && !known.hasMore) return undefined;
    if (createdCount === 0) return known;
    const newest = store.children(parent, Math.min(createdCount, store.childCount(parent)));
    const created = this.#select(newest, after, limits);
    return firstOf([...new Set([...known.names, ...created.names])].sort(), limits, known.hasMore || created.hasMore);
  }

  /** One pass keeps the best so far, so a long list is never decoded or sorted whole. */
  #select(siblings: readonly number[], after: string, limits: Limits): Run {
    const store = this.#store;
    const offset = siblings.length > 0 ? store.nameOffset(siblings[0] as number) : 0;
    let best: Run = { names: [], hasMore: false };
    let added: string[] = [];
    let addedLength = 0;
    const merged = (): Run => firstOf(best.names.concat(added).sort(), limits, best.hasMore);
    for (const slot of siblings) {
      if (best.hasMore && store.nameSortsAfter(slot, offset, best.names.at(-1) as string)) continue;
      if (!store.nameSortsAfter(slot, offset, after)) continue;
      const { source, start, length } = store.pathBytes(slot);
      added.push(source.toString(undefined, start + offset, start + length));
      addedLength += length - offset;
      if (2 * added.length <= limits.count && 2 * addedLength <= limits.length) continue;
      best = merged();
      added = [];
      addedLength = 0;
    }
    return merged();
  }
}

/** `hasMore` says that names follow the last of `sorted`. */
function firstOf(sorted: readonly string[], limits: Limits, hasMore = false): Run {
  let count = 0;
  for (let length = 0; count < sorted.length && count < limits.count && length < limits.length; count++) {
    length += (sorted[count] as string).length;
  }
  return { names: sorted.slice(0, count), hasMore: hasMore || count < sorted.length };
}
