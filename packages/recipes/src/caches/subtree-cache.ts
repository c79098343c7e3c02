import { type ChangeBatch, checkPath, type NodeData } from "@pocketzoo/client";
import type { FailureEvents } from "../background/background-recipe.ts";
import { FollowingRecipe } from "../background/following-recipe.ts";
import type { Coordinator } from "../common/coordinator.ts";

export type Extent = "node" | "children" | "tree";

const DEPTHS = { node: 0, children: 1, tree: undefined };

export interface MirrorEvents<Item> extends FailureEvents {
  added: [item: Item];
  updated: [item: Item, previous: Item];
  removed: [item: Item];
  /** Follows each batch of `added`, `updated` and `removed`. */
  changed: [];
}

/** An item that came, changed or went. */
type Difference<Item> = readonly [item: Item | undefined, previous: Item | undefined];

/**
 * A local copy of part of the tree, with each node turned into an item. A node it may not read counts as absent.
 * A batch is applied whole before any listener runs, and a listing only once it is complete.
 */
export abstract class SubtreeCache<Item> extends FollowingRecipe<MirrorEvents<Item>> {
  readonly path: string;
  /** By path. */
  protected readonly items: Map<string, Item> = new Map();
  /** What each item was made from. */
  #nodes = new Map<string, NodeData>();
  /** The nodes of a listing that is under way. */
  #listing: Map<string, NodeData> | undefined;
  readonly #extent: Extent;

  constructor(zk: Coordinator, path: string, extent: Extent) {
    super(zk);
    this.path = checkPath(path);
    this.#extent = extent;
  }

  /** Undefined leaves the node out. */
  protected abstract toItem(path: string, node: NodeData): Item | undefined;

  /** Called after `items` has changed, before any listener. */
  protected itemsChanged(): void {}

  protected load(): Promise<void> {
    return this.follow(this.path, DEPTHS[this.#extent]);
  }

  protected override apply({ reset, changes, cursor }: ChangeBatch): void {
    if (reset) this.#listing = new Map();
    const nodes = this.#listing ?? this.#nodes;
    const differences: Difference<Item>[] = [];
    for (const change of changes) {
      if (this.#extent === "children" && change.path === this.path) continue;
      const node = change.type === "deleted" ? undefined : change;
      if (node) nodes.set(change.path, node);
      else nodes.delete(change.path);
      if (!this.#listing) this.#store(change.path, node, differences);
    }
    if (this.#listing && cursor !== undefined) this.#adopt(this.#listing, differences);
    this.#report(differences);
  }

  #adopt(listing: Map<string, NodeData>, differences: Difference<Item>[]): void {
    const known = this.#nodes;
    this.#nodes = listing;
    this.#listing = undefined;
    for (const path of [...known.keys()].reverse()) if (!listing.has(path)) this.#store(path, undefined, differences);
    for (const [path, node] of listing) {
      const former = known.get(path);
      // Zxids alone would not do: those of an in-memory ensemble start again with it.
      if (former?.stat.mzxid === node.stat.mzxid && former.data.equals(node.data)) listing.set(path, former);
      else this.#store(path, node, differences);
    }
  }

  #store(path: string, node: NodeData | undefined, differences: Difference<Item>[]): void {
    const previous = this.items.get(path);
    const item = node && this.toItem(path, node);
    if (item !== undefined) this.items.set(path, item);
    else if (!this.items.delete(path)) return;
    differences.push([item, previous]);
  }

  #report(differences: readonly Difference<Item>[]): void {
    if (differences.length === 0) return;
    this.itemsChanged();
    for (const [item, previous] of differences) {
      if (item === undefined) this.emitSafely("removed", previous as Item);
      else if (previous === undefined) this.emitSafely("added", item);
      else this.emitSafely("updated", item, previous);
    }
    this.emitSafely("changed");
  }
}
