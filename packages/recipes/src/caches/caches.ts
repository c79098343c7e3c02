import { checkOptions, type NodeData, type Stat, type WaitOptions } from "@pocketzoo/client";
import type { Coordinator } from "../common/coordinator.ts";
import { type Extent, SubtreeCache } from "./subtree-cache.ts";

export interface CachedNode {
  readonly path: string;
  readonly data: Buffer;
  /** As of the last change to the data. */
  readonly stat: Stat;
}

/**
 * Nodes that can be read without waiting. It trails the ensemble, and catches up after any disconnection.
 *
 * It never shows part of a multi, and listeners run once a whole batch is in the cache. After a reset it keeps its old
 * nodes until it has read them all again, and reports only the differences. Nodes that the client may not read are
 * absent, with their descendants. On Apache ZooKeeper it may skip values or show part of a multi.
 */
export class NodeCache extends SubtreeCache<CachedNode> {
  static async open(zk: Coordinator, path: string, extent: Extent, options?: WaitOptions): Promise<NodeCache> {
    const { signal } = checkOptions(options);
    const cache = new NodeCache(zk, path, extent);
    return cache.startUp(signal, () => cache.load());
  }

  /** By path. */
  get nodes(): ReadonlyMap<string, CachedNode> {
    return this.items;
  }

  get(path: string = this.path): CachedNode | undefined {
    return this.items.get(path);
  }

  protected override toItem(path: string, { data, stat }: NodeData): CachedNode {
    return { path, data, stat };
  }
}

/** Caches one node, which need not exist. Resolves once loaded. */
export function cacheNode(zk: Coordinator, path: string, options?: WaitOptions): Promise<NodeCache> {
  return NodeCache.open(zk, path, "node", options);
}

/** Caches a node's children. */
export function cacheChildren(zk: Coordinator, path: string, options?: WaitOptions): Promise<NodeCache> {
  return NodeCache.open(zk, path, "children", options);
}

/** Caches a node and all its descendants. */
export function cacheTree(zk: Coordinator, path: string, options?: WaitOptions): Promise<NodeCache> {
  return NodeCache.open(zk, path, "tree", options);
}
