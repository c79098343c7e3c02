import {
  type Acl,
  ANY_VERSION,
  CreateMode,
  ErrorCode,
  OPEN_ACL,
  Opcode,
  Permission,
  parentPath,
  pathProblem,
  REQUEST_BYTES_MAX,
} from "@pocketzoo/protocol";
import { fixUpAcl, isAllowed } from "../access/acl.ts";
import { hasBytes, type RequestedOperation } from "../requests.ts";
import { aclBytes, encodeAcl, type StoredAcl } from "../store/acl-table.ts";
import { NODES_MAX } from "../store/node-store.ts";
import { addUsage, exceedsHardLimit, recount } from "../store/quota.ts";
import { NODE_BYTES } from "../store/sizes.ts";
import { BUILT_IN_PATHS } from "../store/state.ts";
import { type Caller, NodeKind, type TreeSettings } from "../types.ts";
import type { ByteBudget } from "./byte-budget.ts";
import { type Outcomes, Tag } from "./outcomes.ts";
import type { PendingNode, PendingTree } from "./pending-tree.ts";

const TTL_MS_MAX = 2 ** 40 - 1;

/** Expanding `auth` entries makes an outcome larger than its request. Batches are bounded only if that growth is. */
function requestAclBytesMax(requestBytes: number): number {
  return requestBytes + Math.min(4096 + 8 * requestBytes, 4 * REQUEST_BYTES_MAX);
}

/** What each value of a create's flags asks for. */
const MODES: Record<number, { kind: NodeKind; isSequential: boolean }> = {
  [CreateMode.persistent]: { kind: NodeKind.persistent, isSequential: false },
  [CreateMode.ephemeral]: { kind: NodeKind.ephemeral, isSequential: false },
  [CreateMode.sequential]: { kind: NodeKind.persistent, isSequential: true },
  [CreateMode.ephemeralSequential]: { kind: NodeKind.ephemeral, isSequential: true },
  [CreateMode.container]: { kind: NodeKind.container, isSequential: false },
  [CreateMode.ttl]: { kind: NodeKind.ttl, isSequential: false },
  [CreateMode.sequentialTtl]: { kind: NodeKind.ttl, isSequential: true },
};

/** Outside a multi, only the opcode can make a container or a TTL node. */
function kindByOpcode(opcode: number, asked: NodeKind): NodeKind {
  if (opcode === Opcode.createContainer) return NodeKind.container;
  if (opcode === Opcode.createTtl) return NodeKind.ttl;
  return asked === NodeKind.ephemeral ? asked : NodeKind.persistent;
}

/** Java's `%010d`: the counter wraps to negative numbers, whose sign counts towards the width. */
function sequenceSuffix(sequence: number): string {
  return sequence < 0 ? `-${String(-sequence).padStart(9, "0")}` : String(sequence).padStart(10, "0");
}

function hasParent(path: string): boolean {
  return path.includes("/") && !path.includes("\0");
}

function nodeBytes(path: string, dataLength: number, aclBytes: number): number {
  return NODE_BYTES + Buffer.byteLength(path) + dataLength + aclBytes;
}

function matchesVersion(expected: number, actual: number): boolean {
  return expected === ANY_VERSION || expected === actual;
}

/**
 * ZooKeeper's rules for changing nodes, with its errors in its order. An operation that passes changes the pending
 * tree and appends its outcome; one that fails does neither.
 */
export class NodeRules {
  /** The outcomes of the open batch. */
  outcomes: Outcomes = [];
  timeMs = 0;
  readonly #settings: TreeSettings;
  readonly #pending: PendingTree;
  readonly #budget: ByteBudget;
  #aclBytesLeft = 0;

  constructor(settings: TreeSettings, pending: PendingTree, budget: ByteBudget) {
    this.#settings = settings;
    this.#pending = pending;
    this.#budget = budget;
  }

  beginRequest(requestBytes: number): void {
    this.#aclBytesLeft = requestAclBytesMax(requestBytes);
    this.#budget.beginRequest();
  }

