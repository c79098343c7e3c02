import assert from "node:assert/strict";
import { test } from "node:test";
import { epochAt } from "@pocketzoo/zab";
import { hasFailed, newEnsemble, planOf, rollOf } from "../src/logic/membership/founding.ts";
import { blank, censusOf, copy, leader, memberAt, NOW_MS, voter, votingOf, zxidOf } from "./cards.ts";

const PEERS = [1, 2, 3].map(memberAt);
const pinned = { isPinned: true };
const recovering = { isRecovering: true };
const restored = (n, fields = {}) =>
  blank(n, { seedId: "backup", lastZxid: zxidOf(5, 10), acceptedEpoch: 5, ...fields });
const damaged = (n) => blank(n, { ensembleId: "old", doubt: "damage", formerDiskIds: [`disk${n}`] });
const ahead = { lastZxid: zxidOf(5, 11) };

function plan(cards, fields = {}) {
  const census = censusOf(cards, fields);
  return planOf(census, rollOf(census, PEERS));
}

const found = (cards, founding = {}) =>
  newEnsemble(plan(cards), { id: "new", former: null, membership: { members: PEERS }, absentMs: 0, ...founding });

const CASES = {
  "three blanks": ["found", [blank(1), blank(2), blank(3)]],
  "two blanks": ["tooFew", [blank(1), blank(2)]],
  "three blanks, of which one wants five voters": [
    "tooFew",
    [blank(1), blank(2), blank(3, { profile: { voters: 5 } })],
  ],
  "blanks beside a silent address": ["silence", [blank(1), blank(2), blank(3)], { isComplete: false }],
  "blanks that have yet to ask a remembered address": [
    "silence",
    [blank(1), blank(2), blank(3)],
    { hasAskedAll: false },
  ],
  "blanks of which one reports another list": ["otherList", [blank(1), blank(2), blank(3, { listed: "other" })]],
  "blanks of which one has no address": ["otherList", [blank(1), blank(2), blank(3, { profile: { address: "" } })]],
  "blanks of which two have one disk": ["otherList", [blank(1), blank(2), blank(3, { diskId: "blank2" })]],
  "blanks of which one has a list of peers": ["otherList", [blank(1), blank(2), blank(3, pinned)]],
  "blanks of which one is stopping": ["stopping", [blank(1), blank(2), blank(3, { profile: { intent: "leave" } })]],
  "blanks beside a leader": ["serving", [blank(1), blank(2), leader(3)]],
  "blanks that met a leader before": ["serving", [blank(1), blank(2), blank(3)], { unlisted: [leader(4)] }],
  "blanks that met a member before": ["unlistedMember", [blank(1), blank(2), blank(3)], { unlisted: [voter(4)] }],
  "blanks beside a damaged disk": ["noData", [blank(1), blank(2), damaged(3)]],
  "blanks beside a disk that has lost even its manifest": [
    "noData",
    [blank(1), blank(2), blank(3, { doubt: "damage" })],
  ],
  "copies of which only the last knows that the first entry committed": [
    "found",
    [copy(1, 1, { isEmpty: true }), copy(2, 2, { isEmpty: true }), copy(3)],
  ],
  "blanks beside restored data": ["found", [blank(1), blank(2), restored(3)]],
  "restored data beside a member": ["mixedData", [restored(1), blank(2), voter(3)]],
  "disks of two ensembles": ["mixedData", [copy(1), copy(2), copy(3, 3, { ensembleId: "other" })]],
  "two voters and a copy": ["election", [voter(1), voter(2), copy(3)]],
  "two voters of which only the one behind may stand": [
    "found",
    [voter(1), voter(2, { ...ahead, isEligible: false }), copy(3)],
  ],
  "a voter and two copies": ["found", [voter(1), copy(2), copy(3)]],
  "copies of all": ["found", [copy(1), copy(2), copy(3)]],
  "copies of two, and a blank": ["lostSeats", [copy(1), copy(2), blank(3)]],
  "copies of two, and the third's damaged disk": ["found", [copy(1), copy(2), damaged(3)]],
  "a copy of one, and the others' damaged disks": ["lostSeats", [copy(1), damaged(2), damaged(3)]],
  "three copies of one of three": ["lostSeats", [copy(1), copy(2, 1), copy(3, 1)]],
  "a voter beside its own copy": [
    "lostSeats",
    [voter(1, pinned), copy(2, 1, { ...pinned, doubt: null }), blank(3, pinned)],
  ],
  "one copy that stands for two seats": [
    "lostSeats",
    [copy(1, 1, { formerDiskIds: ["disk1", "disk2"] }), blank(2), damaged(3)],
  ],
  "three copies of a sole voter": ["found", [1, 2, 3].map((n) => copy(n, 1, { voting: votingOf(1) }))],
  "copies from before a growth that the third knows of": [
    "lostSeats",
    [copy(1), copy(2), voter(3, { ...ahead, voting: votingOf(1, 2, 3, 4, 5) })],
  ],
  "copies beside an original that is not listed": [
    "unlistedMember",
    [copy(1), copy(2), copy(3)],
    { unlisted: [voter(4, { diskId: "disk1" })] },
  ],
  "peers: two of three": ["silence", [blank(1, pinned), blank(2, pinned)]],
  "peers: copies of two, and a blank at the third id": [
    "found",
    [copy(1, 1, pinned), copy(2, 2, pinned), blank(3, pinned)],
  ],
  "peers: a copy, a blank, and a voter that never synced": [
    "found",
    [copy(1, 1, pinned), blank(2, pinned), blank(3, { ...pinned, diskId: "disk3" })],
  ],
  "peers: a voter and two blanks": ["lostSeats", [voter(1, pinned), blank(2, pinned), blank(3, pinned)]],
  "peers: copies of three of five": [
    "silence",
    [1, 2, 3].map((n) => copy(n, n, { ...pinned, voting: votingOf(1, 2, 3, 4, 5) })),
  ],
  "a recovery by one survivor": ["found", [voter(1, recovering)]],
  "a recovery that a blank has asked for": ["found", [voter(1), blank(2, recovering)]],
  "a recovery beside a silent address": ["silence", [voter(1, recovering)], { isComplete: false }],
  "a recovery beside a quorum": ["election", [voter(1, recovering), voter(2)]],
  "a recovery with no data": ["tooFew", [blank(1, recovering)]],
};
for (const [name, [kind, cards, fields]] of Object.entries(CASES)) {
  test(`${name}: ${kind}`, () => assert.equal(plan(cards, fields).kind, kind));
}

