/**
 * `pocketzoo/replication`: replicas of your own state machine. Start with {@link startReplica}.
 *
 * @module
 */
export * from "@pocketzoo/replication";
