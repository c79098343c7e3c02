/**
 * Founding is the dangerous step: replicas that are cut off from a living ensemble must not found a second one, and data
 * must not be founded anew while a better history may exist. These are pure functions of what a replica has heard.
 */

import { createHash } from "node:crypto";
import {
  comparePositions,
  type EnsembleRecord,
  epochAt,
  epochOf,
  hasQuorum,
  isSeated,
  type Member,
  type Membership,
  originOf,
  quorumSize,
  type Seat,
  votersOf,
} from "@pocketzoo/zab";
import { type Census, isBlank, isPinned, kinOf, othersOf } from "../discovery/census.ts";
import type { Card } from "../links/cards.ts";
import { DEFAULT_VOTERS, MEMBERS_MAX } from "../settings.ts";
import { memberOf } from "./addresses.ts";
import { spreadOverZones } from "./votes.ts";

const SOURCES_MAX = 8;
/** For a clock that is certainly wrong: the data's own ensemble may have gone through epochs that the data never saw. */
const EPOCH_MARGIN = 1000;

/** Why nothing is founded. */
export type Obstacle =
  | { readonly kind: "silence" | "election" | "noData" | "lostSeats" }
  | { readonly kind: "tooFew"; readonly count: number; readonly voters: number }
  | { readonly kind: "serving" | "mixedData" | "unlistedMember" | "otherList" | "stopping"; readonly card: Card };

export interface Plan {
  readonly kind: "found";
  /** The first has the best history, and founds the ensemble. */
  readonly founders: readonly [Card, ...Card[]];
  readonly voters: number;
  /** Some voters are lost, and with them perhaps writes and leases. */
  readonly isRecovery: boolean;
}

/** The replicas that a founding needs, if all have answered: every listed one or, with a list of peers, every voter. */
export function rollOf(census: Census, configured: readonly Member[]): Card[] | undefined {
  const { own, listed } = census;
  if (!isPinned(own)) return census.isComplete ? [...listed] : undefined;
  const cards = own.ensembleId === null ? [own, ...othersOf(census)] : [own, ...kinOf(census)];
  const [newest] = byHistory(cards.filter(({ voting }) => voting));
  const voters = newest?.voting?.members ?? votersOf(configured);
  const roll = voters.flatMap(({ id }) => listed.find((card) => card.id === id) ?? []);
  return roll.length === voters.length ? roll : undefined;
}

export function rollDigestOf(roll: readonly Card[]): string {
  return createHash("sha256")
    .update(`${roll.map(({ incarnation }) => incarnation).sort()}`)
    .digest("base64");
}

export function planOf(census: Census, roll: readonly Card[] | undefined): Plan | Obstacle {
  const { own } = census;
  const all = [own, ...othersOf(census)];
  const serving = all.find(({ isServing }) => isServing);
  if (serving) return { kind: "serving", card: serving };
  const holders = all.filter((card) => !isBlank(card));
  const [best = own] = byHistory(holders.length > 0 ? holders : (roll ?? []), roll);
  const mixed = holders.find((card) => card.ensembleId !== best.ensembleId);
  if (mixed) return { kind: "mixedData", card: mixed === own ? best : mixed };
  if (canElect(all)) return { kind: "election" };
  if (!roll || !census.hasAskedAll) return { kind: "silence" };

  // With a list of peers, one that is no voter need not answer. If it does, its history may still be the best.
  const isExtra = (card: Card): boolean => isPinned(own) && !roll.some(({ id }) => id === card.id);
  const stray = holders.find((card) => !roll.includes(card) && !isExtra(card));
  if (stray) return { kind: "unlistedMember", card: stray };
  const founders: Plan["founders"] = [best, ...roll.filter((card) => card !== best)];
  const digest = rollDigestOf(roll);
  const isAgreed = (card: Card): boolean =>
    isPinned(card) === isPinned(own) &&
    (card === own || card.listed === digest) &&
    founders.every((other) => other === card || other.diskId !== card.diskId);
  const dissenter = founders.find((card) => !isAgreed(card) || (!isPinned(card) && card.profile.address === ""));
  if (dissenter) return { kind: "otherList", card: dissenter };
  const stopping = founders.find(({ profile }) => profile.intent !== "stay");
  if (stopping) return { kind: "stopping", card: stopping };

  // The best history may be empty only because it has not heard of a commit.
  const hasData = best.ensembleId === null ? best.lastZxid > 0n : holders.some(({ isEmpty }) => !isEmpty);
  // A damaged disk shows that there was an ensemble, even if nothing of it is left.
  if (!hasData && founders.some(({ ensembleId, doubt }) => ensembleId !== null || doubt)) return { kind: "noData" };
  const isRecovering = hasData && all.some((card) => card.isRecovering);
  const isRecovery = best.voting !== null && !holdsEverySeat(founders, best.voting);
  if (isRecovery && !isRecovering) return { kind: "lostSeats" };
  const voters = Math.max(...founders.map(({ profile }) => profile.voters ?? best.voting?.voters ?? DEFAULT_VOTERS));
  if (!isPinned(own) && founders.length < voters && !isRecovering)
    return { kind: "tooFew", count: roll.length, voters };
  return { kind: "found", founders, voters, isRecovery };
}

