// biome-ignore-all lint/style/noRestrictedGlobals: no clock is read here.
import { baseName, childPath, parentPath } from "@pocketzoo/client";
import { mapInBatches } from "../common/retry.ts";
import { markLockHolders, markPermitHolders } from "../locks/holders.ts";
import { LEASES, LOCKS } from "../locks/semaphore.ts";
import { shareLayoutOf } from "../sharing/layout.ts";
import { type OverviewSurvey, type Participant, participantsOf, unlessHidden } from "./survey.ts";

/** The status page runs this on an application's thread. */
const PARENTS_PER_TURN = 1000;
const PARTITIONS = `${shareLayoutOf("/").partitions}/`;

export interface HeldLock {
  readonly path: string;
  readonly kind: Participant["kind"];
  /** Of its longest holder, who comes first in `holders`. */
  readonly since: Date;
  readonly heldMs: number;
  readonly holders: readonly [Participant, ...Participant[]];
  readonly waiterCount: number;
}

export interface OwnedPartition extends HeldLock {
  /** The path that was given to `shareWork`. */
  readonly group: string;
  readonly partition: string;
  /** The member's id. */
  readonly owner: string;
}

export interface HeldLocks {
  /** Mutexes, read-write locks, semaphores and elections, longest held first. The election of a job is left out. */
  readonly locks: HeldLock[];
  /** By group and name. */
  readonly partitions: OwnedPartition[];
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

export async function heldLocks(found: OverviewSurvey): Promise<HeldLocks> {
  const locks: HeldLock[] = [];
  const partitionLocks: { lock: HeldLock; group: string }[] = [];
  for (const [at, parent] of [...found.ephemerals.keys()].entries()) {
    if (at % PARENTS_PER_TURN === 0) await new Promise<void>((resolve) => found.zk.runtime.defer(resolve));
    const lock = found.jobPaths.has(parent) ? undefined : lockAt(found, parent);
    const group = lock && groupOf(found, lock.path);
    if (lock && group) partitionLocks.push({ lock, group });
    else if (lock) locks.push(lock);
  }
  const partitions = await mapInBatches(partitionLocks, ({ lock, group }) => withOwner(found, lock, group));
  return {
    locks: locks.sort((a, b) => b.heldMs - a.heldMs || Number(a.holders[0].token - b.holders[0].token)),
    partitions: partitions.flat().sort((a, b) => byName(a.group, b.group) || byName(a.partition, b.partition)),
  };
}

/** A semaphore is found by its leases, and its mutex counts as a part of it. */
function lockAt(found: OverviewSurvey, parent: string): HeldLock | undefined {
  const above = parentPath(parent);
  const isPart = baseName(parent) === LEASES || baseName(parent) === LOCKS;
  const leases = isPart ? participantsOf(found, childPath(above, LEASES)) : [];
  if (!leases?.some(({ kind }) => kind === "permit")) {
    return summarize(found, parent, markLockHolders(participantsOf(found, parent) ?? []));
  }
  const mutexQueue = baseName(parent) === LEASES ? participantsOf(found, childPath(above, LOCKS)) : undefined;
  return mutexQueue && summarize(found, above, markPermitHolders(leases, mutexQueue));
}

function summarize({ nowMs }: OverviewSurvey, path: string, queue: readonly Participant[]): HeldLock | undefined {
  const [first, ...others] = queue.filter(({ isHolding }) => isHolding).sort((a, b) => +a.since - +b.since);
  if (!first) return undefined;
  const { kind, since } = first;
  const waiterCount = queue.length - others.length - 1;
  return { path, kind, since, heldMs: Math.max(0, nowMs - +since), holders: [first, ...others], waiterCount };
}

/** A partition's name may have slashes in it. */
function groupOf({ ephemerals }: OverviewSurvey, path: string): string | undefined {
  for (let at = path.indexOf(PARTITIONS); at >= 0; at = path.indexOf(PARTITIONS, at + 1)) {
    const group = path.slice(0, at) || "/";
    if (ephemerals.has(shareLayoutOf(group).members)) return group;
  }
  return undefined;
}

async function withOwner({ zk, signal }: OverviewSurvey, lock: HeldLock, group: string): Promise<OwnedPartition[]> {
  const node = await zk.get(lock.holders[0].path, { signal }).catch(unlessHidden);
  const partition = lock.path.slice(shareLayoutOf(group).partitions.length + 1);
  return node ? [{ ...lock, group, partition, owner: node.data.toString() }] : [];
}
