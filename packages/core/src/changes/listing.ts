import { ChangeType, DEPTH_UNLIMITED, levelsBelow, parentPath, type Writer } from "@pocketzoo/protocol";
import { Queue } from "@pocketzoo/utilities";
import type { NodeStore } from "../store/node-store.ts";
import { NONE } from "../store/path-index.ts";
import { RecordKind } from "./change-record.ts";
import { SlotSet } from "./slot-set.ts";

/** Bounds the work of a page whose nodes the reader may not see. */
const NODES_PER_PAGE_MAX = 16_384;

/** What one reader follows. */
export interface FeedScope {
  readonly root: string;
  readonly depth: number;
  readonly mayRead: (aclId: number) => boolean;
}

/**
 * A depth-first walk over a subtree that goes on changing. Each node is listed as it is when the walk gets there, and
 * its later changes are passed on between the pages. So the reader's copy of what has been listed is always exact, and
 * the history need only last from one page to the next, however long the walk takes.
 *
 * A node that is created under a listed parent counts as listed. Siblings are stored oldest first, so those still to
 * be listed are always consecutive.
 */
export class SubtreeListing {
  /** The positions in the history of changes to listed nodes. They must be sent before the next page. */
  readonly changes: Queue<number> = new Queue();
  readonly #store: NodeStore;
  readonly #scope: FeedScope;
  readonly #listed = new SlotSet();
  #next: number;

  constructor(store: NodeStore, scope: FeedScope) {
    this.#store = store;
    this.#scope = scope;
    this.#next = store.find(scope.root);
  }

  get isComplete(): boolean {
    return this.#next === NONE;
  }

  writePage(output: Writer, bytesWanted: number): void {
    const store = this.#store;
    const end = output.length + bytesWanted;
    for (let left = NODES_PER_PAGE_MAX; left > 0 && this.#next !== NONE && output.length < end; left--) {
      const slot = this.#next;
      const isReadable = this.#scope.mayRead(store.aclId(slot));
      if (isReadable) {
        store.writePath(output.int(ChangeType.created), slot);
        store.writeData(output, slot);
        store.writeStat(output, slot);
      }
      this.#listed.add(slot);
      this.#next = isReadable && this.#hasChildrenInScope(slot) ? store.firstChild(slot) : this.#after(slot);
    }
  }

  /** Takes a change within the scope. A deleted node is still in its slot. */
  note(kind: RecordKind, path: string, slot: number, position: number): void {
    const listed = this.#listed;
    if (kind === RecordKind.created && (path === this.#scope.root || listed.has(this.#store.find(parentPath(path))))) {
      listed.add(slot);
    }
    if (listed.has(slot)) this.changes.push(position);
    if (kind !== RecordKind.deleted) return;
    if (slot === this.#next) this.#next = this.#after(slot);
    listed.delete(slot);
  }

  moved(from: number, to: number): void {
    if (this.#listed.delete(from)) this.#listed.add(to);
    if (this.#next === from) this.#next = to;
  }

  #hasChildrenInScope(slot: number): boolean {
    const { root, depth } = this.#scope;
    if (this.#store.childCount(slot) === 0) return false;
    return depth === DEPTH_UNLIMITED || levelsBelow(root, this.#store.path(slot)) < depth;
  }

  /** The first node still to be listed that is not in this one's subtree. */
  #after(slot: number): number {
    const store = this.#store;
    const rootSlot = store.find(this.#scope.root);
    for (let at = slot; at !== rootSlot; at = store.find(parentPath(store.path(at)))) {
      const sibling = store.nextSibling(at);
      if (sibling !== at && !this.#listed.has(sibling)) return sibling;
    }
    return NONE;
  }
}
