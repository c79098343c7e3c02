import { CONFIG_PATH, Permission, Reader, readStat, type Stat, Writer } from "@pocketzoo/protocol";
import { InconsistentTreeError, NodeKind, type SessionRecord, type TreeSettings, type TxnHeader } from "../types.ts";
import { encodeAcl } from "./acl-table.ts";
import { NodeStore } from "./node-store.ts";
import { NONE } from "./path-index.ts";
import { pathLimitedBy, QUOTA_PATH, type QuotaView, type Usage } from "./quota.ts";
import { SESSION_BYTES } from "./sizes.ts";

export const BUILT_IN_PATHS: readonly string[] = ["/", "/zookeeper", QUOTA_PATH, CONFIG_PATH];

const INITIAL_TXN: TxnHeader = { epoch: 0, counter: 0, timeMs: 0 };
const statScratch = new Writer();

/** All that is replicated: equal on every peer at equal zxids. */
export class State implements TxnHeader, QuotaView {
  /** The last applied zxid, and its batch's time. */
  epoch = 0;
  counter = 0;
  timeMs = 0;
  lastSessionId = 0;
  readonly store: NodeStore;
  readonly sessions: Map<number, SessionRecord> = new Map();
  /** For how long leaders have heard nothing from a session, in milliseconds. Only live sessions are listed. */
  readonly silences: Map<number, number> = new Map();
  /** The paths that have a limits node. */
  readonly quotaPaths: Set<string> = new Set();

  constructor({ hashSeed = 0 }: TreeSettings) {
    this.store = new NodeStore(hashSeed);
  }

  static fresh(settings: TreeSettings): State {
    const state = new State(settings);
    state.addMissingBuiltIns();
    state.complete();
    return state;
  }

  addMissingBuiltIns(): void {
    const { store } = this;
    for (const path of BUILT_IN_PATHS) {
      if (store.find(path) !== NONE) continue;
      const slot = store.insert(path, null, NodeKind.persistent, 0, INITIAL_TXN);
      store.setData(slot, new Uint8Array(0));
      if (path !== CONFIG_PATH) continue;
      store.setAcl(slot, encodeAcl([{ permissions: Permission.read, scheme: "world", id: "anyone" }]), -1);
    }
  }

  /** Finishes loading a new state: links the nodes, checks that they form a tree, and derives the indexes. */
  complete(): void {
    const { store } = this;
    store.linkAll();
    for (const path of BUILT_IN_PATHS) this.existing(path);
    for (const [group, slots] of store.groups) {
      // A session may close before its ephemerals are deleted, but it must have existed.
      if (group <= this.lastSessionId) continue;
      throw new InconsistentTreeError(`${slots.size} ephemerals belong to the unknown session ${group}.`);
    }
    for (const slot of store.subtree(store.find(QUOTA_PATH))) {
      const limitedPath = pathLimitedBy(store.path(slot));
      if (limitedPath !== undefined) this.quotaPaths.add(limitedPath);
    }
  }

  get bytes(): number {
    return this.store.bytes + this.sessions.size * SESSION_BYTES;
  }

  get zxid(): bigint {
    return (BigInt(this.epoch) << 32n) | BigInt(this.counter);
  }

  hasApplied(epoch: number, counter: number): boolean {
    return this.epoch > epoch || (this.epoch === epoch && this.counter >= counter);
  }

  /** The slot of a node that has to be there. */
  existing(path: string): number {
    const slot = this.store.find(path);
    if (slot === NONE) throw new InconsistentTreeError(`The tree lacks ${JSON.stringify(path)}.`);
    return slot;
  }

  stat(slot: number): Stat {
    this.store.writeStat(statScratch, slot);
    return readStat(new Reader(statScratch.take()));
  }

  /** The paths of a session's ephemerals, or of the `SWEPT_GROUP`. */
  pathsIn(group: number): string[] {
    return Array.from(this.store.groups.get(group) ?? [], (slot) => this.store.path(slot));
  }

  get mayHaveQuotas(): boolean {
    return this.quotaPaths.size > 0;
  }

  hasQuota(path: string): boolean {
    return this.quotaPaths.has(path);
  }

  text(path: string): string | undefined {
    const slot = this.store.find(path);
    return slot === NONE ? undefined : (this.store.data(slot)?.toString() ?? "");
  }

  setText(path: string, text: string): void {
    this.store.setData(this.existing(path), Buffer.from(text));
  }

  measure(path: string): Usage {
    const top = this.store.find(path);
    const slots = top === NONE ? [] : this.store.subtree(top);
    return { count: slots.length, bytes: slots.reduce((sum, slot) => sum + this.store.dataLength(slot), 0) };
  }
}
