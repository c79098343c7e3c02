import { parentPath } from "@pocketzoo/client";
import type { CachedNode, NodeCache } from "../caches/caches.ts";
import type { Group, Instance } from "../services/directory.ts";
import { type Assignee, assignAmong } from "./assignment.ts";
import { type MemberRecord, namesOf, schemeOf } from "./layout.ts";

/** One member's view of who should have each partition, and who does. It trails the ensemble. */
export class ShareRoster<Value> {
  readonly #group: Group<MemberRecord<Value> | null>;
  readonly #mutexes: NodeCache;
  readonly #scheme: string;
  /** By partition, in order of arrival. */
  readonly #contenders = new Map<string, CachedNode[]>();
  #assignees = new Map<string, Assignee>();
  #records = new Map<string, Instance<Value>>();

  /** `onChange` is told whether `assigneeOf` may have changed. */
  constructor(
    group: Group<MemberRecord<Value> | null>,
    mutexes: NodeCache,
    scheme: string,
    onChange: (isReassigned: boolean) => void,
  ) {
    this.#group = group;
    this.#mutexes = mutexes;
    this.#scheme = scheme;
    this.#readMembers();
    for (const node of mutexes.nodes.values()) this.#note(node, true);
    group.on("changed", () => {
      this.#readMembers();
      onChange(true);
    });
    mutexes
      .on("added", (node) => this.#note(node, true))
      .on("removed", (node) => this.#note(node, false))
      .on("changed", () => onChange(this.#records.size < group.instances.length));
  }

  assigneeOf(partition: string): string | undefined {
    const { id, standbyId } = this.#assignees.get(partition) ?? {};
    if (standbyId === undefined) return id;
    return this.#contenders.get(partition)?.some(({ data }) => data.toString() === id) ? id : standbyId;
  }

  holderOf(partition: string): string | undefined {
    return this.#contenders.get(partition)?.[0]?.data.toString();
  }

  /** Undefined while the partition has no holder, or is being handed over. */
  ownerOf(partition: string): Instance<Value> | undefined {
    const id = this.holderOf(partition);
    return id !== undefined && id === this.assigneeOf(partition) ? this.#records.get(id) : undefined;
  }

  /** A member with another scheme has been refused, and holds nothing. */
  #readMembers(): void {
    const members = this.#group.instances.filter(({ value }) => !value || schemeOf(value.partitions) === this.#scheme);
    this.#assignees = assignAmong(
      members.map(({ id, value }) => ({ id, partitions: value ? namesOf(value.partitions) : undefined })),
    );
    this.#records = new Map(members.flatMap(({ id, value }) => (value ? [[id, { id, value: value.value }]] : [])));
  }

  #note(node: CachedNode, exists: boolean): void {
    if (node.stat.ephemeralOwner === 0n) return;
    const partition = parentPath(node.path).slice(this.#mutexes.path.length + 1);
    const others = this.#contenders.get(partition)?.filter(({ path }) => path !== node.path) ?? [];
    if (exists) others.push(node);
    others.sort((a, b) => Number(a.stat.czxid - b.stat.czxid));
    if (others.length > 0) this.#contenders.set(partition, others);
    else this.#contenders.delete(partition);
  }
}
