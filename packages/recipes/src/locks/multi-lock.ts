import { checkPath, type Operation, type OperationResult, type WaitOptions } from "@pocketzoo/client";
import { InvalidOptionError, onAbort } from "@pocketzoo/utilities";
import type { Coordinator } from "../common/coordinator.ts";
import { type Holding, NodeGrant, type ReleaseOptions } from "../wait-queue/grant.ts";
import type { QueueNode } from "../wait-queue/queue-node.ts";
import { MUTEX } from "../wait-queue/roles.ts";
import { acquire, checkLockOptions, type LockOptions } from "./acquire.ts";
import { refuseReentry, runHolding, type Task } from "./reentry.ts";

/** Several mutexes, held and lost together. */
export interface JointGrant extends Holding {
  /** Each lock's fencing token, by its path. No single number rises for all of them. */
  readonly tokens: ReadonlyMap<string, bigint>;
}

class MultiLockGrant implements JointGrant {
  readonly tokens: ReadonlyMap<string, bigint>;
  readonly #ended = new AbortController();
  readonly #grants: NodeGrant[];

  constructor(paths: readonly string[], nodes: readonly QueueNode[], holdMsMax: number | undefined) {
    this.#grants = nodes.map((node) => new NodeGrant(node, holdMsMax));
    this.tokens = new Map(nodes.map(({ token }, at) => [paths[at] as string, token]));
    const ended = this.#ended;
    for (const { signal } of nodes) onAbort(signal, () => ended.abort(signal.reason));
    onAbort(ended.signal, () => {
      for (const node of nodes) node.discard(ended.signal.reason);
    });
  }

  static partsOf(grant: JointGrant): readonly Holding[] {
    return #grants in grant ? grant.#grants : [grant];
  }

  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  get held(): boolean {
    return this.#grants.every((grant) => grant.held);
  }

  commit(operations: readonly Operation[], options?: WaitOptions): Promise<OperationResult[]> {
    return NodeGrant.commitAll(this.#grants, operations, options);
  }

  release(options?: ReleaseOptions): Promise<void> {
    return NodeGrant.releaseAll(this.#grants, options);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }
}

/**
 * Takes several mutexes. Every caller takes them in the order of their paths, so no two calls can deadlock. Earlier
 * locks are held while later ones are awaited.
 */
export async function lockAll(zk: Coordinator, paths: readonly string[], options?: LockOptions): Promise<JointGrant> {
  const checked = checkLockOptions(options);
  if (!Array.isArray(paths) || paths.length === 0)
    throw new InvalidOptionError("Give a list of at least one lock's path.");
  const ordered = [...new Set(paths)].sort();
  for (const path of ordered) refuseReentry(zk, checkPath(path));
  const nodes: QueueNode[] = [];
  const releaseAll = (reason: unknown): void => {
    for (const node of nodes.splice(0)) node.discard(reason);
  };
  try {
    while (nodes.length < ordered.length) {
      nodes.push(await acquire(zk, ordered[nodes.length] as string, MUTEX, checked));
      // Holding a later lock while waiting for an earlier one could deadlock, so a loss starts everything over.
      const lost = nodes.find(({ signal }) => signal.aborted);
      if (lost) releaseAll(lost.signal.reason);
    }
  } catch (error) {
    releaseAll(error);
    throw error;
  }
  return new MultiLockGrant(ordered, nodes, checked.holdMsMax);
}

/** As `withLock`, for the mutexes of `lockAll`. */
export async function withLocks<Result>(
  zk: Coordinator,
  paths: readonly string[],
  task: Task<JointGrant, Result>,
  options?: LockOptions,
): Promise<Result> {
  const grant = await lockAll(zk, paths, options);
  return runHolding(zk, paths, grant, task, MultiLockGrant.partsOf(grant));
}
