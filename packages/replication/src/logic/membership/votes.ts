/** Who belongs to the ensemble and who votes: pure functions of what the leader sees. ZAB takes the steps. */
import { type Member, type Membership, type PeerId, quorumSize, votersOf } from "@pocketzoo/zab";
import type { Intent, Profile } from "../links/cards.ts";
import { MEMBERS_MAX } from "../settings.ts";
import { memberOf } from "./addresses.ts";

/** A voter that leaves waits this long for an observer that is catching up, and then the ensemble shrinks. */
export const SUCCESSOR_WAIT_MS = 3000;

export interface MemberHealth {
  /** Linked, in sync and introduced. */
  readonly isLive: boolean;
  readonly isLinked: boolean;
  /** For how long it has been live, or has not. */
  readonly sinceMs: number;
  /** For an observer: for how long it has not been live, under any leader. */
  readonly absentMs: number;
  readonly intent: Intent;
  readonly intentMs: number;
  readonly voters: number | null;
}

export interface LeaderView {
  readonly leader: PeerId;
  healthOf(id: PeerId): MemberHealth;
  /** Listed replicas that are not members. */
  readonly newcomers: readonly Profile[];
  readonly replaceAfterMs: number;
  readonly forgetAfterMs: number;
  /** For how long an observer must be live before it gets a vote, unless a voter is stopping. */
  readonly stableMs: number;
}

/** Returns the same object if nothing is to be done. */
export function nextMembership(membership: Membership, view: LeaderView): Membership {
  const next = [withVoterCount, withoutGone, withNewcomers].reduce((each, step) => step(each, view), membership);
  const voters = wantedVoters(next, view);
  if (next.members.every((member) => voters.includes(member) === (member.role === "voter"))) return next;
  const goal = next.members.flatMap((member): Member | [] => {
    if (voters.includes(member)) return { ...member, role: "voter" };
    return view.healthOf(member.id).intent === "leave" ? [] : { ...member, role: "observer" };
  });
  return { ...next, goal };
}

/** Whether a member that is stopping has nothing more to wait for. No change may be under way. */
export function isReleased(membership: Membership, id: PeerId, view: LeaderView): boolean {
  const { intent } = view.healthOf(id);
  if (!membership.seats.some((seat) => seat.id === id))
    return intent === "close" || !membership.members.some((member) => member.id === id);
  // A seat whose disk is gone counts against the quorum, so only the last voter takes its seat with it.
  if (intent === "leave") return membership.seats.length === 1 && !expectsSuccessor(membership, view);
  return !hasPossibleSuccessor(membership, view);
}

/** The given number of members, each from the zone that has the fewest so far. The first is always among them. */
export function spreadOverZones<Each extends { readonly zone?: string | null | undefined }>(
  all: readonly Each[],
  count: number,
  chosen: readonly Each[] = [],
): Each[] {
  const picked: Each[] = [];
  for (const left = [...all]; picked.length < count && left.length > 0; ) {
    const sizes = left.map((each) => zoneSize([...chosen, ...picked], each));
    picked.push(...left.splice(sizes.indexOf(Math.min(...sizes)), 1));
  }
  return picked;
}

function zoneSize(
  voters: readonly { readonly zone?: string | null | undefined }[],
  { zone }: (typeof voters)[number],
): number {
  return voters.filter((voter) => (voter.zone ?? null) === (zone ?? null)).length;
}

/** A new leader has not yet heard what the others ask for. */
function withVoterCount(membership: Membership, { healthOf, leader, stableMs }: LeaderView): Membership {
  const healths = membership.members.map(({ id }) => healthOf(id));
  const hasHeardAll =
    healthOf(leader).sinceMs >= stableMs && healths.every(({ isLive, isLinked }) => isLive || !isLinked);
  const asked = new Set(hasHeardAll ? healths.flatMap(({ isLive, voters }) => (isLive ? [voters] : [])) : []);
  const voters = (asked.size === 1 ? [...asked][0] : null) ?? membership.voters ?? membership.seats.length;
  return voters === membership.voters ? membership : { ...membership, voters };
}

/** A full ensemble does not keep a newcomer waiting for the sake of a silent observer. */
function withoutGone(
  membership: Membership,
  { healthOf, newcomers, replaceAfterMs, forgetAfterMs }: LeaderView,
): Membership {
  const isFull = membership.members.length + newcomers.length > MEMBERS_MAX;
  const members = membership.members.filter(({ id, role }) => {
    const { isLinked, absentMs, intent } = healthOf(id);
    const isGone = intent === "leave" || (!isLinked && absentMs >= (isFull ? replaceAfterMs : forgetAfterMs));
    return role === "voter" || !isGone;
  });
  return members.length === membership.members.length ? membership : { ...membership, members };
}

