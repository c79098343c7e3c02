import { type Acl, OPEN_ACL } from "@pocketzoo/protocol";
import { groupOf } from "../store/node-store.ts";
import { NONE } from "../store/path-index.ts";
import { isQuotaNode, limitsPath, pathLimitedBy, type QuotaView, type Usage } from "../store/quota.ts";
import type { State } from "../store/state.ts";
import { NodeKind, type SessionRecord } from "../types.ts";

/** What the rules need to know of a path, once everything planned so far is applied. */
export interface PendingNode {
  readonly path: string;
  exists: boolean;
  kind: NodeKind;
  owner: number;
  acl: Acl;
  /** What the ACL adds to `Tree.bytes`. */
  aclBytes: number;
  version: number;
  aversion: number;
  sequence: number;
  childCount: number;
  dataLength: number;
  mtime: number;
  /** The data of a node under `/zookeeper/quota`, kept only while quotas are enforced. */
  text: string;
}

/** The changes of some consecutive batches. It is dropped whole once they are applied, at no cost per entry. */
class Generation {
  readonly nodes = new Map<string, PendingNode>();
  /** Null for a session that closes. */
  readonly sessions = new Map<number, SessionRecord | null>();
  /** The paths created in each group. Some may have been deleted since. */
  readonly groups = new Map<number, string[]>();
  /** The paths for which a limits node was created. Some of those may have been deleted since. */
  readonly quotaPaths = new Set<string>();
  /** Its last outcome's zxid. */
  epoch = 0;
  counter = 0;
}

/**
 * The applied tree, overlaid with the changes that are planned but not yet applied.
 *
 * Invariant: whatever an unapplied outcome changes has an entry in one of the two generations. An entry that outlives
 * its outcome is harmless, because it then equals the tree.
 */
export class PendingTree implements QuotaView {
  readonly #state: State;
  readonly #keepsText: boolean;
  #current = new Generation();
  #previous = new Generation();
  /** Inside a multi: each edited node's fields from before its first edit. */
  #undo: Map<PendingNode, PendingNode> | undefined;

  constructor(state: State, keepsText: boolean) {
    this.#state = state;
    this.#keepsText = keepsText;
  }

  /** An upper bound on the number of nodes once everything planned is applied. */
  get nodeCountBound(): number {
    return this.#state.store.count + this.#current.nodes.size + this.#previous.nodes.size;
  }

  /** Notes the zxid of the last outcome planned. */
  plannedThrough(epoch: number, counter: number): void {
    this.#current.epoch = epoch;
    this.#current.counter = counter;
  }

  dropApplied(): void {
    const current = this.#current;
    if (!this.#state.hasApplied(this.#previous.epoch, this.#previous.counter)) return;
    this.#previous = this.#state.hasApplied(current.epoch, current.counter) ? new Generation() : current;
    this.#current = new Generation();
    this.plannedThrough(current.epoch, current.counter);
  }

  peek(path: string): Readonly<PendingNode> {
    return this.#current.nodes.get(path) ?? this.#notInCurrent(path);
  }

  /** The pending node for this path, which the caller may change. */
  edit(path: string): PendingNode {
    let node = this.#current.nodes.get(path);
    if (!node) {
      node = this.#notInCurrent(path);
      this.#current.nodes.set(path, node);
    }
    if (this.#undo && !this.#undo.has(node)) this.#undo.set(node, { ...node });
    return node;
  }

  /** Adds a newly created node to its group and to the quota paths. */
  index({ path, kind, owner }: PendingNode): void {
    const limitedPath = pathLimitedBy(path);
    if (limitedPath !== undefined) this.#current.quotaPaths.add(limitedPath);
    if (kind === NodeKind.persistent) return;
    const paths = this.#current.groups.get(groupOf(kind, owner));
    if (paths) paths.push(path);
    else this.#current.groups.set(groupOf(kind, owner), [path]);
  }

  /** A superset of the paths in a session's group or in the `SWEPT_GROUP`, with repeats. `member` tells which count. */
  candidates(group: number): string[] {
    return this.#state
      .pathsIn(group)
      .concat(...[this.#previous, this.#current].map(({ groups }) => groups.get(group) ?? []));
  }

  /** The node at this path, if it is in the group. */
  member(group: number, path: string): Readonly<PendingNode> | undefined {
    const node = this.peek(path);
    return node.exists && node.kind !== NodeKind.persistent && groupOf(node.kind, node.owner) === group
      ? node
      : undefined;
  }

  beginTransaction(): void {
    this.#undo = new Map();
  }

  commit(): void {
    this.#undo = undefined;
  }

  rollBack(): void {
    for (const [node, before] of this.#undo ?? []) Object.assign(node, before);
    this.#undo = undefined;
  }

  /** Null if its close is planned, and undefined if it is unknown. */
  session(id: number): SessionRecord | null | undefined {
    if (this.#current.sessions.size > 0 && this.#current.sessions.has(id)) return this.#current.sessions.get(id);
    if (this.#previous.sessions.size > 0 && this.#previous.sessions.has(id)) return this.#previous.sessions.get(id);
    return this.#state.sessions.get(id);
  }

  setSession(id: number, session: SessionRecord | null): void {
    this.#current.sessions.set(id, session);
  }

  setData(node: PendingNode, data: Uint8Array | null): void {
    node.dataLength = data?.length ?? 0;
    if (this.#keepsText && isQuotaNode(node.path)) node.text = Buffer.from(data ?? []).toString();
  }

  get mayHaveQuotas(): boolean {
    return (
      this.#keepsText &&
      this.#state.quotaPaths.size + this.#current.quotaPaths.size + this.#previous.quotaPaths.size > 0
    );
  }

  hasQuota(path: string): boolean {
    const isNamed = [this.#state, this.#current, this.#previous].some(({ quotaPaths }) => quotaPaths.has(path));
    return isNamed && this.peek(limitsPath(path)).exists;
  }

  text(path: string): string | undefined {
    const { exists, text } = this.peek(path);
    return exists ? text : undefined;
  }

  setText(path: string, text: string): void {
    this.setData(this.edit(path), Buffer.from(text));
  }

  measure(top: string): Usage {
    const usage = this.#state.measure(top);
    const prefix = `${top}/`;
    for (const [path, planned] of new Map([...this.#previous.nodes, ...this.#current.nodes])) {
      if (path !== top && !path.startsWith(prefix)) continue;
      const applied = this.#load(path);
      usage.count += Number(planned.exists) - Number(applied.exists);
      usage.bytes += planned.dataLength - applied.dataLength;
    }
    return usage;
  }

  #notInCurrent(path: string): PendingNode {
    return (this.#previous.nodes.size > 0 ? this.#previous.nodes.get(path) : undefined) ?? this.#load(path);
  }

  #load(path: string): PendingNode {
    const { store } = this.#state;
    const slot = store.find(path);
    const exists = slot !== NONE;
    return {
      path,
      exists,
      kind: exists ? store.kind(slot) : NodeKind.persistent,
      owner: exists ? store.owner(slot) : 0,
      acl: exists ? store.acl(slot) : OPEN_ACL,
      aclBytes: exists ? store.aclBytes(slot) : 0,
      version: exists ? store.version(slot) : 0,
      aversion: exists ? store.aversion(slot) : 0,
      sequence: exists ? store.sequence(slot) : 0,
      childCount: exists ? store.childCount(slot) : 0,
      dataLength: exists ? store.dataLength(slot) : 0,
      mtime: exists ? store.mtime(slot) : 0,
      text: exists && this.#keepsText && isQuotaNode(path) ? (this.#state.text(path) as string) : "",
    };
  }
}
