import { checkOptions, checkPath, type WaitOptions } from "@pocketzoo/client";
import { abortSignal, anything, must, type Rules, timeout } from "@pocketzoo/utilities";
import type { Coordinator } from "../common/coordinator.ts";
import { guardAgainstForeignNodes } from "../wait-queue/foreign-nodes.ts";
import { leased } from "../wait-queue/grant.ts";
import { LABEL_BYTES_MAX } from "../wait-queue/owner.ts";
import { contend, type QueueNode } from "../wait-queue/queue-node.ts";
import type { WaiterRole } from "../wait-queue/roles.ts";
import { type NodeDetails, Waiter } from "../wait-queue/waiter.ts";

/** `signal` limits the wait only. */
export interface LockOptions extends WaitOptions, NodeDetails {
  /**
   * The grant is lost once it has been held for this long. The holder's own process enforces that: `held` turns false,
   * and only then is the release sent. Default: no limit.
   */
  readonly holdMsMax?: number | undefined;
}

const isLabel = (value: unknown): boolean => typeof value === "string" && Buffer.byteLength(value) <= LABEL_BYTES_MAX;

export const LOCK_RULES: Rules<LockOptions> = {
  data: anything,
  label: must(`a string of at most ${LABEL_BYTES_MAX} bytes`, isLabel, "a string"),
  holdMsMax: timeout,
  signal: abortSignal,
};

export function checkLockOptions(options: LockOptions | undefined): LockOptions {
  return checkOptions(options, LOCK_RULES);
}

/** Joins a queue whose turn is a grant, and so needs a lease. */
export function join(waiter: Waiter, details: NodeDetails): Promise<Waiter> {
  waiter.node.keepLeased();
  return waiter.join(details);
}

/** Waits for the turn of a waiter that has joined its queue, and resolves once its node can be granted. */
export async function takeTurn(waiter: Waiter): Promise<QueueNode> {
  if (!waiter.hasTurn) await waiter.awaitTurn();
  const node = await leased(waiter.node);
  guardAgainstForeignNodes(node, waiter.path, () => waiter.refuseForeignNodes());
  waiter.recordGrantTime();
  return node;
}

export function acquire(zk: Coordinator, path: string, role: WaiterRole, options: LockOptions): Promise<QueueNode> {
  checkPath(path);
  return contend(zk, options.signal, async (node) => takeTurn(await join(new Waiter(node, path, role), options)));
}

/** Resolves with null if it would have to wait. */
export function tryAcquire(
  zk: Coordinator,
  path: string,
  role: WaiterRole,
  options: LockOptions,
): Promise<QueueNode | null> {
  checkPath(path);
  return contend(zk, options.signal, async (node) => {
    const waiter = await join(new Waiter(node, path, role), options);
    return waiter.hasTurn ? takeTurn(waiter) : null;
  });
}
