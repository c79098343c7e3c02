/** Cards and censuses for the tests of the membership rules, which are pure functions of those. */
import { BLANK_CARD } from "../src/logic/links/cards.ts";
import { rollDigestOf } from "../src/logic/membership/founding.ts";

export const NOW_MS = 1_800_000_000_000;
export const zxidOf = (epoch: number, counter: number) => (BigInt(epoch) << 32n) | BigInt(counter);
export const memberAt = (id: number) => ({ id, role: "voter", address: `host${id}:1`, clientAddress: null });

/** Seats for the disks `disk1` and so on. */
export function votingOf(...ids: number[]) {
  return { members: ids.map(memberAt), seats: ids.map((id) => ({ id, diskId: `disk${id}` })) };
}

/** A blank replica that uses discovery, unless it is `isPinned`. */
export function blank(n: number, { isPinned = false, profile = {}, ...fields } = {}) {
  const diskId = fields.diskId ?? `blank${n}`;
  return {
    ...BLANK_CARD,
    type: "card",
    incarnation: n,
    revision: 1,
    profile: { ...BLANK_CARD.profile, diskId: isPinned ? null : diskId, address: `host${n}:1`, ...profile },
    wallMs: NOW_MS,
    leaseMsMax: 60_000,
    id: isPinned ? n : -1,
    diskId,
    ensembleId: null,
    ...fields,
  };
}

/** One of three voters, on its own disk. */
export function voter(n: number, fields = {}) {
  const history = { acceptedEpoch: 5, currentEpoch: 5, lastZxid: zxidOf(5, 10), committed: zxidOf(5, 10) };
  const standing = {
    id: n,
    diskId: `disk${n}`,
    ensembleId: "old",
    voting: votingOf(1, 2, 3),
    isEmpty: false,
    isEligible: true,
  };
  return blank(n, { ...history, ...standing, ...fields });
}

export function copy(n: number, original = n, fields = {}) {
  return voter(n, {
    diskId: `copy${n}`,
    formerDiskIds: [`disk${original}`],
    doubt: "copy",
    isEligible: false,
    ...fields,
  });
}

export function leader(n: number, fields = {}) {
  return voter(n, {
    hasServed: true,
    isServing: true,
    isLeading: true,
    servedMs: 1000,
    stance: "committed",
    ...fields,
  });
}

/** As the first sees it. All report the same list, unless they say otherwise. */
export function censusOf(cards, fields = {}) {
  const listed = cards.map((card) => ({ ...card, listed: card.listed ?? rollDigestOf(cards) }));
  return { own: listed[0], listed, unlisted: [], isComplete: true, hasAskedAll: true, ...fields };
}