/** Whether the disk is of an ensemble that is neither this one, nor one that it was founded from. */
export function isUnrelated({ id, sources = [] }: EnsembleRecord, { ensembleId }: Card): boolean {
  return ensembleId !== null && ensembleId !== id && !sources.some((source) => source.id === ensembleId);
}

/** For a replica that is bound to `ensemble`, once its whole roll has answered. Time alone never ends a founding. */
export function hasFailed(ensemble: EnsembleRecord, census: Census): boolean {
  const bound = [census.own, ...kinOf(census)];
  if (bound.some(({ isEmpty, isServing }) => !isEmpty || isServing)) return false;
  if (census.listed.some((card) => isUnrelated(ensemble, card) && !card.isEmpty)) return true;
  const related = [census.own, ...othersOf(census).filter((card) => !isUnrelated(ensemble, card))];
  // A founder's card may be from before it joined, and then it will. One whose old ensemble serves never does, and a
  // blank one joins only by following.
  const mayJoin = !related.some(({ isServing }) => isServing);
  const joining = related.filter((card) => mayJoin && !bound.includes(card) && !isBlank(card));
  const { founders } = ensemble;
  const asJoined = (card: Card): Card => ({
    ...card,
    voting: founders,
    isEligible: isSeated(founders, card.diskId) && comparePositions(card, originOf(ensemble)) >= 0,
  });
  return !canElect(related, [...bound, ...joining.map(asJoined)]);
}

interface Founding {
  readonly id: string;
  /** The founder's own ensemble so far, with its latest membership, or else the list of peers. */
  readonly former: EnsembleRecord | null;
  readonly membership: Omit<Membership, "seats" | "goal" | "version">;
  /** For how long the lost voters are known not to have run. */
  readonly absentMs: number;
}

export function newEnsemble(plan: Plan, { id, former, membership, absentMs }: Founding): EnsembleRecord {
  const { founders, isRecovery } = plan;
  const [best] = founders;
  const { ensembleId, seedId, currentEpoch, lastZxid } = best;
  const leaseMs = Math.max(...founders.map(({ leaseMsMax }) => leaseMsMax));
  const holdMs = Math.ceil(Math.max(membership.holdMs ?? 0, isRecovery ? leaseMs - absentMs : 0));
  const seating = isPinned(best) ? pinnedSeating(plan, membership, former) : chosenSeating(plan);
  const source = { id: ensembleId ?? seedId, currentEpoch, lastZxid };
  return {
    id,
    founders: { ...seating, version: 0n, holdMs },
    originZxid: lastZxid,
    epoch: epochAbove(founders),
    sources: lastZxid === 0n ? [] : [...(former?.sources ?? []), source].slice(-SOURCES_MAX),
    wasSeveral: former !== null && (former.wasSeveral || former.founders.members.length > 1),
    isDeliberate: isRecovery || (ensembleId === null && lastZxid > 0n),
  };
}

