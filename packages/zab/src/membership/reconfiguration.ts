/**
 * Membership changes one seat at a time. Quorums of two memberships that differ by one seat always overlap, so each
 * step needs one quorum only, provided that it is proposed after the step before it committed.
 */
import {
  type DiskId,
  hasQuorum,
  isSeated,
  type Member,
  type Membership,
  type PeerId,
  type Seat,
  votersOf,
} from "./membership.ts";

/** The peers that are in sync with the leader, the leader included. */
export type LivePeers = ReadonlyMap<PeerId, DiskId>;

/** What an operator asks for. A joining member replaces the one that has its id. */
export interface MemberChange {
  readonly joining: readonly Member[];
  readonly leaving: readonly PeerId[];
}

/** For a live voter whose disk holds no seat: first vacate the seat, then, in a second step, fill it. */
export function reseatingStep(membership: Membership, live: LivePeers): Membership | undefined {
  const seat = membership.seats.find(({ id }) => live.has(id) && !isSeated(membership, live.get(id) as DiskId));
  if (!seat) return undefined;
  const changed: Seat = { id: seat.id, diskId: seat.diskId === null ? (live.get(seat.id) as DiskId) : null };
  return { ...membership, seats: membership.seats.map((each) => (each === seat ? changed : each)) };
}

/** The next step towards `goal` that leaves a live quorum. The last step has no goal. */
export function stepTowards(
  membership: Membership,
  goal: readonly Member[],
  live: LivePeers,
  leader: PeerId,
): Membership | undefined {
  const { seats } = membership;
  const voters = votersOf(goal);
  const joining = voters.filter(({ id }) => !seats.some((seat) => seat.id === id));
  const leaving = seats.filter((seat) => !voters.some(({ id }) => id === seat.id));
  const arrived = { ...membership, members: goal, goal: null };
  if (joining.length + leaving.length === 0) return arrived;

  const add = (member: Member): Membership => ({
    ...membership,
    members: [...membership.members.filter(({ id }) => id !== member.id), member],
    seats: [...seats, { id: member.id, diskId: live.get(member.id) ?? null }],
  });
  const remove = (seat: Seat): Membership => ({
    ...membership,
    members: [...membership.members.filter(({ id }) => id !== seat.id), ...goal.filter(({ id }) => id === seat.id)],
    seats: seats.filter((each) => each !== seat),
  });
  // Silent voters go first, so that replacing one never needs a larger quorum. Live ones go after their successors have
  // come, so that a failure is survived throughout. The leader goes last, since that ends its leadership.
  const step = [
    ...leaving.filter(({ id }) => !live.has(id)).map(remove),
    ...joining.filter(({ id }) => live.has(id)).map(add),
    ...joining.filter(({ id }) => !live.has(id)).map(add),
    ...leaving.filter(({ id }) => live.has(id) && id !== leader).map(remove),
    ...leaving.filter(({ id }) => id === leader).map(remove),
  ].find((next) => hasQuorum(next, (id, diskId) => live.get(id) === diskId));
  return step && joining.length + leaving.length === 1 ? { ...arrived, seats: step.seats } : step;
}

/** Whether every quorum of the one shares a disk with every quorum of the other, and no disk votes twice. */
export function isOneStep({ seats: before }: Membership, { seats: after }: Membership): boolean {
  const disksOf = (seats: readonly Seat[]): DiskId[] => seats.flatMap(({ diskId }) => diskId ?? []);
  const [old, next] = [disksOf(before), disksOf(after)];
  const all = new Set([...old, ...next]).size;
  const changes = 2 * all - old.length - next.length;
  const growth = after.length - before.length;
  return (
    new Set(next).size === next.length &&
    changes <= 1 &&
    Math.abs(growth) <= 1 &&
    growth * (next.length - old.length) >= 0
  );
}

export function canReach(membership: Membership, goal: readonly Member[], live: LivePeers, leader: PeerId): boolean {
  let step: Membership | undefined = { ...membership, goal };
  while (step?.goal) step = stepTowards(step, goal, live, leader);
  return step !== undefined;
}
