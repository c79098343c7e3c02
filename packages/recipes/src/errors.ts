import { PocketzooError } from "@pocketzoo/utilities";

export { OutcomeUnknownError } from "@pocketzoo/utilities";

/** A grant ended without its holder's consent. Someone else may hold it by now. */
export class LockLostError extends PocketzooError {
  static override readonly code = "LOCK_LOST";
}

/** The reason of a grant's signal once its holder has released it. */
export class LockReleasedError extends PocketzooError {
  static override readonly code = "LOCK_RELEASED";
}

/**
 * A lock was asked for inside its own `withLock`, through the same client. After a plain `lock`, a second call just
 * waits.
 */
export class LockReentryError extends PocketzooError {
  static override readonly code = "LOCK_REENTRY";
}

/**
 * A lock, election or semaphore found a child of its path that it cannot exclude. That is one with an unknown name,
 * such as the path of another lock, or one of a Curator or kazoo recipe that would not wait for ours.
 *
 * A new call rejects with this, and so does a waiter, at the latest when its turn comes. A holder loses its grant
 * within about a second, with this as the `cause` of its `LockLostError`. A candidate or work share emits it as
 * `failure`, and tries again each second.
 */
export class ForeignNodeError extends PocketzooError {
  static override readonly code = "FOREIGN_NODE";
  /** The foreign node. */
  readonly path: string;

  constructor(message: string, path: string) {
    super(message);
    this.path = path;
  }
}

/**
 * A value is not JSON, would lose something as JSON, or fails its schema. Undefined properties are left out, and
 * `toJSON` is called.
 */
export class InvalidValueError extends PocketzooError {
  static override readonly code = "INVALID_VALUE";
}

/** The recipe is closed. */
export class RecipeClosedError extends PocketzooError {
  static override readonly code = "RECIPE_CLOSED";
}

/** A task has run past `timeoutMs`, `closeTimeoutMs` or its job's next due time. */
export class TaskTimeoutError extends PocketzooError {
  static override readonly code = "TASK_TIMEOUT";
}

/** An item's last attempt ended with no result: its process died, its session ended, or it was released. */
export class TaskInterruptedError extends PocketzooError {
  static override readonly code = "TASK_INTERRUPTED";
}

/** This member does not own the key, or has begun to hand it over. The task has not run. */
export class NotOwnerError extends PocketzooError {
  static override readonly code = "NOT_OWNER";
}

/**
 * A job's record is ahead of this replica's clock, and nothing shows which of them is wrong. The replica hands the job
 * on. Correct its clock, or empty the job's node.
 */
export class ClockSkewError extends PocketzooError {
  static override readonly code = "CLOCK_SKEW";
}
