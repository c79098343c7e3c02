import type { Stat } from "@pocketzoo/client";
import { partitionPoint } from "@pocketzoo/utilities";
import type { Coordinator } from "../common/coordinator.ts";
import { bySequence, isArrivalOrder, parseName, type SequentialName } from "../common/sequence.ts";
import { ANCHOR_NAME } from "./anchor.ts";
import { ALL_KINDS, CURATOR_PREFIX, type WaiterRole } from "./roles.ts";

/** A role's view of a listing, worked out once for all waiters with that role. */
interface RoleView {
  readonly blockers: SequentialName[];
  readonly foreignName: string | undefined;
}

/** A wait queue's children, parsed and sorted once for all who wait in it. */
export class WaitList {
  /** Whether sequence numbers give the order of arrival. If not, czxids do. */
  readonly isOrdered: boolean;
  readonly creationMark: number;
  /** Sorted by sequence number. */
  readonly curatorNodes: readonly SequentialName[];
  /** Invariant: every node that is missing from the listing was deleted by this zxid, or created after the listing. */
  zxid: bigint;
  /** A client whose server has applied `zxid`. */
  seenBy: Coordinator;
  /** Whether it has every child that existed at `zxid`. */
  isComplete = true;

  readonly #czxid: bigint;
  readonly #nodes: SequentialName[] = [];
  readonly #unknownName: string | undefined;
  readonly #views = new Map<WaiterRole, RoleView>();

  constructor(zk: Coordinator, names: readonly string[], stat: Stat) {
    for (const name of names) {
      const node = parseName(name, ALL_KINDS);
      if (node) this.#nodes.push(node);
      else if (name !== ANCHOR_NAME) this.#unknownName ??= name;
    }
    this.isOrdered = isArrivalOrder(this.#nodes.sort(bySequence));
    this.curatorNodes = this.#nodes.filter(({ name }) => name.startsWith(CURATOR_PREFIX));
    this.#czxid = stat.czxid;
    this.creationMark = creationMark(stat);
    this.zxid = stat.pzxid;
    this.seenBy = zk;
  }

  get size(): number {
    return this.#nodes.length;
  }

  has(name: string): boolean {
    return indexOf(this.#nodes, name) >= 0;
  }

  /** A child that `role` cannot share the queue with. */
  foreignName(role: WaiterRole): string | undefined {
    return this.#unknownName ?? this.#viewOf(role).foreignName;
  }

  /** Every node of a kind that blocks `role`, by sequence number. */
  blockers(role: WaiterRole): readonly SequentialName[] {
    return this.#viewOf(role).blockers;
  }

  /** Drops nodes that `zk` found deleted. `stat` is the parent's, which `zk` read afterwards. */
  remove(names: readonly string[], zk: Coordinator, stat: Stat): void {
    for (const nodes of [this.#nodes, ...[...this.#views.values()].map(({ blockers }) => blockers)]) {
      for (const name of names) {
        const at = indexOf(nodes, name);
        if (at >= 0) nodes.splice(at, 1);
      }
    }
    if (stat.pzxid < this.zxid) return;
    this.zxid = stat.pzxid;
    this.seenBy = zk;
    this.isComplete &&= stat.czxid === this.#czxid && creationMark(stat) === this.creationMark;
  }

  #viewOf(role: WaiterRole): RoleView {
    let view = this.#views.get(role);
    if (!view) {
      const foreign =
        this.#nodes.find(({ kind }) => !role.knownKinds.includes(kind)) ??
        this.curatorNodes.find(({ kind }) => !role.curatorKinds.includes(kind));
      const blockers = this.#nodes.filter(({ kind }) => role.blockerKinds.includes(kind));
      view = { blockers, foreignName: foreign?.name };
      this.#views.set(role, view);
    }
    return view;
  }
}

/** Twice the number of children ever created: a creation adds one to both terms, and a deletion's changes cancel. */
export function creationMark({ cversion, numChildren }: Stat): number {
  return (cversion + numChildren) >>> 0;
}

/** How many of the sorted nodes have a lower sequence number. */
export function countBefore(sorted: readonly SequentialName[], sequence: number): number {
  return partitionPoint(sorted, (node) => node.sequence < sequence);
}

export function sequenceOf(name: string): number {
  return (parseName(name, ALL_KINDS) as SequentialName).sequence;
}

function indexOf(sorted: readonly SequentialName[], name: string): number {
  const sequence = sequenceOf(name);
  for (let at = countBefore(sorted, sequence); sorted[at]?.sequence === sequence; at++) {
    if (sorted[at]?.name === name) return at;
  }
  return -1;
}
