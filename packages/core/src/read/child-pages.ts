import { childPath, PAGE_NAMES_MAX, partitionPoint, type Writer } from "@pocketzoo/protocol";
import type { NodeStore } from "../store/node-store.ts";
import { NONE } from "../store/path-index.ts";

/** A page ends with the name that takes it past this length. */
const PAGE_LENGTH_MAX = 512 * 1024;
/** For a reader of full pages, one pass chooses this many names, and keeps what fits in this length. */
const READ_AHEAD_NAMES = 100_000;
const READ_AHEAD_LENGTH_MAX = 8 * 1024 * 1024;
const READ_AHEADS_MAX = 8;

/** Invariant: `names` are all that the parent had after `after`, up to the last of them, when its counter was `sequence`. */
interface ReadAhead {
  readonly parentPath: string;
  readonly parentCzxid: string;
  readonly sequence: number;
  readonly childCount: number;
  readonly after: string;
  readonly names: readonly string[];
  /** No name came after these. */
  readonly isLast: boolean;
}

/** Pages of a node's children, sorted by name. Children are stored unsorted, so choosing some takes a pass over all. */
export class ChildPages {
  readonly #store: NodeStore;
  /** Newest first. */
  #readAheads: ReadAhead[] = [];

  constructor(store: NodeStore) {
    this.#store = store;
  }

  /** Writes the first `count` names that sort after `after`, and then whether more follow. */
  write(output: Writer, parent: number, after: string, count: number): void {
    const names = this.#namesAfter(parent, after, count + 1);
    const countAt = output.length;
    output.int(0);
    let written = 0;
    while (written < Math.min(count, names.length) && output.length - countAt < PAGE_LENGTH_MAX) {
      output.string(names[written++] as string);
    }
    output.setInt(countAt, written);
    output.bool(written < names.length);
    if (written === names.length) this.#forget(parent);
  }

  #namesAfter(parent: number, after: string, count: number): readonly string[] {
    const store = this.#store;
    const [parentPath, parentCzxid, childCount] = [store.path(parent), store.czxid(parent), store.childCount(parent)];
    for (const ahead of this.#readAheads) {
      const isUsable = ahead.parentPath === parentPath && ahead.parentCzxid === parentCzxid && ahead.after <= after;
      const names = isUsable && this.#updated(ahead, parent, after, count);
      if (names) return names;
    }
    if (count <= PAGE_NAMES_MAX) return this.#select(store.children(parent), after, count);
    const chosen = this.#select(store.children(parent), after, READ_AHEAD_NAMES);
    const names = withinLength(chosen, READ_AHEAD_LENGTH_MAX);
    const isLast = names.length === chosen.length && chosen.length < READ_AHEAD_NAMES;
    const ahead = { parentPath, parentCzxid, sequence: store.sequence(parent), childCount, after, names, isLast };
    this.#readAheads = [ahead, ...this.#readAheads].slice(0, READ_AHEADS_MAX);
    return chosen.slice(0, count);
  }

  /** The names as they are now, or undefined if too few were read ahead or too many have been created since. */
  #updated(ahead: ReadAhead, parent: number, after: string, count: number): string[] | undefined {
    const store = this.#store;
    const createdCount = (store.sequence(parent) - ahead.sequence) >>> 0;
    if (createdCount > count) return undefined;
    const hasLostAny = store.childCount(parent) !== ahead.childCount + createdCount;
    const names: string[] = [];
    for (
      let at = partitionPoint(ahead.names, (name) => name <= after);
      at < ahead.names.length && names.length < count;
      at++
    ) {
      const name = ahead.names[at] as string;
      if (!hasLostAny || store.find(childPath(ahead.parentPath, name)) !== NONE) names.push(name);
    }
    if (names.length < count && !ahead.isLast) return undefined;
    if (createdCount === 0) return names;
    const newest = store.children(parent, Math.min(createdCount, store.childCount(parent)));
    return [...new Set([...names, ...this.#select(newest, after, count)])].sort().slice(0, count);
  }

  /** One pass keeps the best so far, so a long list is never decoded or sorted whole. */
  #select(siblings: readonly number[], after: string, count: number): string[] {
    const store = this.#store;
    const offset = siblings.length > 0 ? store.nameOffset(siblings[0] as number) : 0;
    let names: string[] = [];
    let last: string | undefined;
    for (const slot of siblings) {
      if (last !== undefined && store.nameSortsAfter(slot, offset, last)) continue;
      if (!store.nameSortsAfter(slot, offset, after)) continue;
      const { source, start, length } = store.pathBytes(slot);
      if (names.push(source.toString(undefined, start + offset, start + length)) < count + (count >> 1)) continue;
      names = names.sort().slice(0, count);
      last = names.at(-1);
    }
    return names.sort().slice(0, count);
  }

  #forget(parent: number): void {
    const path = this.#store.path(parent);
    this.#readAheads = this.#readAheads.filter(({ parentPath }) => parentPath !== path);
  }
}

function withinLength(names: string[], lengthMax: number): string[] {
  let length = 0;
  const end = names.findIndex((name) => {
    length += name.length;
    return length > lengthMax;
  });
  return end === -1 ? names : names.slice(0, end);
}
