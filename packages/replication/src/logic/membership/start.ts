/** A start looks before it votes. These are pure functions of what it has heard. */
import {
  comparePositions,
  type EnsembleRecord,
  isSeated,
  type Membership,
  type PeerId,
  type Source,
} from "@pocketzoo/zab";
import { type Census, isBlank, isPinned, kinOf, othersOf } from "../discovery/census.ts";
import type { Card } from "../links/cards.ts";
import { canElect, isUnrelated } from "./founding.ts";
import { outranks } from "./meeting.ts";

/** Why a replica takes no part yet. */
export type Wait =
  | { readonly kind: "asking" | "ranAlone" }
  | { readonly kind: "otherServes" | "otherData" | "servesWithoutIt"; readonly card: Card };

/** What only the starting replica knows. */
export interface Start {
  readonly ensemble: EnsembleRecord | null;
  readonly hasLooked: boolean;
  /** Its directory ran alone until now, so it knows of no other member. */
  readonly ranAlone: boolean;
  /** It has seen another ensemble serve for less time than that one needs to list it. */
  readonly isNewToOthers: boolean;
}

/**
 * Another process with the same disk. One that has served in its run keeps the id. If neither has, neither does. If
 * both have, the one that still serves keeps it, provided that each lists the other and this one cannot elect.
 */
export function twinOf(census: Census): Card | undefined {
  const { own, listed, hasAskedAll } = census;
  const others = othersOf(census);
  if (!own.hasServed) return others.find((card) => card.diskId === own.diskId || card.twinDiskId === own.diskId);
  if (own.isServing || !hasAskedAll) return undefined;
  const twin = listed.find(
    (card) => card.diskId === own.diskId && card.isServing && !card.isYielding && card.stance !== "none",
  );
  return twin && !canElect([own, ...others.filter(({ isServing }) => !isServing)]) ? twin : undefined;
}

/** Nothing is decided without a sole voter, so a disk of its ensemble that has gone further shows a rollback. */
export function successorOf(census: Census): Card | undefined {
  const { own } = census;
  if (!isSoleVoter(own)) return undefined;
  const limit = { currentEpoch: own.acceptedEpoch, lastZxid: own.lastZxid };
  return kinOf(census).find(
    ({ currentEpoch, committed, voting }) =>
      comparePositions({ currentEpoch, lastZxid: committed }, limit) > 0 &&
      // One that has served is an ensemble of its own by now, and gives way only to a larger one.
      (!own.hasServed || (voting?.seats.length ?? 0) > 1),
  );
}

export function waitOf(census: Census, { ensemble, hasLooked, ranAlone, isNewToOthers }: Start): Wait | undefined {
  const { own, listed } = census;
  const kin = kinOf(census);
  const serving = (isBlank(own) ? listed : kin).find((card) => card !== own && card.isServing);
  if (serving) return isSoleVoter(own) ? { kind: "servesWithoutIt", card: serving } : undefined;
  if (!hasLooked) return { kind: "asking" };
  if (isBlank(own)) return undefined;

  const rival = othersOf(census).find(
    (card) =>
      card.ensembleId !== own.ensembleId &&
      card.isServing &&
      !card.isYielding &&
      (outranks(card, own) || (listed.includes(card) && (card.stance !== "none" || isNewToOthers))),
  );
  if (rival && own.servedMs === 0) return { kind: "otherServes", card: rival };
  if (ranAlone && !census.isComplete) return { kind: "ranAlone" };
  // Neither has any standing yet, so it must not hide data that waits for its quorum.
  const isUnproven = ranAlone || [own, ...kin].every(({ isEmpty }) => isEmpty);
  const holder = listed.find((card) => ensemble && isUnrelated(ensemble, card) && !card.isEmpty);
  return isUnproven && holder ? { kind: "otherData", card: holder } : undefined;
}

/** Whether the ensemble has everything that the disk holds, which is then no reason to stay out. */
export function isFoundedFrom(ensemble: EnsembleRecord, card: Card): boolean {
  if (card.ensembleId === ensemble.id || isBlank(card)) return false;
  const holds = (source: Source): boolean =>
    source.id === (card.ensembleId ?? card.seedId) && comparePositions(card, source) <= 0;
  return isFounder(ensemble, card) || (ensemble.sources ?? []).some(holds);
}

/** The ensemble that this replica should join, with the data that it has. */
export function invitationOf(census: Census): EnsembleRecord | undefined {
  const { own, listed } = census;
  if (kinOf(census).some(({ isServing }) => isServing)) return undefined;
  const isStarting = own.servedMs === 0;
  const isWanted = ({ isServing, stance }: Card): boolean => isServing && stance !== "none";
  // Giving up a vote cannot be undone, so that takes both.
  const hasVote = own.voting !== null && isSeated(own.voting, own.diskId);
  const mayJoin = (card: Card): boolean =>
    // A founding that may yet fail takes nobody but its founders.
    !card.isEmpty && listed.includes(card) && (hasVote ? isStarting && isWanted(card) : isStarting || isWanted(card));
  const accepts = ({ invitation }: Card, isOpen: boolean): boolean =>
    invitation !== null && isFoundedFrom(invitation, own) && (isOpen || isFounder(invitation, own));
  return othersOf(census).find((card) => accepts(card, mayJoin(card)))?.invitation ?? undefined;
}

/** A disk that the membership does not name keeps its id only if a list of peers gave it that. */
export function idIn(membership: Membership | undefined, { id, diskId, ensembleId }: Card): PeerId | null {
  const named = membership && [...membership.seats, ...membership.members].find((each) => each.diskId === diskId);
  const isListed = ensembleId !== null && membership?.members.some((each) => each.id === id && !each.diskId);
  return named?.id ?? (isListed ? id : null);
}

/** With discovery, a replica takes its id from the best history that it knows. */
export function idOf(census: Census, membership: Membership | undefined): PeerId | null {
  const { own } = census;
  if (isPinned(own)) return own.id;
  const hosts = isBlank(own) ? hostsOf(census) : kinOf(census);
  const [best] = hosts.sort((a, b) => Number(b.isServing) - Number(a.isServing) || comparePositions(b, a));
  const isBetter = best && (!membership || (own.doubt && best.isServing) || comparePositions(best, own) > 0);
  return isBetter ? best.yourId : idIn(membership, own);
}

/** For a blank replica: those that count it as a member, unless they are of several ensembles. */
function hostsOf(census: Census): Card[] {
  const hosts = othersOf(census).filter(({ yourId, isYielding }) => yourId !== null && !isYielding);
  return new Set(hosts.map(({ ensembleId }) => ensembleId)).size === 1 ? hosts : [];
}

function isFounder({ founders }: EnsembleRecord, card: Card): boolean {
  return [...founders.seats, ...founders.members].some(({ diskId }) => diskId === card.diskId);
}

function isSoleVoter({ voting, diskId }: Card): boolean {
  return voting?.seats.length === 1 && voting.seats[0]?.diskId === diskId;
}
