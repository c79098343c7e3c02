export type { Cut, Slice } from "./cut.ts";
export { importTree, TreeLoader } from "./loader.ts";
export { MemoryTree, type MemoryTreeOptions, type TreeEvent } from "./memory-tree.ts";
export type { Outcomes } from "./outcomes.ts";
export { isWriteOpcode, Planner } from "./planner.ts";
export { isLocalOpcode } from "./reads.ts";
export { NODES_MAX } from "./store.ts";
export { Tree } from "./tree.ts";
export {
  type Caller,
  type Client,
  DEFAULT_TREE_SETTINGS,
  InconsistentTreeError,
  NodeKind,
  type NodeRecord,
  type Session,
  type TreeSettings,
} from "./types.ts";
export { type Watch, WatchKind } from "./watches.ts";
