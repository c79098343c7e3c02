import { CONFIG_PATH, ErrorCode, EventType, Opcode, parentPath, Writer } from "@pocketzoo/protocol";
import { RecordKind } from "../changes/change-record.ts";
import type { Feeds } from "../changes/feeds.ts";
import type { Watches } from "../read/watches.ts";
import {
  beginReply,
  endMulti,
  writeBareReply,
  writeConnectResponse,
  writeMultiError,
  writeMultiHeader,
} from "../replies.ts";
import type { StoredAcl } from "../store/acl-table.ts";
import type { NodeStore } from "../store/node-store.ts";
import { NONE } from "../store/path-index.ts";
import { addUsage, inDeletionOrder, pathLimitedBy, recount } from "../store/quota.ts";
import type { State } from "../store/state.ts";
import { InconsistentTreeError, NodeKind, type SessionRecord } from "../types.ts";
import { type Outcomes, Tag } from "./outcomes.ts";

/** The opcode of each kind of step in a multi's reply. */
const STEP_OPCODES: Record<number, number> = {
  [Tag.create]: Opcode.create,
  [Tag.createWithStat]: Opcode.create2,
  [Tag.delete]: Opcode.delete,
  [Tag.setData]: Opcode.setData,
  [Tag.check]: Opcode.check,
};

/** Applies outcomes to the state. It checks no request and reads no setting, so every peer and every replay agree. */
export class Applier {
  onSessionDetached: (sessionId: number, connectionId: number) => void = () => {};
  readonly #state: State;
  readonly #store: NodeStore;
  readonly #watches: Watches;
  readonly #feeds: Feeds;
  /** Buffers a multi's results, since its notifications must be sent first. */
  readonly #multiResults = new Writer();
  #outcomes: Outcomes = [];
  #at = 0;
  #epoch = 0;
  #nextCounter = 0;
  #timeMs = 0;

  constructor(state: State, watches: Watches, feeds: Feeds) {
    this.#state = state;
    this.#store = state.store;
    this.#watches = watches;
    this.#feeds = feeds;
  }

  beginBatch(outcomes: Outcomes, epoch: number, firstCounter: number): void {
    if (this.#at < this.#outcomes.length) this.#inconsistent("The batch before was not applied to its end");
    if (this.#state.hasApplied(epoch, firstCounter)) this.#inconsistent(`A batch starts at ${epoch}:${firstCounter}`);
    this.#outcomes = outcomes;
    this.#at = 0;
    this.#epoch = epoch;
    this.#nextCounter = firstCounter;
    this.#timeMs = this.#take<number>();
  }

  applyNext(output: Writer | undefined, xid: number): ErrorCode {
    const state = this.#state;
    const tag = this.#take<number>();
    state.epoch = this.#epoch;
    state.counter = this.#nextCounter++;
    state.timeMs = this.#timeMs;
    switch (tag) {
      case Tag.answer: {
        const code = this.#take<ErrorCode>();
        if (output) writeBareReply(output, xid, state, code);
        return code;
      }
      case Tag.sync: {
        const path = this.#take<string | null>();
        if (output) {
          const frame = beginReply(output, xid, state, ErrorCode.ok);
          output.string(path).endFrame(frame);
        }
        return ErrorCode.ok;
      }
      case Tag.multi:
        return this.#multi(output, xid);
      case Tag.failedMulti:
        return this.#failedMulti(output, xid);
      case Tag.openSession:
      case Tag.resumeSession:
        return this.#attachSession(tag, output, xid === 1);
      case Tag.refuseSession:
        if (output) writeConnectResponse(output, undefined, xid === 1);
        return ErrorCode.sessionExpired;
      case Tag.closeSession:
      case Tag.abandonSession:
        return this.#closeSession(tag, output, xid);
      default: {
        const slot = this.#step(tag);
        if (output) {
          const frame = beginReply(output, xid, state, ErrorCode.ok);
          this.#writeResult(output, tag, slot);
          output.endFrame(frame);
        }
        return ErrorCode.ok;
      }
    }
  }

  applyConfig(epoch: number, counter: number, text: string | undefined): void {
    const state = this.#state;
    if (state.hasApplied(epoch, counter + 1)) this.#inconsistent(`A membership entry is at ${epoch}:${counter}`);
    state.epoch = epoch;
    state.counter = counter;
    if (text === undefined || text === state.text(CONFIG_PATH)) return;
    const slot = state.existing(CONFIG_PATH);
    state.setText(CONFIG_PATH, text);
    this.#store.markModified(slot, -1, state);
    this.#feeds.record(RecordKind.updated, CONFIG_PATH, slot, this.#store.data(slot));
    this.#watches.fire(EventType.dataChanged, CONFIG_PATH, this.#store.acl(slot));
  }

  /** Returns the slot that the result describes, if any. */
  #step(tag: number): number {
    switch (tag) {
      case Tag.setData:
        return this.#setData();
      case Tag.create:
      case Tag.createWithStat:
        return this.#create();
      case Tag.delete:
        this.#delete(this.#take<string>());
        return NONE;
      case Tag.setAcl:
        return this.#setAcl();
      case Tag.check:
        return NONE;
      default:
        return this.#inconsistent(`An outcome has the tag ${tag}, perhaps from a newer release`);
    }
  }

  #writeResult(output: Writer, tag: number, slot: number): void {
    if (tag === Tag.create || tag === Tag.createWithStat) this.#store.writePath(output, slot);
    if (tag !== Tag.create && slot !== NONE) this.#store.writeStat(output, slot);
  }

