import { timingSafeEqual } from "node:crypto";
import { ErrorCode, MarshallingError, Opcode, type Reader } from "@pocketzoo/protocol";
import {
  hasBytes,
  isCreateOpcode,
  type RequestedOperation,
  readMulti,
  readMultiStep,
  readOperation,
} from "../requests.ts";
import { SWEPT_GROUP } from "../store/node-store.ts";
import { inDeletionOrder } from "../store/quota.ts";
import { SESSION_BYTES } from "../store/sizes.ts";
import type { Tree } from "../tree.ts";
import { type Caller, NodeKind, type SessionRecord, type TreeSettings } from "../types.ts";
import { ByteBudget } from "./byte-budget.ts";
import { NodeRules } from "./node-rules.ts";
import { type Outcomes, Tag } from "./outcomes.ts";
import { type PendingNode, PendingTree } from "./pending-tree.ts";

/** Ids stay safe integers for two centuries, and ahead of those of an ensemble that was wiped and founded again. */
const SESSION_IDS_PER_MS = 1024;
const SWEEP_SLICE_NODES = 4096;

/** Whether `Planner.plan` takes this opcode. */
export function isWriteOpcode(opcode: number): boolean {
  return (
    opcode === Opcode.setData ||
    isCreateOpcode(opcode) ||
    opcode === Opcode.delete ||
    opcode === Opcode.multi ||
    opcode === Opcode.setAcl ||
    opcode === Opcode.sync ||
    opcode === Opcode.closeSession
  );
}

function isExpired(node: Readonly<PendingNode>, timeMs: number): boolean {
  if (node.childCount > 0) return false;
  return node.kind === NodeKind.container ? node.sequence !== 0 : timeMs - node.mtime > node.owner;
}

/**
 * The leader's side. It checks requests against the tree plus the outcomes planned but not yet applied, and turns each
 * into exactly one outcome. Make a new one for each leadership, when nothing is in flight; every batch that it
 * finishes must then reach the tree, in order.
 */
export class Planner {
  readonly #settings: TreeSettings;
  readonly #pending: PendingTree;
  readonly #budget: ByteBudget;
  readonly #rules: NodeRules;
  #lastSessionId: number;
  #epoch = 0;
  #nextCounter = 0;
  #ephemeralsLeft = 0;
  /** The paths that the current sweep has not checked yet. */
  #unswept: string[] = [];
  /** By abandoned session: the paths that may still be its ephemerals. */
  readonly #orphans = new Map<number, string[]>();

  constructor(tree: Tree, settings: TreeSettings = tree.settings) {
    this.#settings = settings;
    this.#pending = new PendingTree(tree.state, settings.enforceQuota);
    this.#budget = new ByteBudget(tree.state);
    this.#rules = new NodeRules(settings, this.#pending, this.#budget);
    this.#lastSessionId = tree.state.lastSessionId;
    for (const id of tree.state.store.groups.keys()) {
      if (id !== SWEPT_GROUP && !tree.sessions.has(id)) this.#orphans.set(id, this.#pending.candidates(id));
    }
  }

  /**
   * A write that would take `Tree.bytes` past this is refused, unless the reserve for small ephemerals and containers
   * has room. One that does not grow the tree never is. Zero means that a disk has no room even for the log: there is
   * then no reserve, and a write that carries data must shrink the tree.
   */
  get bytesMax(): number {
    return this.#budget.bytesMax;
  }

  set bytesMax(bytes: number) {
    this.#budget.bytesMax = bytes;
  }

  /** How many requests `bytesMax` has refused. */
  get refusedGrowthCount(): number {
    return this.#budget.refusedCount;
  }

  /** Opens a batch whose first outcome will have the zxid (epoch, firstCounter). */
  begin(epoch: number, firstCounter: number, timeMs: number): void {
    this.#pending.dropApplied();
    this.#budget.beginBatch();
    this.#epoch = epoch;
    this.#nextCounter = firstCounter;
    this.#ephemeralsLeft = this.#settings.ephemeralsPerBatchMax;
    this.#rules.timeMs = Math.floor(timeMs);
    this.#rules.outcomes = [this.#rules.timeMs];
  }

