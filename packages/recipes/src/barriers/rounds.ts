/**
 * A double barrier's members are sequential nodes. A round starts with one multi, which writes its label into the nodes
 * of those that have waited longest:
 *
 *   the first member's czxid, a space, the lowest of their sequence numbers, a space, the highest
 *
 * Invariant: the members that have a round came before all that still wait.
 */
import { BadVersionError, childPath, type Operation, type ReadOptions } from "@pocketzoo/client";
import type { Coordinator } from "../common/coordinator.ts";
import { listChildren, mapInBatches, retry, unlessMissing, watchUntil } from "../common/retry.ts";
import { detached, parseName } from "../common/sequence.ts";
import { countBefore, sequenceOf } from "../wait-queue/listing.ts";
import { ListingCache } from "../wait-queue/listing-cache.ts";
import type { QueueNode } from "../wait-queue/queue-node.ts";
import { BARRIER_MEMBER } from "../wait-queue/roles.ts";

interface Member {
  readonly path: string;
  readonly sequence: number;
}

/** Resolves with the label of the node's round. */
export function awaitRound(node: QueueNode, path: string, size: number): Promise<string> {
  const cache = ListingCache.for(node, path);
  return watchUntil(node.zk, node.signal, async (watching) => {
    do {
      const own = await node.zk.get(node.path, watching).catch(unlessMissing);
      if (own?.data.length) return own.data.toString();
    } while (!(await startRoundsIfResponsible(node, cache, size, watching)));
    return undefined;
  });
}

/**
 * The member at position `size` and the latest arrival start rounds. Each of the others watches the one
 * after it, to take over if that one is deleted. Resolves with false if the members changed meanwhile.
 */
async function startRoundsIfResponsible(
  node: QueueNode,
  cache: ListingCache,
  size: number,
  watching: ReadOptions,
): Promise<boolean> {
  const { zk, signal } = node;
  const parent = await zk.exists(cache.path, { signal });
  if (!parent || parent.numChildren < size) return true;
  const listing = await cache.find(node, ({ zxid }) => zxid >= parent.pzxid);
  const members = listing.blockers(BARRIER_MEMBER);
  const earliestNeeded = members.at(-size);
  if (!earliestNeeded) return true;
  if (listing.isOrdered) {
    const position = countBefore(members, sequenceOf(node.name));
    const next = position === size - 1 ? undefined : members[position + 1];
    // Not awaited here, where the listing would stay alive meanwhile.
    if (next)
      return zk
        .get(childPath(cache.path, detached(next.name)), watching)
        .catch(unlessMissing)
        .then(Boolean);
    const stat = await zk.exists(childPath(cache.path, earliestNeeded.name), { signal });
    if (stat?.version !== 0) return stat !== null;
  }
  return startRounds(
    node,
    members.map(({ name, sequence }) => ({ path: childPath(cache.path, name), sequence })),
    size,
  );
}

/** Starts as many as the waiting members fill. Resolves with false if one of them had gone, or had a round already. */
async function startRounds({ zk, signal }: QueueNode, members: readonly Member[], size: number): Promise<boolean> {
  const stats = await mapInBatches(members, ({ path }) => retry(zk, signal, () => zk.exists(path, { signal })));
  const waiting = members
    .flatMap((member, at) => (stats[at]?.version === 0 ? [{ ...member, czxid: stats[at].czxid }] : []))
    .sort((a, b) => Number(a.czxid - b.czxid));
  try {
    for (let end = size; end <= waiting.length; end += size) {
      const round = waiting.slice(end - size, end);
      const sequences = round.map(({ sequence }) => sequence);
      const data = `${round[0]?.czxid} ${Math.min(...sequences)} ${Math.max(...sequences)}`;
      const start = round.map(({ path }): Operation => ({ type: "set", path, data, version: 0 }));
      await retry(zk, signal, () => zk.multi(start, { signal }));
    }
    return true;
  } catch (error) {
    if (!(error instanceof BadVersionError)) unlessMissing(error);
    return false;
  }
}

/** Waits for members picked at random, so that each departure wakes few, and few listings are needed. */
export async function awaitDepartures(
  zk: Coordinator,
  path: string,
  label: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  const [, lowest = 0, highest = 0] = label.split(" ").map(Number);
  /** Members of other rounds have numbers in this one's range only where the counter has wrapped. */
  const otherRounds = new Set<string>();
  const pickMember = async (): Promise<string | undefined> => {
    const left = (await listChildren(zk, path, signal)).filter((name) => {
      const sequence = parseName(name, BARRIER_MEMBER.knownKinds)?.sequence;
      return sequence !== undefined && sequence >= lowest && sequence <= highest && !otherRounds.has(name);
    });
    const picked = left[Math.floor(zk.runtime.random() * left.length)];
    return picked && detached(picked);
  };
  for (;;) {
    const member = await pickMember();
    if (member === undefined) return;
    await watchUntil(zk, signal, async (watching) => {
      const node = await zk.get(childPath(path, member), watching).catch(unlessMissing);
      if (node?.data.toString() === label) return undefined;
      if (node) otherRounds.add(member);
      return true;
    });
  }
}
