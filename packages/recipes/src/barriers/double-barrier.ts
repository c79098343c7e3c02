import {
  abortable,
  BadVersionError,
  checkInteger,
  checkOptions,
  checkPath,
  childPath,
  namesOf,
  type Operation,
  type WaitOptions,
} from "@pocketzoo/client";
import type { Coordinator } from "../shared/coordinator.ts";
import { isInLine } from "../shared/line.ts";
import { mapInWindows, retry, unlessMissing, watchUntil } from "../shared/retry.ts";
import { contend, type Ticket } from "../shared/ticket.ts";

const KIND = "member-";
/** A round starts with one multi that names every member. */
const SIZE_MAX = 5_000;

export interface BarrierOptions extends WaitOptions {
  /** How many start and finish together. */
  readonly size: number;
}

const BARRIER_NAMES = namesOf<BarrierOptions>({ size: true, signal: true });

/** One member's part in a round of a double barrier. */
export interface Round extends AsyncDisposable {
  /** Aborts if this member drops out with its session, after which the others no longer wait for it. */
  readonly signal: AbortSignal;
  /** Resolves once every member of this round has left or died. */
  leave(options?: WaitOptions): Promise<void>;
  /** Leaves without waiting for the others. */
  close(): Promise<void>;
}

async function listMembers(zk: Coordinator, path: string, signal: AbortSignal | undefined): Promise<string[]> {
  const names = await retry(zk, signal, () => zk.children(path, { signal }).catch(unlessMissing));
  return (names ?? []).filter((name) => isInLine(name, [KIND])).map((name) => childPath(path, name));
}

/** While enough members wait, this one among them, writes a round's name into the nodes of the longest waiting. */
async function startRounds(ticket: Ticket, path: string, size: number): Promise<void> {
  const { zk, signal } = ticket;
  for (;;) {
    const members = await listMembers(zk, path, signal);
    if (members.length < size) return;
    const stats = await mapInWindows(members, (member) => retry(zk, signal, () => zk.exists(member, { signal })));
    const waiting = members
      .flatMap((member, at) => (stats[at]?.version === 0 ? [{ member, czxid: stats[at].czxid }] : []))
      .sort((a, b) => Number(a.czxid - b.czxid));
    if (waiting.length < size || !waiting.some(({ member }) => member === ticket.path)) return;
    const data = String(waiting[0]?.czxid);
    const start = waiting
      .slice(0, size)
      .map(({ member }): Operation => ({ type: "set", path: member, data, version: 0 }));
    await retry(zk, signal, () => zk.multi(start, { signal })).catch((error) => {
      if (!(error instanceof BadVersionError)) unlessMissing(error);
    });
  }
}

/**
 * Waits for members picked at random, so that each departure wakes few, and few listings are needed. The first listing
 * holds all that is left of the round, so those who arrive after it cannot prolong the wait.
 */
async function awaitDepartures(
  zk: Coordinator,
  path: string,
  round: Buffer,
  signal: AbortSignal | undefined,
): Promise<void> {
  let members = await listMembers(zk, path, signal);
  while (members.length > 0) {
    const [member = ""] = members.splice(Math.floor(zk.runtime.random() * members.length), 1);
    const fate = await watchUntil(zk, signal, async (options) => {
      const node = await zk.get(member, options).catch(unlessMissing);
      if (node === undefined) return "left";
      return node.data.equals(round) ? undefined : "of another round";
    });
    if (fate !== "left" || members.length === 0) continue;
    const present = new Set(await listMembers(zk, path, signal));
    members = members.filter((each) => present.has(each));
  }
}

/** Resolves once `size` members have arrived. Later arrivals form the next round, so the path can be used again at once. */
export async function enterBarrier(zk: Coordinator, path: string, options: BarrierOptions): Promise<Round> {
  checkPath(path);
  checkOptions(options, BARRIER_NAMES);
  const size = checkInteger("size", options?.size, 1, SIZE_MAX);
  return contend(zk, options.signal, async (ticket): Promise<Round> => {
    await ticket.enterLine(path, KIND, undefined);
    await startRounds(ticket, path, size);
    const round = await watchUntil(zk, ticket.signal, async (watching) => {
      const node = await zk.get(ticket.path, watching).catch(unlessMissing);
      return node?.data.length ? node.data : undefined;
    });
    const close = (): Promise<void> => ticket.release();
    return {
      signal: ticket.signal.native,
      async leave(waiting) {
        const { signal } = checkOptions(waiting);
        await Promise.all([abortable(close(), signal), awaitDepartures(zk, path, round, signal)]);
      },
      close,
      [Symbol.asyncDispose]: close,
    };
  });
}
