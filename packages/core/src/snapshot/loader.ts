import { CONFIG_PATH, pathProblem, Reader, Writer } from "@pocketzoo/protocol";
import { asBuffer, encodeAcl } from "../store/acl-table.ts";
import { writeNodeRecord } from "../store/node-store.ts";
import { PathBytes } from "../store/path-bytes.ts";
import { QUOTA_PATH, recount } from "../store/quota.ts";
import { State } from "../store/state.ts";
import { Tree } from "../tree.ts";
import {
  DEFAULT_TREE_SETTINGS,
  InconsistentTreeError,
  NodeKind,
  type NodeRecord,
  type TreeSettings,
} from "../types.ts";
import { type Slice, SliceTag, SNAPSHOT_FORMAT } from "./slices.ts";

function malformed(problem: string): never {
  throw new InconsistentTreeError(`The snapshot is unusable: ${problem}.`);
}

function numberAt(slice: Slice, index: number): number {
  const value = slice[index];
  return typeof value === "number" && Number.isFinite(value) ? value : malformed("a slice lacks a number");
}

function bytesAt(slice: Slice, index: number): Buffer {
  const value = slice[index];
  return ArrayBuffer.isView(value) ? asBuffer(value) : malformed("a slice lacks its bytes");
}

/** Builds a tree from the slices of one snapshot. It keeps no view into them. */
export class TreeLoader {
  readonly #settings: TreeSettings;
  readonly #state: State;
  #expected: { sessions: number; nodes: number } | undefined;

  constructor(settings: TreeSettings = DEFAULT_TREE_SETTINGS) {
    this.#settings = settings;
    this.#state = new State(settings);
  }

  add(slice: Slice): void {
    if (!Array.isArray(slice)) malformed("a slice is not an array");
    const tag = numberAt(slice, 0);
    if ((tag === SliceTag.header) !== (this.#expected === undefined)) malformed("it must start with its only header");
    if (tag === SliceTag.header) this.#addHeader(slice);
    else if (tag === SliceTag.sessions) this.#addSessions(slice);
    else if (tag === SliceTag.nodes) this.#addNodes(slice);
    else malformed(`a slice has the unknown tag ${tag}`);
  }

  finish(): Tree {
    const state = this.#state;
    const { sessions, nodes } = this.#expected ?? malformed("it is empty");
    if (state.store.count !== nodes) malformed(`it has ${state.store.count} of ${nodes} nodes`);
    if (state.sessions.size !== sessions) malformed(`it has ${state.sessions.size} of ${sessions} sessions`);
    state.complete();
    return new Tree(this.#settings, state);
  }

  #addHeader(slice: Slice): void {
    const format = numberAt(slice, 1);
    if (format !== SNAPSHOT_FORMAT) malformed(`its format is ${format}, and this release reads ${SNAPSHOT_FORMAT}`);
    const state = this.#state;
    state.epoch = numberAt(slice, 2);
    state.counter = numberAt(slice, 3);
    state.timeMs = numberAt(slice, 4);
    state.lastSessionId = numberAt(slice, 5);
    this.#expected = { sessions: numberAt(slice, 6), nodes: numberAt(slice, 7) };
    for (let at = 8; at < slice.length; at += 2) state.silences.set(numberAt(slice, at), numberAt(slice, at + 1));
  }

  #addSessions(slice: Slice): void {
    for (let at = 1; at < slice.length; at += 4) {
      const id = numberAt(slice, at);
      const password = new Uint8Array(bytesAt(slice, at + 3));
      const session = { id, timeoutMs: numberAt(slice, at + 2), password, connectionId: numberAt(slice, at + 1) };
      this.#state.sessions.set(id, session);
    }
  }

  #addNodes(slice: Slice): void {
    const { store } = this.#state;
    const input = new Reader(bytesAt(slice, 1));
    const aclIds = slice.slice(2).map((_, index) => store.acls.acquire(bytesAt(slice, 2 + index)));
    const path = new PathBytes();
    while (input.remaining > 0) {
      store.readRecord(
        input,
        path.read(input),
        aclIds[input.int()] ?? malformed("a node names an ACL that is not there"),
      );
    }
    for (const id of aclIds) store.acls.release(id);
  }
}

/**
 * Builds a tree at `zxid` from another server's nodes, given in any order.
 *
 * Ephemerals are left out, since their sessions do not come along, and `/zookeeper/config` is emptied, since it names
 * the other ensemble. Missing built-in nodes are added and quotas are counted afresh. The Stat's `cversion`,
 * `dataLength`, `numChildren` and `ephemeralOwner` are ignored: they follow from the rest.
 */
export function importTree(
  records: Iterable<NodeRecord>,
  zxid: bigint,
  settings: TreeSettings = DEFAULT_TREE_SETTINGS,
): Tree {
  const state = new State(settings);
  const { store } = state;
  const image = new Writer();
  const path = new PathBytes();
  for (const record of records) {
    if (record.kind === NodeKind.ephemeral) continue;
    const problem = pathProblem(record.path);
    if (problem) throw new InconsistentTreeError(`Cannot import ${JSON.stringify(record.path)}: ${problem}.`);
    writeNodeRecord(image.string(record.path), record);
    const input = new Reader(image.take());
    const aclId = store.acls.acquire(encodeAcl(record.acl));
    store.readRecord(input, path.read(input), aclId);
    store.acls.release(aclId);
  }
  state.epoch = Number(zxid >> 32n);
  state.counter = Number(BigInt.asUintN(32, zxid));
  state.addMissingBuiltIns();
  state.complete();
  state.setText(CONFIG_PATH, "");
  for (const slot of store.subtree(store.find(QUOTA_PATH))) recount(state, store.path(slot));
  return new Tree(settings, state);
}
