import { InconsistentTreeError, NODES_MAX, NodeKind, type NodeRecord, Tree } from "@pocketzoo/core";
import { type Acl, parentPath } from "@pocketzoo/protocol";
import type { Zxid } from "@pocketzoo/zab";

export interface FuzzyNode {
  data: Uint8Array | null;
  /** The ACL is undefined if it was set after the snapshot's ACL table was written. The log then supplies it. */
  acl: Acl | undefined;
  czxid: Zxid;
  mzxid: Zxid;
  ctime: number;
  mtime: number;
  version: number;
  /** How many children were ever created. */
  sequence: number;
  aversion: number;
  pzxid: Zxid;
  kind: NodeKind;
  /** An ephemeral's session id, a TTL node's milliseconds, or 0. */
  owner: bigint;
}

/**
 * ZooKeeper writes snapshots while it applies changes, so a node may already show a change that the log then repeats.
 * Each change here is safe to repeat, and the nodes form a tree again once the log has been replayed.
 */
export class FuzzyTree {
  readonly nodes: Map<string, FuzzyNode> = new Map();
  /** The paths at which each session has ever had an ephemeral. */
  readonly #ephemerals = new Map<bigint, Set<string>>();

  /** What a server holds before its first snapshot. */
  static initial(): FuzzyTree {
    const tree = new FuzzyTree();
    for (const { path, data, acl, stat, sequence, kind } of new Tree().nodes()) {
      tree.add(path, { ...stat, data, acl, sequence, kind, owner: 0n });
    }
    return tree;
  }

  add(path: string, node: FuzzyNode): void {
    if (this.nodes.size >= NODES_MAX) throw new InconsistentTreeError(`a tree holds at most ${NODES_MAX} nodes.`);
    this.nodes.set(path, node);
    if (node.kind !== NodeKind.ephemeral) return;
    this.#ephemerals.set(node.owner, (this.#ephemerals.get(node.owner) ?? new Set<string>()).add(path));
  }

  /** `parentSequence` is -1 in logs that predate it. */
  create(path: string, node: FuzzyNode, parentSequence: number): void {
    const parent = this.nodes.get(parentPath(path));
    if (!parent) return;
    const existing = this.nodes.get(path);
    if (existing) existing.acl ??= node.acl;
    else this.add(path, node);
    const sequence = parentSequence === -1 ? parent.sequence + (existing ? 0 : 1) : parentSequence;
    if (sequence <= parent.sequence) return;
    parent.sequence = sequence;
    parent.pzxid = node.czxid;
  }

  delete(path: string, zxid: Zxid): void {
    this.nodes.delete(path);
    const parent = this.nodes.get(parentPath(path));
    if (parent && zxid > parent.pzxid) parent.pzxid = zxid;
  }

  closeSession(sessionId: bigint, zxid: Zxid): void {
    for (const path of this.#ephemerals.get(sessionId) ?? []) {
      const node = this.nodes.get(path);
      if (node?.kind === NodeKind.ephemeral && node.owner === sessionId) this.delete(path, zxid);
    }
    this.#ephemerals.delete(sessionId);
  }

  /** The Stat fields that `importTree` derives are left at 0. */
  *records(): Generator<NodeRecord> {
    for (const [path, node] of this.nodes) {
      const { data, acl, czxid, mzxid, ctime, mtime, version, aversion, pzxid, sequence, kind, owner } = node;
      if (!acl) throw new InconsistentTreeError(`neither snapshot nor log has the ACL of ${JSON.stringify(path)}.`);
      // biome-ignore format: one line for the stored fields and one for the derived
      const stat = {
        czxid, mzxid, ctime, mtime, version, aversion, pzxid,
        cversion: 0, ephemeralOwner: 0n, dataLength: 0, numChildren: 0,
      };
      yield { path, data, acl, stat, sequence, kind, ttlMs: kind === NodeKind.ttl ? Number(owner) : 0 };
    }
  }
}
