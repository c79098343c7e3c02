// biome-ignore-all lint/style/noRestrictedGlobals: Dates are made from given times here, and no clock is read.
import {
  baseName,
  checkOptions,
  checkPath,
  childPath,
  NoAuthError,
  parentPath,
  type WaitOptions,
} from "@pocketzoo/client";
import type { Coordinator } from "../common/coordinator.ts";
import { listChildren, mapInBatches, retry, unlessMissing } from "../common/retry.ts";
import { parseName } from "../common/sequence.ts";
import { isOwnedClaim, layoutOf } from "../queue/layout.ts";
import { ANCHOR_NAME } from "../wait-queue/anchor.ts";
import { type Owner, parseOwner } from "../wait-queue/owner.ts";
import { LOCK_KINDS, PERMIT, READER } from "../wait-queue/roles.ts";
import { LEASES, LOCKS } from "./semaphore.ts";

/** Someone who holds or awaits a grant. `host`, `pid` and `label` are undefined for Curator and kazoo. */
export interface Contender extends Owner {
  /** `exclusive` is a mutex, a writer, a candidate or a job. `foreign` is a child that no known recipe made. */
  readonly kind: "exclusive" | "shared" | "permit" | "delivery" | "foreign";
  /** Whether its turn has come. Only its own `held` says that it may act. */
  readonly isHolding: boolean;
  /** The token that its grant has, or will have. */
  readonly token: bigint;
  /**
   * When it began to wait or, to within a second, to hold. By the ensemble's clock. A holder that had to wait records
   * the time 100 ms into its grant. Until then, and for Curator and kazoo, this is its arrival.
   */
  readonly since: Date;
  /** Zero for a node that is not ephemeral. */
  readonly sessionId: bigint;
  readonly path: string;
  readonly data: Buffer;
}

/** What decides whose turn it is. */
type Standing = Pick<Contender, "kind" | "isHolding" | "token" | "sessionId">;

type Read = (parent: string, names: readonly string[]) => Promise<Contender[]>;

export function kindOf(name: string): Contender["kind"] {
  if (parseName(name, READER.blockerKinds)) return "exclusive";
  if (parseName(name, LOCK_KINDS)) return "shared";
  if (parseName(name, PERMIT.knownKinds)) return "permit";
  return isOwnedClaim(name) ? "delivery" : "foreign";
}

function isQueue(path: string, names: readonly string[]): boolean {
  const { items, claims } = layoutOf(path);
  return [items, claims].every((part) => names.some((name) => childPath(path, name) === part));
}

/** Whether these children of `path` are a recipe's. It spares `holders` the reading of a node that is no lock. */
export function mayHaveHolders(path: string, names: readonly string[]): boolean {
  const isSemaphore = names.includes(LEASES) && names.includes(LOCKS);
  return isSemaphore || isQueue(path, names) || names.some((name) => kindOf(name) !== "foreign");
}

/** The first in a lock's queue holds it, and so does every reader that only readers precede. */
export function markLockHolders<Each extends Standing>(queue: readonly Each[]): Each[] {
  const first = queue.find(({ kind }) => kind === "exclusive" || kind === "shared");
  const firstExclusive = queue.find(({ kind }) => kind === "exclusive");
  const isSharing = ({ kind, token }: Standing): boolean =>
    kind === "shared" && (!firstExclusive || token < firstExclusive.token);
  return queue.map((each) => ({ ...each, isHolding: each === first || isSharing(each) }));
}

/** The number of permits is not stored. But whoever waits with a lease keeps the semaphore's mutex until it is granted. */
export function markPermitHolders<Each extends Standing>(leases: readonly Each[], mutexQueue: readonly Each[]): Each[] {
  const [first] = mutexQueue;
  const waiting = first && leases.findLast((each) => each.sessionId === first.sessionId && each.token > first.token);
  return [
    ...leases.map((each) => ({ ...each, isHolding: each.kind === "permit" && each !== waiting })),
    ...mutexQueue
      .slice(waiting ? 1 : 0)
      .map((each): Each => (each.kind === "exclusive" ? { ...each, kind: "permit" } : each)),
  ];
}

/**
 * Who holds and who awaits the lock, election, job or semaphore at `path`, in order of arrival, or who has the items of
 * the queue there. Includes everything that finished before the call. A missing path gives an empty list. It is for
 * people and tools: only a grant's own `held` says who may act.
 */
export async function holders(zk: Coordinator, path: string, options?: WaitOptions): Promise<Contender[]> {
  const { signal } = checkOptions(options);
  checkPath(path);
  const read: Read = async (parent, names) => {
    const found = await mapInBatches(names, (name) => readContender(zk, parent, name, signal));
    return found.filter((each) => each !== undefined).sort((a, b) => Number(a.token - b.token));
  };
  const readAll = async (parent: string) => read(parent, await listChildren(zk, parent, signal));

  await retry(zk, signal, () => zk.sync(path, { signal }));
  const names = (await listChildren(zk, path, signal)).filter((name) => name !== ANCHOR_NAME);
  if (await isPartOfSemaphore(zk, path, names, signal)) return holders(zk, parentPath(path), options);
  if (isQueue(path, names)) {
    return deliveriesOf(await readAll(layoutOf(path).claims));
  }
  const others = names.filter((name) => name !== LEASES && name !== LOCKS);
  if (others.length < names.length) {
    const [leases, mutexQueue] = await Promise.all([readAll(childPath(path, LEASES)), readAll(childPath(path, LOCKS))]);
    const permits = markPermitHolders(leases, mutexQueue);
    if (permits.some(({ kind }) => kind === "permit")) return [...permits, ...(await read(path, others))];
  }
  return markLockHolders(await read(path, names));
}

/** Each item's claim stands for a delivery, whose owner is the node that the same commit made. */
function deliveriesOf(nodes: readonly Contender[]): Contender[] {
  const owners = new Map(nodes.filter(({ kind }) => kind === "delivery").map((owner) => [owner.token, owner]));
  return nodes.flatMap(({ kind, token }) => {
    const owner = kind === "delivery" ? undefined : owners.get(token);
    return owner ? [{ ...owner, isHolding: true }] : [];
  });
}

/** By itself, either child of a semaphore would give a wrong answer. */
async function isPartOfSemaphore(
  zk: Coordinator,
  path: string,
  names: readonly string[],
  signal: AbortSignal | undefined,
): Promise<boolean> {
  if (![LEASES, LOCKS].includes(baseName(path)) || names.some((name) => kindOf(name) === "foreign")) return false;
  const leases = await listChildren(zk, childPath(parentPath(path), LEASES), signal).catch((error) =>
    error instanceof NoAuthError ? [] : Promise.reject(error),
  );
  return leases.some((name) => kindOf(name) === "permit");
}

async function readContender(
  zk: Coordinator,
  parent: string,
  name: string,
  signal: AbortSignal | undefined,
): Promise<Contender | undefined> {
  const path = childPath(parent, name);
  const node = await retry(zk, signal, () => zk.get(path, { signal }).catch(unlessMissing));
  if (!node) return undefined;
  const { czxid, mtime, ephemeralOwner } = node.stat;
  const kind = kindOf(name);
  const owner = parseOwner(kind === "foreign" ? "" : name);
  const since = new Date(mtime);
  return { kind, isHolding: false, token: czxid, since, ...owner, sessionId: ephemeralOwner, path, data: node.data };
}
