import { baseName, childPath, type Data, ignore, parentPath, type WatchEvent } from "@pocketzoo/client";
import { checkUntil, mapInWindows, retry, unlessMissing } from "./retry.ts";
import type { Ticket } from "./ticket.ts";

const DIGITS = 10;
const ZERO = 0x30;
/** Here Apache ZooKeeper's counter sticks or turns negative. */
const SEQUENCE_MAX = 2 ** 31 - 1;
const NEGATIVE_SEQUENCE = /-\d{9,10}$/;
const WRAPPED = -1;

/** A way of standing in line. The kinds are the node names that Curator and kazoo use. */
export interface Role {
  readonly kind: string;
  readonly rivalKinds: readonly string[];
}

interface Rivals {
  readonly count: number;
  /** The name of the last of them. */
  readonly nearest: string | undefined;
}

/** The rest of the name as a number, or -1 if it is not all digits. */
function numberFrom(name: string, start: number): number {
  let value = 0;
  for (let at = start; at < name.length; at++) {
    const digit = name.charCodeAt(at) - ZERO;
    if (!(digit >= 0 && digit <= 9)) return -1;
    value = 10 * value + digit;
  }
  return value;
}

/** `name.endsWith(text, end)` as a loop that can be inlined. It runs for every name in a line that may be long. */
function endsAt(name: string, text: string, end: number): boolean {
  for (let back = 1; back <= text.length; back++) {
    if (name.charCodeAt(end - back) !== text.charCodeAt(text.length - back)) return false;
  }
  return true;
}

/** The number after one of `kinds` at the end of a name: `WRAPPED` if it no longer gives the order, undefined if absent. */
function sequenceOf(name: string, kinds: readonly string[]): number | undefined {
  const start = name.length - DIGITS;
  const sequence = numberFrom(name, start);
  if (sequence >= 0) {
    for (const kind of kinds) if (endsAt(name, kind, start)) return sequence < SEQUENCE_MAX ? sequence | 0 : WRAPPED;
  }
  const sign = name.search(NEGATIVE_SEQUENCE);
  return sign >= 0 && kinds.some((kind) => endsAt(name, kind, sign)) ? WRAPPED : undefined;
}

export function isInLine(name: string, kinds: readonly string[]): boolean {
  return sequenceOf(name, kinds) !== undefined;
}

function rivalsBelow<Rank extends number | bigint>(
  own: Rank,
  names: readonly string[],
  ranks: readonly (Rank | undefined)[],
): Rivals {
  let count = 0;
  let nearest = -1;
  for (let at = 0; at < ranks.length; at++) {
    const rank = ranks[at];
    if (rank === undefined || rank >= own) continue;
    if (count++ === 0 || rank > (ranks[nearest] as Rank)) nearest = at;
  }
  // A name may be a slice of the whole listing, which every waiter would then keep alive.
  const name = names[nearest];
  return { count, nearest: name && Buffer.from(name).toString() };
}

/** Which of the ticket's siblings, of the given kinds, came before it. Past the counter's end, czxids decide. */
export async function rivalsAmong(
  ticket: Ticket,
  { kind, rivalKinds }: Role,
  names: readonly string[],
): Promise<Rivals> {
  const own = sequenceOf(baseName(ticket.path), [kind]) ?? WRAPPED;
  const sequences = names.map((name) => sequenceOf(name, rivalKinds));
  if (own !== WRAPPED && !sequences.some((other) => other === WRAPPED || isFarAbove(other, own))) {
    return rivalsBelow(own, names, sequences);
  }
  const { zk, signal } = ticket;
  const directory = parentPath(ticket.path);
  const rivals = names.filter((_, at) => sequences[at] !== undefined);
  const czxids = await mapInWindows(rivals, async (name) => {
    return (await retry(zk, signal, () => zk.exists(childPath(directory, name), { signal })))?.czxid;
  });
  await ticket.confirm();
  return rivalsBelow(ticket.token, rivals, czxids);
}

/** A number this much higher was probably given out before the counter started again from zero. */
function isFarAbove(other: number | undefined, own: number): boolean {
  return other !== undefined && other - own > SEQUENCE_MAX / 2;
}

async function listRivals(ticket: Ticket, role: Role): Promise<Rivals> {
  const { zk, signal, path } = ticket;
  const names = await retry(zk, signal, () => zk.children(parentPath(path), { signal }).catch(unlessMissing));
  return rivalsAmong(ticket, role, names ?? []);
}

/**
 * The listing travels with the create, and counts if it saw the new node. It is not returned: kept by each waiter, it
 * would take memory by the square of the line's length.
 */
export async function joinLine(ticket: Ticket, directory: string, role: Role, data: Data | undefined): Promise<Rivals> {
  const entered = ticket.enterLine(directory, role.kind, data);
  const listed = ticket.zk.children(directory, { signal: ticket.signal }).catch(ignore);
  await entered;
  const names = await listed;
  // Pocketzoo lists the newest last.
  const isCurrent = names !== undefined && names.lastIndexOf(baseName(ticket.path)) >= 0;
  return isCurrent ? rivalsAmong(ticket, role, names) : listRivals(ticket, role);
}

/**
 * Resolves once no rival is ahead of the ticket.
 *
 * A waiter watches its nearest rival only. That rival's departure proves nothing, since it may have been a waiter that
 * gave up, so the line is listed again unless it was the only rival or it left by a `handOver`.
 */
export async function awaitTurn(ticket: Ticket, role: Role, joined: Rivals): Promise<void> {
  for (let rivals = joined; rivals.nearest !== undefined; rivals = await listRivals(ticket, role)) {
    if (await outlast(ticket, childPath(parentPath(ticket.path), rivals.nearest), rivals.count === 1)) return;
  }
}

/** Resolves once the rival has gone, with whether it was first in line. A watch that never fires goes with the ticket. */
async function outlast({ zk, signal }: Ticket, rival: string, isFirst: boolean): Promise<boolean> {
  let wasFirst = isFirst;
  const watch = ({ type }: WatchEvent): void => {
    wasFirst ||= type === "created";
  };
  if (!isFirst) zk.exists(markerOf(rival), { watch, signal }).catch(ignore);
  await checkUntil(zk, signal, async (watching, event) => {
    return event?.type === "deleted" || !(await zk.get(rival, watching).catch(unlessMissing)) || undefined;
  });
  return wasFirst;
}

/**
 * Has a ticket with nobody ahead of it say so when it leaves, by creating and deleting a marker in the transaction that
 * deletes its node. Nobody can ever list the marker, but the successor's watch on it fires.
 */
export function handOver(ticket: Ticket): void {
  const marker = markerOf(ticket.path);
  ticket.farewell = [
    { type: "create", path: marker },
    { type: "delete", path: marker },
    { type: "delete", path: ticket.path },
  ];
}

function markerOf(path: string): string {
  return `${path}.first`;
}