/** An id is reused only once its last holder has no link. */
function withNewcomers(membership: Membership, { newcomers, healthOf }: LeaderView): Membership {
  const members = [...membership.members];
  let id = 0;
  for (const profile of newcomers.slice(0, MEMBERS_MAX - members.length)) {
    do id++;
    while (members.some((member) => member.id === id) || healthOf(id).isLinked);
    members.push(memberOf(id, "observer", profile));
  }
  return members.length === membership.members.length ? membership : { ...membership, members };
}

function hasPossibleSuccessor({ members }: Membership, { healthOf }: LeaderView): boolean {
  return members.some(({ id, role }) => role === "observer" && healthOf(id).isLinked && healthOf(id).intent === "stay");
}

/** A member that leaves also waits for replicas that are only being admitted. */
function expectsSuccessor(membership: Membership, view: LeaderView): boolean {
  const isArriving = ({ id, role }: Member): boolean =>
    role === "observer" && !view.healthOf(id).isLinked && view.healthOf(id).sinceMs < view.stableMs;
  return view.newcomers.length > 0 || membership.members.some(isArriving) || hasPossibleSuccessor(membership, view);
}

/** The voters that the ensemble should have. They are the present ones, unless the others have a live quorum. */
function wantedVoters(membership: Membership, view: LeaderView): Member[] {
  const { members, seats, voters: target = seats.length } = membership;
  const { healthOf, leader, replaceAfterMs, stableMs } = view;
  const having = (list: readonly Member[], holds: (health: MemberHealth) => boolean): Member[] =>
    list.filter(({ id }) => holds(healthOf(id)));
  // The leader is kept first, since its going costs an election.
  const voters = votersOf(members).sort((a, b) => Number(b.id === leader) - Number(a.id === leader));
  const staying = having(voters, ({ isLive, intent }) => isLive && intent === "stay");
  const closing = having(voters, ({ isLive, intent }) => isLive && intent === "close");
  const leaving = having(voters, ({ isLive, intent }) => isLive && intent === "leave");
  const isUrgent = closing.length + leaving.length > 0;
  const candidates = having(
    members.filter(({ role }) => role === "observer"),
    ({ isLive, intent, sinceMs }) => isLive && intent === "stay" && (sinceMs >= stableMs || isUrgent),
  );

  let wanted: Member[] = [];
  const fill = (from: readonly Member[], upTo: number): number =>
    wanted.push(...spreadOverZones(from, upTo - wanted.length, wanted));
  fill(staying, target);
  fill(
    having(voters, ({ isLive, sinceMs }) => !isLive && sinceMs < replaceAfterMs),
    target,
  );
  fill(candidates, target);
  // A vote stays where it is if nobody can take it, but a voter that leaves does not wait long.
  const waiting = expectsSuccessor(membership, view)
    ? having(leaving, ({ intentMs }) => intentMs < SUCCESSOR_WAIT_MS)
    : [];
  const dead = having(voters, ({ isLive, sinceMs }) => !isLive && sinceMs >= replaceAfterMs);
  for (const each of [closing, waiting, dead]) fill(each, Math.min(target, voters.length));

  const live = (): Member[] => having(wanted, ({ isLive }) => isLive);
  const isQuorum = (): boolean =>
    live().length >= quorumSize({ seats: wanted.map(({ id }) => ({ id, diskId: null })) });
  if (wanted.length === 0) return voters.slice(0, 1);
  // If those that remain would be no quorum, the silent ones lose their votes too.
  if (!isQuorum()) wanted = having(wanted, ({ isLive, sinceMs }) => isLive || sinceMs < stableMs);
  if (!isQuorum()) return voters;
  // Two voters survive no more than one does, and can lose more.
  if (voters.length === 1 && staying.length === 1 && wanted.length === 2 && target > 2) return voters;
  return staying.length === target && voters.length === target ? evenedOut(wanted, candidates) : wanted;
}

/** Moves one vote, if a zone has two voters more than a candidate's zone. */
function evenedOut(voters: readonly Member[], candidates: readonly Member[]): Member[] {
  const [best] = spreadOverZones(candidates, 1, voters);
  const crowded = best && voters.findLast((voter) => zoneSize(voters, voter) > zoneSize(voters, best) + 1);
  return voters.map((voter) => (voter === crowded ? (best as Member) : voter));
}
