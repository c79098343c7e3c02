import { checkOptions, checkPath, childPath } from "@pocketzoo/client";
import { anything, checkInteger, ignore, type Rules } from "@pocketzoo/utilities";
import type { Coordinator } from "../common/coordinator.ts";
import { listChildren, unlessMissing, watchUntil } from "../common/retry.ts";
import { ANCHOR_NAME } from "../wait-queue/anchor.ts";
import { createInDirectory } from "../wait-queue/directories.ts";
import { foreignNodeError, guardAgainstForeignNodes } from "../wait-queue/foreign-nodes.ts";
import { type Grant, NodeGrant } from "../wait-queue/grant.ts";
import { WaitList } from "../wait-queue/listing.ts";
import { contend, type QueueNode } from "../wait-queue/queue-node.ts";
import { MUTEX, PERMIT } from "../wait-queue/roles.ts";
import { Waiter } from "../wait-queue/waiter.ts";
import { join, LOCK_RULES, type LockOptions, takeTurn } from "./acquire.ts";
import { refuseReentry, runHolding, type Task } from "./reentry.ts";

export interface PermitOptions extends LockOptions {
  /** How many may hold a permit at once. Everyone who uses the path must give the same number. */
  readonly permits: number;
}

/** The two children of a semaphore's path, as in Curator's InterProcessSemaphoreV2. */
export const LEASES = "leases";
export const LOCKS = "locks";

const PERMIT_RULES: Rules<PermitOptions> = { ...LOCK_RULES, permits: anything };

function permitsIn(options: PermitOptions): number {
  return checkInteger("permits", checkOptions(options, PERMIT_RULES).permits as number, 1);
}

function leasesOf(path: string): string {
  return childPath(checkPath(path), LEASES);
}

/** kazoo's Semaphore, for one, keeps its leases directly under the path. Resolves with whether that has children. */
async function refuseForeignNodes(zk: Coordinator, path: string, signal: AbortSignal): Promise<boolean> {
  const names = await listChildren(zk, path, signal);
  const name = names.find((each) => ![LEASES, LOCKS, ANCHOR_NAME].includes(each));
  if (name !== undefined) throw foreignNodeError(path, name);
  return names.length > 0;
}

/** Leaves the node's signal unread, since reading it would set a watch. */
function checkChildren(node: QueueNode, path: string): Promise<boolean> {
  return node.unlessEnded(refuseForeignNodes(node.zk, path, node.session.signal));
}

/** Checked before anything is created too, since the path's real user may count its children. */
async function enter(node: QueueNode, path: string, joinQueue: () => Promise<Waiter>): Promise<Waiter> {
  if (await checkChildren(node, path)) return joinQueue();
  return node.unlessEnded(createInDirectory(node.zk, path, joinQueue));
}

/** Any holder may be the next to leave, so this watches all leases. */
async function awaitFreePermit(waiter: Waiter): Promise<void> {
  const { zk, signal } = waiter.node;
  await watchUntil(zk, signal, async (watching) => {
    const leases = await zk.childrenWithStat(waiter.path, watching).catch(unlessMissing);
    if (leases) await waiter.update(new WaitList(zk, leases.children, leases.stat));
    return waiter.hasTurn || undefined;
  });
}

async function takePermit(waiter: Waiter, path: string): Promise<QueueNode> {
  const { node } = waiter;
  await checkChildren(node, path);
  guardAgainstForeignNodes(node, path, () => refuseForeignNodes(node.zk, path, node.signal));
  return takeTurn(waiter);
}

/**
 * Waits for one of a semaphore's permits, in order of arrival.
 *
 * A node under `leases` is a permit once fewer than `permits` are ahead of it; that alone is what makes it safe.
 * The mutex under `locks` only keeps all waiters but one from waking at every release.
 */
export async function acquirePermit(zk: Coordinator, path: string, options: PermitOptions): Promise<Grant> {
  const permits = permitsIn(options);
  const leases = leasesOf(path);
  const { signal } = options;
  refuseReentry(zk, leases, permits);
  const mutex = await contend(zk, signal, async (node) => {
    const waiter = await enter(node, path, () => new Waiter(node, childPath(path, LOCKS), MUTEX).join(options));
    await waiter.awaitTurn();
    return node;
  });
  try {
    const permit = await contend(zk, signal, async (node) => {
      const waiter = await join(new Waiter(node, leases, PERMIT, permits), options);
      if (!waiter.hasTurn) await awaitFreePermit(waiter);
      return takePermit(waiter, path);
    });
    return new NodeGrant(permit, options.holdMsMax);
  } finally {
    mutex.release().catch(ignore);
  }
}

/** Resolves with null if no permit is free. */
export async function tryAcquirePermit(zk: Coordinator, path: string, options: PermitOptions): Promise<Grant | null> {
  const permits = permitsIn(options);
  const leases = leasesOf(path);
  const permit = await contend(zk, options.signal, async (node) => {
    const waiter = await enter(node, path, () => join(new Waiter(node, leases, PERMIT, permits), options));
    return waiter.hasTurn ? takePermit(waiter, path) : null;
  });
  return permit && new NodeGrant(permit, options.holdMsMax);
}

/** As `withLock`, for a semaphore's permit. */
export async function withPermit<Result>(
  zk: Coordinator,
  path: string,
  task: Task<Grant, Result>,
  options: PermitOptions,
): Promise<Result> {
  return runHolding(zk, [leasesOf(path)], await acquirePermit(zk, path, options), task);
}