type Seating = Omit<Membership, "version">;

function chosenSeating({ founders, voters }: Plan): Seating {
  const profiles = founders.slice(0, MEMBERS_MAX).map(({ profile }) => profile);
  const seated = spreadOverZones(profiles, voters);
  const members = profiles.map((each, at) => memberOf(at + 1, seated.includes(each) ? "voter" : "observer", each));
  const seats = votersOf(members).map(({ id, diskId = null }) => ({ id, diskId }));
  return { members, seats, goal: null, voters };
}

/** A founder that is no voter has a seat until the others have its history. */
function pinnedSeating({ founders }: Plan, membership: Founding["membership"], former: EnsembleRecord | null): Seating {
  const [{ id, profile }] = founders;
  const { members, voters, adopted = [] } = membership;
  const isVoter = votersOf(members).some((member) => member.id === id);
  const agreed = [...adopted, ...(former?.founders.members ?? [])];
  return {
    members: isVoter ? members : [...members.filter((each) => each.id !== id), memberOf(id, "voter", profile)],
    seats: founders.map((card) => ({ id: card.id, diskId: card.diskId })).sort((a, b) => a.id - b.id),
    goal: isVoter ? null : members,
    voters,
    adopted: members.flatMap((member) => agreed.find((each) => each.id === member.id) ?? []),
  };
}

/** Only the clock can put fencing tokens above those of an ensemble that left no trace. One founder's may be wrong. */
function epochAbove(founders: readonly Card[]): number {
  const clocks = founders.map(({ wallMs }) => epochAt(wallMs)).sort((a, b) => a - b);
  const now = clocks[clocks.length >> 1] as number;
  const known = Math.max(...founders.map(({ acceptedEpoch, lastZxid }) => Math.max(acceptedEpoch, epochOf(lastZxid))));
  return Math.max(now, known + (now === 0 && known > 0 ? EPOCH_MARGIN : 0));
}

/** Whether one of the candidates sees a quorum of its seats among `cards`, none of them ahead of it. */
export function canElect(cards: readonly Card[], candidates: readonly Card[] = cards): boolean {
  return candidates.some(
    (candidate) =>
      candidate.isEligible &&
      candidate.voting &&
      hasQuorum(candidate.voting, (_, diskId) =>
        cards.some((card) => card.diskId === diskId && comparePositions(card, candidate) <= 0),
      ),
  );
}

/**
 * Each seat is accounted for by its disk, a copy of that or, with a list of peers, whatever runs at its id. A quorum
 * have their data, and no replica counts twice for that. A voter that never synced has acknowledged nothing, and counts.
 */
function holdsEverySeat(founders: readonly Card[], voting: NonNullable<Card["voting"]>): boolean {
  const descends = (card: Card, { id, diskId }: Seat): boolean =>
    card.diskId === diskId ||
    card.formerDiskIds.includes(diskId as string) ||
    (isPinned(card) && card.id === id && card.doubt === "copy" && card.lastZxid > 0n);
  const isAccountedFor = (seat: Seat): boolean =>
    seat.diskId === null || founders.some((card) => descends(card, seat) || (isPinned(card) && card.id === seat.id));
  const withData = founders
    .filter(({ doubt }) => doubt !== "damage")
    .flatMap((card) => voting.seats.find((seat) => descends(card, seat)) ?? []);
  return voting.seats.every(isAccountedFor) && new Set(withData).size >= quorumSize({ seats: voting.seats });
}

/** The best first. All replicas must agree on it, so a tie goes to one of the roll, and then by process. */
function byHistory(cards: readonly Card[], roll: readonly Card[] = []): Card[] {
  const rankOf = (card: Card): number => Number(roll.includes(card));
  return cards.toSorted((a, b) => comparePositions(b, a) || rankOf(b) - rankOf(a) || a.incarnation - b.incarnation);
}