  /** The checks of a create that ZooKeeper makes before it checks the session. */
  checkMode({ flags, ttlMs }: RequestedOperation): ErrorCode {
    const mode = MODES[flags];
    if (!mode) return ErrorCode.badArguments;
    if (mode.kind !== NodeKind.ttl) return ttlMs < 0 ? ErrorCode.ok : ErrorCode.badArguments;
    if (!this.#settings.ttlNodes) return ErrorCode.unimplemented;
    return ttlMs >= 1 && ttlMs <= TTL_MS_MAX ? ErrorCode.ok : ErrorCode.badArguments;
  }

  plan(caller: Caller, operation: RequestedOperation, isInMulti: boolean): ErrorCode {
    switch (operation.opcode) {
      case Opcode.setData:
        return this.#setData(caller, operation, isInMulti);
      case Opcode.delete:
        return this.#delete(caller, operation);
      case Opcode.setAcl:
        return this.#setAcl(caller, operation);
      case Opcode.check:
        return this.#check(caller, operation);
      default:
        return this.checkMode(operation) || this.#create(caller, operation, isInMulti);
    }
  }

  access(caller: Caller, node: Readonly<PendingNode>, permission: number): ErrorCode {
    if (!node.exists) return ErrorCode.noNode;
    return isAllowed(this.#settings, caller, node.acl, permission) ? ErrorCode.ok : ErrorCode.noAuth;
  }

  /** Takes a childless node out of the pending tree. */
  remove(path: string): void {
    const node = this.#pending.edit(path);
    const bytes = node.dataLength;
    this.#budget.growth -= nodeBytes(path, bytes, node.aclBytes);
    node.exists = false;
    node.dataLength = 0;
    this.#pending.edit(parentPath(path)).childCount--;
    addUsage(this.#pending, path, -1, -bytes);
  }

  #create(caller: Caller, operation: RequestedOperation, isInMulti: boolean): ErrorCode {
    const pending = this.#pending;
    const { opcode, data, ttlMs } = operation;
    const mode = MODES[operation.flags] as (typeof MODES)[number];
    if (!hasParent(operation.path)) return ErrorCode.badArguments;
    const acl = operation.acl === OPEN_ACL ? OPEN_ACL : fixUpAcl(caller, operation.acl);
    if (!acl) return ErrorCode.invalidAcl;
    const parent = pending.edit(parentPath(operation.path));
    const refusal = this.access(caller, parent, Permission.create);
    if (refusal) return refusal;
    const path = mode.isSequential ? operation.path + sequenceSuffix(parent.sequence) : operation.path;
    if (pathProblem(path) || this.#isTooDeep(path)) return ErrorCode.badArguments;
    const node = pending.edit(path);
    if (node.exists) return ErrorCode.nodeExists;
    if (parent.kind === NodeKind.ephemeral) return ErrorCode.noChildrenForEphemerals;
    const bytes = data?.length ?? 0;
    if (exceedsHardLimit(pending, path, 1, bytes) || pending.nodeCountBound > NODES_MAX) return ErrorCode.quotaExceeded;
    const kind = isInMulti ? mode.kind : kindByOpcode(opcode, mode.kind);
    if (kind === NodeKind.ttl && ttlMs < 0) return ErrorCode.marshallingError;
    const storedAcl = this.#encodeAcl(acl);
    if (this.#aclBytesLeft < 0) return ErrorCode.badArguments;
    const newAclBytes = aclBytes(storedAcl);
    const growth = nodeBytes(path, bytes, newAclBytes);
    if (kind === NodeKind.ephemeral || kind === NodeKind.container) this.#budget.transientGrowth += growth;
    if (!this.#grow(growth, data, isInMulti)) return ErrorCode.quotaExceeded;

    parent.sequence = (parent.sequence + 1) | 0;
    parent.childCount++;
    node.exists = true;
    node.kind = kind;
    node.owner = kind === NodeKind.ephemeral ? caller.sessionId : kind === NodeKind.ttl ? ttlMs : 0;
    node.acl = acl;
    node.aclBytes = newAclBytes;
    node.version = node.aversion = node.sequence = 0;
    node.mtime = this.timeMs;
    pending.setData(node, data);
    pending.index(node);
    addUsage(pending, path, 1, bytes);
    if (this.#settings.enforceQuota) recount(pending, path);
    const withStat = isInMulti
      ? opcode === Opcode.create2 || kind === NodeKind.container || kind === NodeKind.ttl
      : opcode !== Opcode.create;
    this.outcomes.push(withStat ? Tag.createWithStat : Tag.create, path, data, storedAcl, kind, node.owner);
    return ErrorCode.ok;
  }

  #delete(caller: Caller, { path, version }: RequestedOperation): ErrorCode {
    if (!hasParent(path) || BUILT_IN_PATHS.includes(path)) return ErrorCode.badArguments;
    const refusal = this.access(caller, this.#pending.edit(parentPath(path)), Permission.delete);
    if (refusal) return refusal;
    const node = this.#pending.edit(path);
    if (!node.exists) return ErrorCode.noNode;
    if (!matchesVersion(version, node.version)) return ErrorCode.badVersion;
    if (node.childCount > 0) return ErrorCode.notEmpty;
    this.remove(path);
    this.outcomes.push(Tag.delete, path);
    return ErrorCode.ok;
  }

  #setData(caller: Caller, { path, data, version }: RequestedOperation, isInMulti: boolean): ErrorCode {
    const pending = this.#pending;
    const node = pending.edit(path);
    // A path that names a node is valid, so only a miss needs the full check.
    if (!node.exists && pathProblem(path)) return ErrorCode.badArguments;
    const refusal = this.access(caller, node, Permission.write);
    if (refusal) return refusal;
    const growth = (data?.length ?? 0) - node.dataLength;
    if (exceedsHardLimit(pending, path, 0, growth)) return ErrorCode.quotaExceeded;
    if (!matchesVersion(version, node.version)) return ErrorCode.badVersion;
    if (!this.#grow(growth, data, isInMulti)) return ErrorCode.quotaExceeded;
    node.version = (node.version + 1) | 0;
    node.mtime = this.timeMs;
    pending.setData(node, data);
    addUsage(pending, path, 0, growth);
    this.outcomes.push(Tag.setData, path, data, node.version);
    return ErrorCode.ok;
  }

  #setAcl(caller: Caller, { path, acl: requested, version }: RequestedOperation): ErrorCode {
    if (pathProblem(path)) return ErrorCode.badArguments;
    const acl = fixUpAcl(caller, requested);
    if (!acl) return ErrorCode.invalidAcl;
    const node = this.#pending.edit(path);
    const refusal = this.access(caller, node, Permission.admin);
    if (refusal) return refusal;
    if (!matchesVersion(version, node.aversion)) return ErrorCode.badVersion;
    const storedAcl = this.#encodeAcl(acl);
    if (this.#aclBytesLeft < 0) return ErrorCode.badArguments;
    const newAclBytes = aclBytes(storedAcl);
    if (!this.#grow(newAclBytes - node.aclBytes, null, false)) return ErrorCode.quotaExceeded;
    node.acl = acl;
    node.aclBytes = newAclBytes;
    node.aversion = (node.aversion + 1) | 0;
    this.outcomes.push(Tag.setAcl, path, storedAcl, node.aversion);
    return ErrorCode.ok;
  }

  #check(caller: Caller, { path, version }: RequestedOperation): ErrorCode {
    if (pathProblem(path)) return ErrorCode.badArguments;
    const node = this.#pending.peek(path);
    const refusal = this.access(caller, node, Permission.read);
    if (refusal) return refusal;
    if (!matchesVersion(version, node.version)) return ErrorCode.badVersion;
    this.outcomes.push(Tag.check);
    return ErrorCode.ok;
  }

  /** False if the bound on the tree's bytes refuses the write. A multi is judged as a whole, after its last step. */
  #grow(growth: number, data: Uint8Array | null, isInMulti: boolean): boolean {
    if (!isInMulti) return this.#budget.admit(growth, hasBytes(data));
    this.#budget.growth += growth;
    return true;
  }

  #encodeAcl(acl: Acl): StoredAcl {
    if (acl === OPEN_ACL) return null;
    const bytes = encodeAcl(acl);
    this.#aclBytesLeft -= bytes.length;
    return bytes;
  }

  #isTooDeep(path: string): boolean {
    const { pathDepthMax } = this.#settings;
    return path.length > 2 * pathDepthMax && path.split("/").length - 1 > pathDepthMax;
  }
}
