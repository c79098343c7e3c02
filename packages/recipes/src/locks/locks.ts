import type { Coordinator } from "../common/coordinator.ts";
import { type Grant, NodeGrant } from "../wait-queue/grant.ts";
import { MUTEX, READER, type WaiterRole, WRITER } from "../wait-queue/roles.ts";
import { acquire, checkLockOptions, type LockOptions, tryAcquire } from "./acquire.ts";
import { refuseReentry, runHolding, type Task } from "./reentry.ts";

async function take(zk: Coordinator, path: string, role: WaiterRole, options?: LockOptions): Promise<Grant> {
  refuseReentry(zk, path);
  return new NodeGrant(await acquire(zk, path, role, checkLockOptions(options)), options?.holdMsMax);
}

async function tryTake(zk: Coordinator, path: string, role: WaiterRole, options?: LockOptions): Promise<Grant | null> {
  const node = await tryAcquire(zk, path, role, checkLockOptions(options));
  return node && new NodeGrant(node, options?.holdMsMax);
}

/** Waits for the mutex at `path`, in order of arrival. A waiter whose session expires joins the queue again in the next. */
export function lock(zk: Coordinator, path: string, options?: LockOptions): Promise<Grant> {
  return take(zk, path, MUTEX, options);
}

/** Resolves with null if anyone holds or awaits the mutex. */
export function tryLock(zk: Coordinator, path: string, options?: LockOptions): Promise<Grant | null> {
  return tryTake(zk, path, MUTEX, options);
}

/**
 * Runs `task` holding the mutex. Rejects with `LockLostError` if the grant lapsed before the task ended. So it does if
 * its release finds that someone else has deleted its node.
 */
export async function withLock<Result>(
  zk: Coordinator,
  path: string,
  task: Task<Grant, Result>,
  options?: LockOptions,
): Promise<Result> {
  return runHolding(zk, [path], await lock(zk, path, options), task);
}

/** Shares `path` with other readers. Waits for writers that came earlier, so that they cannot starve. */
export function readLock(zk: Coordinator, path: string, options?: LockOptions): Promise<Grant> {
  return take(zk, path, READER, options);
}

/** As `readLock`, but resolves with null if it would have to wait. */
export function tryReadLock(zk: Coordinator, path: string, options?: LockOptions): Promise<Grant | null> {
  return tryTake(zk, path, READER, options);
}

/** As `withLock`, for a read lock. There is no upgrade to a write lock: release it first. */
export async function withReadLock<Result>(
  zk: Coordinator,
  path: string,
  task: Task<Grant, Result>,
  options?: LockOptions,
): Promise<Result> {
  return runHolding(zk, [path], await readLock(zk, path, options), task);
}

/** Excludes readers and other writers. */
export function writeLock(zk: Coordinator, path: string, options?: LockOptions): Promise<Grant> {
  return take(zk, path, WRITER, options);
}

/** As `writeLock`, but resolves with null if it would have to wait. */
export function tryWriteLock(zk: Coordinator, path: string, options?: LockOptions): Promise<Grant | null> {
  return tryTake(zk, path, WRITER, options);
}

/** As `withLock`, for a write lock. */
export async function withWriteLock<Result>(
  zk: Coordinator,
  path: string,
  task: Task<Grant, Result>,
  options?: LockOptions,
): Promise<Result> {
  return runHolding(zk, [path], await writeLock(zk, path, options), task);
}
