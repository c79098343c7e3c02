export {
  type Acl,
  type AclEntry,
  type Identity,
  OPEN_ACL,
  type OperationResult,
  Permission,
  type Stat,
} from "@pocketzoo/protocol";
export { userName } from "./access/acl.ts";
export type { MemoryCreateOptions, MemoryOperation, MemoryVersionOptions } from "./memory/arguments.ts";
export type { TreeEvent } from "./memory/memory-server.ts";
export {
  type MemorySession,
  type MemorySessionOptions,
  MemoryTree,
  type MemoryTreeOptions,
} from "./memory/memory-tree.ts";
export { isLocalOpcode } from "./read/read-handler.ts";
export { type Watch, WatchKind } from "./read/watches.ts";
export {
  isCreateOpcode,
  type RequestedOperation,
  readMulti,
  readMultiStep,
  readOperation,
} from "./requests.ts";
export { importTree, TreeLoader } from "./snapshot/loader.ts";
export type { Slice } from "./snapshot/slices.ts";
export type { TreeSnapshotWriter } from "./snapshot/writer.ts";
export { NODES_MAX } from "./store/node-store.ts";
export { Tree } from "./tree.ts";
export {
  type Caller,
  DEFAULT_TREE_SETTINGS,
  InconsistentTreeError,
  NodeKind,
  type NodeRecord,
  type SessionRecord,
  type TreeClient,
  type TreeSettings,
} from "./types.ts";
export type { Outcomes } from "./write/outcomes.ts";
export { isWriteOpcode, Planner } from "./write/planner.ts";