  /** Adds a request's outcome, which may be an error. `body` is positioned after the xid and opcode. */
  plan(caller: Caller, opcode: number, body: Reader): void {
    let code: ErrorCode;
    try {
      code = this.#plan(caller, opcode, body);
    } catch (error) {
      // A request is decoded whole before anything changes, so there is nothing to undo.
      if (!(error instanceof MarshallingError)) throw error;
      code = ErrorCode.marshallingError;
    }
    if (code === ErrorCode.ok) this.#takeZxid();
    else this.answerWith(code);
  }

  /** Returns the new session's id, which is above every earlier one. */
  openSession(connectionId: number, timeoutMs: number, password: Uint8Array): number {
    const id = Math.max(this.#lastSessionId + 1, this.#rules.timeMs * SESSION_IDS_PER_MS);
    this.#lastSessionId = id;
    this.#budget.growth += SESSION_BYTES;
    this.#pending.setSession(id, { id, timeoutMs, password: new Uint8Array(password), connectionId });
    this.#add(Tag.openSession, id, connectionId, timeoutMs, password);
    return id;
  }

  /** Moves a session to another connection. Adds one outcome, even if it refuses. */
  resumeSession(sessionId: number, connectionId: number, timeoutMs: number, password: Uint8Array): boolean {
    const session = this.#pending.session(sessionId);
    if (session?.password.length !== password.length || !timingSafeEqual(session.password, password)) {
      this.#add(Tag.refuseSession);
      return false;
    }
    this.#pending.setSession(sessionId, { ...session, timeoutMs, connectionId });
    this.#add(Tag.resumeSession, sessionId, connectionId, timeoutMs);
    return true;
  }

  /** Adds one outcome, even if the session is no longer live. */
  expireSession(sessionId: number): void {
    if (this.session(sessionId)) {
      this.#closeSession(sessionId);
      this.#takeZxid();
    } else {
      this.answerWith(ErrorCode.sessionExpired);
    }
  }

  /** A live session, with planned changes. The tree may lag behind what a follower has already told its client. */
  session(sessionId: number): SessionRecord | undefined {
    return this.#pending.session(sessionId) ?? undefined;
  }

  /** Checks the session, then the node's ACL. Adds no outcome. */
  authorize(caller: Caller, path: string, permission: number): ErrorCode {
    return this.#checkSession(caller) || this.#rules.access(caller, this.#pending.peek(path), permission);
  }

  /** Adds an outcome that changes nothing, and whose reply is just this code. */
  answerWith(code: ErrorCode): void {
    this.#add(Tag.answer, code);
  }

  /** Adds an outcome that only says whether the caller still holds its session. */
  renew(caller: Caller): void {
    this.answerWith(this.#checkSession(caller));
  }

  /** Whether a pass over the containers and TTL nodes is unfinished. Further calls of `sweep` continue it. */
  get isSweeping(): boolean {
    return this.#unswept.length > 0;
  }

  /** Looks at the next slice of containers and TTL nodes, and adds a delete for up to `countMax` that are expired. */
  sweep(countMax: number): number {
    if (!this.isSweeping) this.#unswept = this.#pending.candidates(SWEPT_GROUP);
    const expired = [...new Set(this.#unswept.splice(-SWEEP_SLICE_NODES))].filter((path) => {
      const node = this.#pending.member(SWEPT_GROUP, path);
      return node !== undefined && isExpired(node, this.#rules.timeMs);
    });
    this.#unswept.push(...expired.splice(countMax));
    for (const path of expired) this.#delete(path);
    return expired.length;
  }

  /** Whether ephemerals of closed sessions are waiting for `deleteOrphans`. */
  get hasOrphans(): boolean {
    return this.#orphans.size > 0;
  }

  /** Adds a delete for up to `countMax` ephemerals of abandoned sessions. Returns how many. */
  deleteOrphans(countMax: number): number {
    let count = 0;
    for (const [id, paths] of this.#orphans) {
      for (let path = paths.pop(); path !== undefined; path = paths.pop()) {
        if (!this.#pending.member(id, path)) continue;
        this.#delete(path);
        if (++count === countMax) return count;
      }
      this.#orphans.delete(id);
    }
    return count;
  }

  /** Closes the batch. The outcomes may hold views into the bodies of their requests. */
  finish(): Outcomes {
    const { outcomes } = this.#rules;
    this.#rules.outcomes = [];
    this.#budget.finishBatch(this.#epoch, this.#nextCounter - 1);
    return outcomes;
  }

  /** Appends an outcome if, and only if, it returns ok. */
  #plan(caller: Caller, opcode: number, body: Reader): ErrorCode {
    if (!isWriteOpcode(opcode)) return ErrorCode.unimplemented;
    const rules = this.#rules;
    const refusal = this.#checkSession(caller);
    if (refusal) return (isCreateOpcode(opcode) && rules.checkMode(readOperation(opcode, body))) || refusal;
    rules.beginRequest(body.remaining);
    switch (opcode) {
      case Opcode.multi:
        return this.#multi(caller, body);
      case Opcode.sync:
        rules.outcomes.push(Tag.sync, body.string());
        return ErrorCode.ok;
      case Opcode.closeSession:
        this.#closeSession(caller.sessionId);
        return ErrorCode.ok;
      default:
        return rules.plan(caller, readOperation(opcode, body), false);
    }
  }

  #multi(caller: Caller, body: Reader): ErrorCode {
    const steps = readMulti(body, this.#settings.multiOperationsMax, readMultiStep);
    if (!steps) return ErrorCode.badArguments;
    const { outcomes } = this.#rules;
    const start = outcomes.length;
    outcomes.push(Tag.multi, steps.length);
    this.#pending.beginTransaction();
    const failure = this.#planSteps(caller, steps);
    if (failure) {
      this.#pending.rollBack();
      outcomes.length = start;
      outcomes.push(Tag.failedMulti, steps.length, failure.index, failure.code);
    } else {
      this.#pending.commit();
    }
    return ErrorCode.ok;
  }

  /** Returns the step that fails the multi, if any. The budget is then as it was before. */
  #planSteps(caller: Caller, steps: readonly RequestedOperation[]): { index: number; code: ErrorCode } | undefined {
    const budget = this.#budget;
    const growthBefore = budget.growth;
    const room = Math.max(0, budget.room);
    let firstPastBound = -1;
    for (const [index, step] of steps.entries()) {
      const code = this.#rules.plan(caller, step, true);
      if (code !== ErrorCode.ok) {
        budget.growth = growthBefore;
        return { index, code };
      }
      if (firstPastBound === -1 && budget.growth - growthBefore > room) firstPastBound = index;
    }
    const growth = budget.growth - growthBefore;
    budget.growth = growthBefore;
    const firstWithData = steps.findIndex(({ data }) => hasBytes(data));
    if (budget.admit(growth, firstWithData !== -1)) return undefined;
    return { index: growth > 0 ? firstPastBound : firstWithData, code: ErrorCode.quotaExceeded };
  }

  #closeSession(id: number): void {
    const paths = this.#pending.candidates(id);
    this.#pending.setSession(id, null);
    this.#budget.growth -= SESSION_BYTES;
    if (paths.length > this.#ephemeralsLeft) {
      this.#orphans.set(id, paths);
      this.#rules.outcomes.push(Tag.abandonSession, id);
      return;
    }
    this.#ephemeralsLeft -= paths.length;
    for (const path of inDeletionOrder(this.#pending, paths))
      if (this.#pending.member(id, path)) this.#rules.remove(path);
    this.#rules.outcomes.push(Tag.closeSession, id);
  }

  #delete(path: string): void {
    this.#rules.remove(path);
    this.#add(Tag.delete, path);
  }

  #checkSession({ sessionId, connectionId }: Caller): ErrorCode {
    const session = this.#pending.session(sessionId);
    if (!session) return session === null ? ErrorCode.sessionExpired : ErrorCode.unknownSession;
    return session.connectionId === connectionId ? ErrorCode.ok : ErrorCode.sessionMoved;
  }

  #add(...outcome: Outcomes): void {
    this.#rules.outcomes.push(...outcome);
    this.#takeZxid();
  }

  #takeZxid(): void {
    this.#pending.plannedThrough(this.#epoch, this.#nextCounter++);
  }
}
