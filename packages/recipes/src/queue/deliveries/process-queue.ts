import { checkOptions, type WaitOptions } from "@pocketzoo/client";
import { abortSignal, integer, type Rules, timeout } from "@pocketzoo/utilities";
import { DRAIN_RULES, type DrainOptions } from "../../background/draining-recipe.ts";
import type { Coordinator } from "../../common/coordinator.ts";
import { checkTask } from "../../common/task.ts";
import type { Delivery } from "./delivery.ts";
import { QueueWorker } from "./worker.ts";

/** `signal` limits the wait to start only. */
export interface ProcessOptions extends WaitOptions, DrainOptions {
  /** How many tasks this worker runs at once. Default 1. */
  readonly concurrency?: number | undefined;
  /** An item is dead once this many attempts have failed. Default 5. */
  readonly attemptsMax?: number | undefined;
  /** How long an item waits after its first failure. It doubles with each. Default 1,000. */
  readonly backoffMs?: number | undefined;
  /**
   * An attempt fails once its task has run for this long. By default it never does. Its signal then aborts, and it can
   * no longer `ack`, but it keeps its slot until it returns.
   */
  readonly timeoutMs?: number | undefined;
}

const PROCESS_RULES: Rules<ProcessOptions> = {
  concurrency: integer(1),
  attemptsMax: integer(1),
  backoffMs: integer(0),
  timeoutMs: timeout,
  ...DRAIN_RULES,
  signal: abortSignal,
};

/**
 * Runs `task` for the items of the queue at `path`. An item is done when its task returns, and retried if it throws.
 *
 * The commit that claims an item counts the attempt, so an item that kills its process dies too. A worker retries such
 * interrupted items one at a time, and on their last attempt alone, for up to a minute each. Items that `close()` hands
 * back unstarted use no attempt.
 *
 * A claim writes the item again, so workers need permission to write items. Every worker keeps all items' names in
 * memory.
 */
export async function processQueue(
  zk: Coordinator,
  path: string,
  task: (delivery: Delivery) => unknown,
  options?: ProcessOptions,
): Promise<QueueWorker> {
  const { concurrency = 1, attemptsMax = 5, backoffMs = 1000, ...rest } = checkOptions(options, PROCESS_RULES);
  const { timeoutMs = Number.POSITIVE_INFINITY, closeTimeoutMs, signal } = rest;
  checkTask(task);
  return QueueWorker.open(zk, path, { task, concurrency, attemptsMax, backoffMs, timeoutMs, closeTimeoutMs }, signal);
}