test("the best history founds, by its epoch first", () => {
  const [first] = plan([copy(1, 1, ahead), copy(2), copy(3, 3, { currentEpoch: 6, lastZxid: zxidOf(5, 9) })]).founders;
  assert.equal(first.diskId, "copy3");
});

test("the epoch follows most of the clocks, and is above every founder's", () => {
  const [slow, fast] = [{ wallMs: 0 }, { wallMs: 2 * NOW_MS }];
  assert.equal(found([blank(1, slow), blank(2), blank(3, fast)]).epoch, epochAt(NOW_MS));
  assert.equal(found([restored(1), blank(2), blank(3, { acceptedEpoch: 2 ** 30 })]).epoch, 2 ** 30);
  assert.equal(found([restored(1, slow), blank(2, slow), blank(3, slow)]).epoch, 1005);
});

test("only a recovery waits for leases, and for what is left of them", () => {
  const copies = [copy(1, 1, recovering), copy(2), copy(3)];
  assert.deepEqual([found(copies).founders.holdMs, found(copies).isDeliberate], [0, false]);
  const { founders, isDeliberate } = found([voter(1, recovering), blank(2, { leaseMsMax: 90_000 })], {
    absentMs: 20_000,
  });
  assert.deepEqual([founders.holdMs, isDeliberate], [70_000, true]);
  assert.equal(found(copies, { membership: { members: [], holdMs: 5 } }).founders.holdMs, 5);
});

test("an ensemble records what it was founded from", () => {
  const earlier = { id: "first", currentEpoch: 1, lastZxid: zxidOf(1, 1) };
  const { sources } = found([copy(1), copy(2, 2, ahead), copy(3)], {
    former: { sources: [earlier], founders: votingOf(1, 2, 3) },
  });
  assert.deepEqual(sources, [earlier, { id: "old", currentEpoch: 5, ...ahead }]);
  const {
    sources: [seed],
    isDeliberate,
  } = found([restored(1), blank(2), blank(3)]);
  assert.deepEqual([seed.id, isDeliberate], ["backup", true]);
});

test("with peers, an observer that has the best history holds a seat until the voters have it", () => {
  const members = [...PEERS, { ...memberAt(4), role: "observer" }];
  const voters = censusOf([1, 2, 3].map((n) => copy(n, n, pinned)));
  const observer = copy(4, 4, { ...pinned, ...ahead, listed: voters.own.listed });
  const census = { ...voters, own: observer, listed: [observer, ...voters.listed] };
  const { founders } = newEnsemble(planOf(census, rollOf(census, members)), {
    id: "new",
    former: null,
    membership: { members },
    absentMs: 0,
  });
  assert.deepEqual([founders.seats.map(({ id }) => id), founders.goal], [[1, 2, 3, 4], members]);
});

test("a founding fails only when nothing was written and it can get no quorum, or hides other data", () => {
  const source = { id: "old", currentEpoch: 5, lastZxid: zxidOf(5, 10) };
  const ensemble = { id: "new", founders: votingOf(1, 2, 3), sources: [source] };
  const bound = (n, fields = {}) => voter(n, { ensembleId: "new", isEmpty: true, ...fields });
  const fails = (...cards) => hasFailed(ensemble, censusOf(cards));
  assert.equal(fails(bound(1), blank(2, { diskId: "disk2" })), false);
  assert.equal(fails(bound(1), copy(2, 2, { diskId: "disk2" })), false);
  assert.equal(fails(bound(1), blank(2)), true);
  assert.equal(fails(bound(1), bound(2, { ensembleId: "rival" })), true);
  assert.equal(fails(bound(1, { isEligible: false }), bound(2, { isEligible: false })), true);
  const behind = { isEligible: false, lastZxid: zxidOf(5, 1) };
  assert.equal(fails(bound(1, behind), copy(2, 2, { diskId: "disk2" })), false);
  assert.equal(fails(bound(1, behind), copy(2, 2, { diskId: "disk2", ...behind })), true);
  assert.equal(fails(bound(1, behind), copy(2, 2, { diskId: "disk2", isServing: true })), true);
  assert.equal(fails(bound(1), bound(4, { isEmpty: false })), false);
  assert.equal(fails(bound(1), bound(2), voter(4, { ensembleId: "other" })), true);
});
