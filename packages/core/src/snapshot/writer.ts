import { Writer } from "@pocketzoo/protocol";
import { Queue } from "@pocketzoo/utilities";
import type { NodeStore, StoreObserver } from "../store/node-store.ts";
import type { State } from "../store/state.ts";
import type { SessionRecord } from "../types.ts";
import { type Slice, SliceTag, SNAPSHOT_FORMAT } from "./slices.ts";

const SLICE_BYTES = 256 * 1024;
const SESSIONS_PER_SLICE = 4096;
/** Bounds the work of a slice where the slots are free or already visited. */
const SLOTS_PER_SLICE = 65_536;

/**
 * An exact snapshot, read slice by slice while the tree goes on changing. Read it to its end, or cancel it.
 *
 * It scans the slots in order, and copies on write: a node that is about to change ahead of the scan is written first.
 */
export class TreeSnapshotWriter implements StoreObserver {
  readonly #store: NodeStore;
  #sessions: SessionRecord[];
  #ready = new Queue<Slice>();
  /** One flag for each slot that existed at the start. Invariant: a node in an unvisited slot is unchanged since then. */
  #visited: Uint8Array;
  #cursor = 0;
  /** Slots behind the cursor to which an unvisited node has moved. */
  #revisits: number[] = [];
  readonly #nodes = new Writer();
  readonly #aclIndexes = new Map<string, number>();
  #acls: Uint8Array[] = [];
  #aclBytes = 0;

  constructor({ store, sessions, silences, epoch, counter, timeMs, lastSessionId }: State) {
    this.#store = store;
    this.#sessions = [...sessions.values()];
    this.#visited = new Uint8Array(store.slotLimit);
    this.#ready.push([
      SliceTag.header,
      SNAPSHOT_FORMAT,
      epoch,
      counter,
      timeMs,
      lastSessionId,
      sessions.size,
      store.count,
      ...[...silences].flat(),
    ]);
    store.observers.push(this);
  }

  /** Undefined after the last slice, and after `cancel`. */
  next(): Slice | undefined {
    if (this.#ready.length > 0) return this.#ready.shift();
    if (this.#sessions.length > 0) {
      const sessions = this.#sessions.splice(-SESSIONS_PER_SLICE);
      return [SliceTag.sessions, ...sessions.flatMap((it) => [it.id, it.connectionId, it.timeoutMs, it.password])];
    }
    if (this.#isScanned) return undefined;
    for (let left = SLOTS_PER_SLICE; left > 0 && !this.#isScanned && this.#ready.length === 0; left--) {
      this.beforeChange(this.#revisits.pop() ?? this.#cursor++);
    }
    if (this.#ready.length === 0) this.#endSlice();
    if (this.#isScanned) this.#stopObserving();
    return this.#ready.shift();
  }

  cancel(): void {
    this.#stopObserving();
    this.#sessions = [];
    this.#ready = new Queue();
    this.#visited = new Uint8Array(0);
    this.#revisits = [];
  }

  beforeChange(slot: number): void {
    if (this.#isVisited(slot)) return;
    this.#visited[slot] = 1;
    const store = this.#store;
    if (!store.isUsed(slot)) return;
    store.writePath(this.#nodes, slot);
    store.writeRecord(this.#nodes.int(this.#aclIndex(store.encodedAcl(slot))), slot);
    if (this.#nodes.length + this.#aclBytes >= SLICE_BYTES) this.#endSlice();
  }

  beforeMove(from: number, to: number): void {
    this.beforeChange(to);
    if (this.#isVisited(from)) return;
    this.#visited[from] = 1;
    this.#visited[to] = 0;
    if (to < this.#cursor) this.#revisits.push(to);
  }

  get #isScanned(): boolean {
    return this.#cursor >= this.#visited.length && this.#revisits.length === 0;
  }

  #isVisited(slot: number): boolean {
    return slot >= this.#visited.length || this.#visited[slot] === 1;
  }

  #aclIndex(acl: string): number {
    const known = this.#aclIndexes.get(acl);
    if (known !== undefined) return known;
    const bytes = Buffer.from(acl, "latin1");
    this.#aclBytes += bytes.length;
    this.#aclIndexes.set(acl, this.#acls.length);
    return this.#acls.push(bytes) - 1;
  }

  #endSlice(): void {
    this.#ready.push([SliceTag.nodes, this.#nodes.take(), ...this.#acls]);
    this.#aclIndexes.clear();
    this.#acls = [];
    this.#aclBytes = 0;
  }

  #stopObserving(): void {
    const index = this.#store.observers.indexOf(this);
    if (index !== -1) this.#store.observers.splice(index, 1);
  }
}
