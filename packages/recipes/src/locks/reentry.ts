import { AsyncLocalStorage } from "node:async_hooks";
import { ignore } from "@pocketzoo/utilities";
import type { Coordinator } from "../common/coordinator.ts";
import { LockLostError, LockReentryError } from "../errors.ts";
import { type Holding, NodeGrant } from "../wait-queue/grant.ts";

export type Task<Held, Result> = (grant: Held) => Result | Promise<Result>;

interface Scope {
  readonly zk: Coordinator;
  readonly paths: readonly string[];
  readonly grant: Holding;
}

/** The grants that the running code is inside of. */
const scopes = new AsyncLocalStorage<readonly Scope[]>();
let runningCount = 0;

function enclosingScopes(): Scope[] {
  return scopes.getStore()?.filter(({ grant }) => grant.held) ?? [];
}

/** Throws if the caller itself holds the whole capacity, and so would wait for ever. */
export function refuseReentry(zk: Coordinator, path: string, capacity = 1): void {
  if (enclosingScopes().filter((scope) => scope.zk === zk && scope.paths.includes(path)).length < capacity) return;
  throw new LockReentryError(
    `${JSON.stringify(path)} is being acquired by code that already holds it, which would wait for ever. ` +
      "Pass the grant to that code instead.",
  );
}

/**
 * Runs a task under a grant and releases it. Rejects with `LockLostError` if the grant lapsed before the task ended.
 * `parts` are the grants that a joint one is made of.
 */
export async function runHolding<Held extends Holding, Result>(
  zk: Coordinator,
  paths: readonly string[],
  grant: Held,
  task: Task<Held, Result>,
  parts: readonly Holding[] = [grant],
): Promise<Result> {
  const isLost = (): boolean => !grant.held && grant.signal.reason instanceof LockLostError;
  let result: Result;
  runningCount++;
  try {
    if (isLost()) throw grant.signal.reason;
    result = await scopes.run([...enclosingScopes(), { zk, paths, grant }], task, grant);
    if (isLost()) throw grant.signal.reason;
  } catch (error) {
    const knownLoss: LockLostError | undefined = isLost() ? grant.signal.reason : undefined;
    await grant.release().catch(ignore);
    const loss = knownLoss ?? NodeGrant.lossFoundByRelease(parts);
    throw loss && loss !== error ? new LockLostError(loss.message, { cause: error }) : error;
  } finally {
    // While it is enabled, every promise in the process pays for it.
    if (--runningCount === 0) scopes.disable();
  }
  await grant.release();
  const loss = NodeGrant.lossFoundByRelease(parts);
  if (loss) throw loss;
  return result;
}
