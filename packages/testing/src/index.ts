export { type DropOptions, type DroppedOperation, ReplyNotDroppedError } from "./reply-drops.ts";
export type { SessionRef } from "./session-ref.ts";
export { startTestEnsemble, type TestEnsemble, type TestEnsembleOptions } from "./test-ensemble.ts";
export { startTestReplicas, type TestReplicas, type TestReplicasOptions } from "./test-replicas.ts";
