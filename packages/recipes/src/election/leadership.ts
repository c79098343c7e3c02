import { checkPath } from "@pocketzoo/client";
import type { Coordinator } from "../common/coordinator.ts";
import { eitherSignal, isAbortOf } from "../common/signals.ts";
import { checkTask } from "../common/task.ts";
import { LockLostError } from "../errors.ts";
import { checkLockOptions, type LockOptions } from "../locks/acquire.ts";
import type { Task } from "../locks/reentry.ts";
import type { Grant } from "../wait-queue/grant.ts";
import { awaitTerm } from "./term.ts";

/** The grant as its task sees it: over as soon as `signal` aborts, though nobody else gets it until it is released. */
function endingWith(grant: Grant, signal: AbortSignal): Grant {
  return {
    token: grant.token,
    path: grant.path,
    signal,
    get held() {
      return grant.held && !signal.aborted;
    },
    commit: (operations, options) => grant.commit(operations, options),
    release: (options) => grant.release(options),
    [Symbol.asyncDispose]: () => grant.release(),
  };
}

async function lead(grant: Grant, task: Task<Grant, unknown>, stopping: AbortSignal | undefined): Promise<void> {
  const ending = eitherSignal(stopping, grant.signal);
  const term = endingWith(grant, ending.signal);
  try {
    if (term.held) await task(term);
  } catch (error) {
    const isLost = !grant.held && grant.signal.reason instanceof LockLostError;
    if (!isLost && !isAbortOf(ending.signal, error)) throw error;
  } finally {
    const released = grant.release();
    ending.detach();
    await released;
  }
}

/**
 * Stands in the election at `path`, and runs `task` in each term that it wins. A term is handed on only when the task
 * has returned or the term is lost. Resolves once `signal` has aborted and the task has returned.
 *
 * When `signal` aborts, `term.held` turns false and `term.signal` aborts, but the task may still finish and
 * `term.commit`. A task that returns by itself resigns, and stands again at the back. If it throws, the term is
 * released and this rejects with the error, unless the term was already lost or the error is the abort.
 */
export async function withLeadership(
  zk: Coordinator,
  path: string,
  task: Task<Grant, unknown>,
  options?: LockOptions,
): Promise<void> {
  const checked = checkLockOptions(options);
  checkPath(path);
  checkTask(task);
  try {
    for (;;) await lead(await awaitTerm(zk, path, checked), task, checked.signal);
  } catch (error) {
    if (!isAbortOf(checked.signal, error)) throw error;
  }
}