  #create(): number {
    const state = this.#state;
    const store = this.#store;
    const path = this.#take<string>();
    const data = this.#take<Uint8Array | null>();
    const acl = this.#take<StoredAcl>();
    const kind = this.#take<NodeKind>();
    const owner = this.#take<number>();
    const above = parentPath(path);
    const parent = state.existing(above);
    if (kind === NodeKind.ephemeral) this.#session(owner);
    const slot = store.insert(path, acl, kind, owner, state);
    store.setData(slot, data);
    store.link(parent, slot);
    store.markChildrenChanged(parent, 1, state);
    const limitedPath = pathLimitedBy(path);
    if (limitedPath !== undefined) state.quotaPaths.add(limitedPath);
    addUsage(state, path, 1, store.dataLength(slot));
    recount(state, path);
    this.#feeds.record(RecordKind.created, path, slot, data);
    this.#watches.fire(EventType.created, path, store.acl(slot));
    this.#watches.fire(EventType.childrenChanged, above, store.acl(parent));
    return slot;
  }

  #setData(): number {
    const store = this.#store;
    const path = this.#take<string>();
    const data = this.#take<Uint8Array | null>();
    const version = this.#take<number>();
    const slot = this.#state.existing(path);
    // Membership entries reset the config node's version without passing through the planner.
    if (version !== ((store.version(slot) + 1) | 0) && path !== CONFIG_PATH) {
      this.#inconsistent(`${JSON.stringify(path)} goes from version ${store.version(slot)} to ${version}`);
    }
    const growth = (data?.length ?? 0) - store.dataLength(slot);
    store.setData(slot, data);
    store.markModified(slot, version, this.#state);
    addUsage(this.#state, path, 0, growth);
    this.#feeds.record(RecordKind.updated, path, slot, data);
    this.#watches.fire(EventType.dataChanged, path, store.acl(slot));
    return slot;
  }

  #setAcl(): number {
    const store = this.#store;
    const path = this.#take<string>();
    const slot = this.#state.existing(path);
    const formerAclId = store.acls.retain(store.aclId(slot));
    store.setAcl(slot, this.#take<StoredAcl>(), this.#take<number>());
    const kind = store.childCount(slot) > 0 ? RecordKind.aclOfParent : RecordKind.aclOfLeaf;
    this.#feeds.record(kind, path, slot, store.data(slot), formerAclId);
    store.acls.release(formerAclId);
    return slot;
  }

  #delete(path: string): void {
    const state = this.#state;
    const store = this.#store;
    const slot = state.existing(path);
    if (store.childCount(slot) > 0) this.#inconsistent(`${JSON.stringify(path)} is deleted but has children`);
    const above = parentPath(path);
    const parent = state.existing(above);
    const acl = store.acl(slot);
    const bytes = store.dataLength(slot);
    const parentAcl = store.acl(parent);
    this.#feeds.record(RecordKind.deleted, path, slot, null);
    store.markChildrenChanged(parent, 0, state);
    store.remove(parent, slot);
    const limitedPath = pathLimitedBy(path);
    if (limitedPath !== undefined) state.quotaPaths.delete(limitedPath);
    addUsage(state, path, -1, -bytes);
    this.#watches.fire(EventType.deleted, path, acl);
    this.#watches.fire(EventType.childrenChanged, above, parentAcl);
  }

  #multi(output: Writer | undefined, xid: number): ErrorCode {
    const results = this.#multiResults;
    for (let left = this.#take<number>(); left > 0; left--) {
      const tag = this.#take<number>();
      const slot = this.#step(tag);
      if (output) this.#writeResult(writeMultiHeader(results, STEP_OPCODES[tag] as number), tag, slot);
    }
    if (output) {
      const frame = beginReply(output, xid, this.#state, ErrorCode.ok);
      endMulti(output.raw(results.take()));
      output.endFrame(frame);
    }
    return ErrorCode.ok;
  }

  #failedMulti(output: Writer | undefined, xid: number): ErrorCode {
    const count = this.#take<number>();
    const failedIndex = this.#take<number>();
    const code = this.#take<ErrorCode>();
    if (!output) return code;
    const frame = beginReply(output, xid, this.#state, ErrorCode.ok);
    for (let index = 0; index < failedIndex; index++) writeMultiError(output, ErrorCode.ok);
    writeMultiError(output, code);
    for (let index = failedIndex + 1; index < count; index++) writeMultiError(output, ErrorCode.runtimeInconsistency);
    endMulti(output);
    output.endFrame(frame);
    return code;
  }

  #attachSession(tag: number, output: Writer | undefined, withReadOnly: boolean): ErrorCode {
    const state = this.#state;
    const id = this.#take<number>();
    const connectionId = this.#take<number>();
    const timeoutMs = this.#take<number>();
    const former = tag === Tag.resumeSession ? this.#session(id) : undefined;
    if (!former) {
      if (id <= state.lastSessionId) this.#inconsistent(`The session id ${id} is used again`);
      state.lastSessionId = id;
    }
    const password = former?.password ?? new Uint8Array(this.#take<Uint8Array>());
    const session = { id, timeoutMs, password, connectionId };
    state.sessions.set(id, session);
    if (output) writeConnectResponse(output, session, withReadOnly);
    if (former && former.connectionId !== connectionId) this.onSessionDetached(id, former.connectionId);
    return ErrorCode.ok;
  }

  #closeSession(tag: number, output: Writer | undefined, xid: number): ErrorCode {
    const { id, connectionId } = this.#session(this.#take<number>());
    const paths = tag === Tag.closeSession ? this.#state.pathsIn(id) : [];
    for (const path of inDeletionOrder(this.#state, paths)) this.#delete(path);
    this.#state.sessions.delete(id);
    this.#state.silences.delete(id);
    if (output) writeBareReply(output, xid, this.#state, ErrorCode.ok);
    this.onSessionDetached(id, connectionId);
    return ErrorCode.ok;
  }

  #session(id: number): SessionRecord {
    return this.#state.sessions.get(id) ?? this.#inconsistent(`An outcome names the unknown session ${id}`);
  }

  #take<Field extends Outcomes[number]>(): Field {
    if (this.#at >= this.#outcomes.length) this.#inconsistent("A batch ends too early");
    return this.#outcomes[this.#at++] as Field;
  }

  #inconsistent(problem: string): never {
    const { epoch, counter } = this.#state;
    throw new InconsistentTreeError(`${problem}, so the log does not match the tree at zxid ${epoch}:${counter}.`);
  }
}
