/**
 * A double barrier's members are sequential nodes. A round starts with one multi, which writes its label into the nodes
 * of those that have waited longest:
 *
 *   the first member's czxid, a space, the lowest of their sequence numbers, a space, the highest
 *
 * Invariant: the members that have a round came before all that still wait.
 */
import { BadVersionError, baseName, childPath, type Operation, type ReadOptions } from "@pocketzoo/client";
import type { Coordinator } from "../shared/coordinator.ts";
import { listChildren, mapInWindows, retry, unlessMissing, watchUntil } from "../shared/retry.ts";
import { detached, givesOrder, sequenceOf, WRAPPED } from "../shared/sequence.ts";
import type { Ticket } from "../shared/ticket.ts";

export const KIND = "member-";
const KINDS = [KIND];

interface Member {
  readonly path: string;
  readonly sequence: number;
}

/** By their sequence numbers. */
async function listMembers(zk: Coordinator, path: string, signal: AbortSignal | undefined): Promise<Member[]> {
  const members: Member[] = [];
  for (const name of await listChildren(zk, path, signal)) {
    const sequence = sequenceOf(name, KINDS);
    if (sequence !== undefined) members.push({ path: childPath(path, name), sequence });
  }
  return members.sort((a, b) => a.sequence - b.sequence);
}

/** Resolves with the label of the ticket's round. */
export function awaitRound(ticket: Ticket, path: string, size: number): Promise<string> {
  return watchUntil(ticket.zk, ticket.signal, async (watching) => {
    do {
      const node = await ticket.zk.get(ticket.path, watching).catch(unlessMissing);
      if (node?.data.length) return node.data.toString();
    } while (!(await doOwnPart(ticket, path, size, watching)));
    return undefined;
  });
}

/**
 * Starting rounds is left to the member in place `size`, and to the latest arrival. Each of the others watches the one
 * after it, to take over if that goes. Resolves with false if the members changed meanwhile.
 */
async function doOwnPart(ticket: Ticket, path: string, size: number, watching: ReadOptions): Promise<boolean> {
  const { zk, signal } = ticket;
  if (((await zk.exists(path, { signal }))?.numChildren ?? 0) < size) return true;
  const members = await listMembers(zk, path, signal);
  const earliestNeeded = members.at(-size);
  if (!earliestNeeded) return true;
  const own = sequenceOf(baseName(ticket.path), KINDS) ?? WRAPPED;
  const sequences = members.map(({ sequence }) => sequence);
  if (givesOrder(own, sequences)) {
    const next = sequences[size - 1] === own ? undefined : members.find(({ sequence }) => sequence > own);
    // Not awaited here, where the listing would stay alive meanwhile.
    if (next) return zk.get(detached(next.path), watching).catch(unlessMissing).then(Boolean);
    const stat = await zk.exists(earliestNeeded.path, { signal });
    if (stat?.version !== 0) return stat !== null;
  }
  return startRounds(ticket, members, size);
}

/** Starts as many as the waiting members fill. Resolves with false if one of them had gone, or had a round already. */
async function startRounds({ zk, signal }: Ticket, members: readonly Member[], size: number): Promise<boolean> {
  const stats = await mapInWindows(members, ({ path }) => retry(zk, signal, () => zk.exists(path, { signal })));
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
  const strangers = new Set<string>();
  const pickMember = async (): Promise<string | undefined> => {
    const left = (await listMembers(zk, path, signal)).filter(
      (member) => member.sequence >= lowest && member.sequence <= highest && !strangers.has(member.path),
    );
    const picked = left[Math.floor(zk.runtime.random() * left.length)];
    return picked && detached(picked.path);
  };
  for (;;) {
    const member = await pickMember();
    if (member === undefined) return;
    await watchUntil(zk, signal, async (watching) => {
      const node = await zk.get(member, watching).catch(unlessMissing);
      if (node?.data.toString() === label) return undefined;
      if (node) strangers.add(member);
      return true;
    });
  }
}
