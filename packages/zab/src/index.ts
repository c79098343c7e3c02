export { invariant } from "./invariant.ts";
export type { ReconfigurationProblem } from "./leader.ts";
export { DEFAULT_LIMITS, type Limits } from "./limits.ts";
export * from "./membership.ts";
export type { Message, Notice } from "./messages.ts";
export * from "./stored.ts";
export type { Delivery, Report, Send, SnapshotSource, Work } from "./work.ts";
export { type Role, Zab, type ZabOptions } from "./zab.ts";
export * from "./zxid.ts";
