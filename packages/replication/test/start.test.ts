import assert from "node:assert/strict";
import { test } from "node:test";
import { idIn, idOf, invitationOf, successorOf, twinOf, waitOf } from "../src/logic/membership/start.ts";
import { blank, censusOf, copy, leader, memberAt, voter, votingOf, zxidOf } from "./cards.ts";

const sole = (fields = {}) => voter(1, { voting: votingOf(1), ...fields });
const other = (fields = {}) => leader(4, { ensembleId: "other", voting: votingOf(4, 5, 6), ...fields });

test("of two processes on one disk, only one that has served keeps it", () => {
  const isCopy = (...cards) => twinOf(censusOf(cards)) !== undefined;
  assert.equal(isCopy(voter(1), voter(2)), false);
  assert.equal(isCopy(voter(1), voter(2, { diskId: "disk1" })), true);
  assert.equal(isCopy(voter(1), voter(2, { diskId: "disk1", hasServed: true })), true);
  assert.equal(isCopy(voter(1), copy(2, 1, { twinDiskId: "disk1" })), true);
  assert.equal(isCopy(voter(1), copy(2, 1)), false);
  assert.equal(isCopy(voter(1, { hasServed: true }), voter(2, { diskId: "disk1" })), false);
});

test("of two that have both served, the one that cannot elect gives way to the one that serves", () => {
  const isCopy = (cards, fields) => twinOf(censusOf([voter(1, { hasServed: true }), ...cards], fields)) !== undefined;
  const twin = (fields = {}) => leader(4, { diskId: "disk1", ...fields });
  assert.equal(isCopy([twin(), leader(2)]), true);
  assert.equal(isCopy([twin()], { hasAskedAll: false }), false);
  assert.equal(isCopy([twin({ stance: "none" })]), false);
  assert.equal(isCopy([twin({ isServing: false })]), false);
  assert.equal(isCopy([twin({ isYielding: true })]), false);
  assert.equal(isCopy([twin(), voter(2)]), false);
  assert.equal(twinOf(censusOf([leader(1), twin()])), undefined);
});

test("a sole voter was rolled back if a disk of its ensemble has gone further", () => {
  const isRolledBack = (...cards) => successorOf(censusOf(cards)) !== undefined;
  const further = { committed: zxidOf(5, 11), voting: votingOf(1) };
  assert.equal(isRolledBack(sole(), voter(2, { lastZxid: zxidOf(5, 11) })), false);
  assert.equal(isRolledBack(sole(), voter(2, further)), true);
  assert.equal(isRolledBack(sole(), voter(2, { currentEpoch: 6 })), true);
  assert.equal(isRolledBack(sole(), voter(2, { ...further, ensembleId: "other" })), false);
  assert.equal(isRolledBack(voter(1), voter(2, further)), false);
  assert.equal(isRolledBack(sole({ hasServed: true }), voter(2, further)), false);
  assert.equal(isRolledBack(sole({ hasServed: true }), voter(2, { currentEpoch: 6 })), true);
});

const WAITS = {
  "a voter that has not asked everyone": ["asking", [voter(1)], { hasLooked: false }],
  "one that has found its leader": [undefined, [voter(1), leader(2)], { hasLooked: false }],
  "one beside a silent address": [undefined, [voter(1)], {}, { isComplete: false }],
  "a sole voter whose observer has a leader": ["servesWithoutIt", [sole(), voter(2, { isServing: true })]],
  "a directory that ran alone, beside a silent address": [
    "ranAlone",
    [sole()],
    { ranAlone: true },
    { isComplete: false },
  ],
  "the same beside another's data": ["otherData", [sole(), voter(2, { ensembleId: "other" })], { ranAlone: true }],
  "a founder with nothing written, beside another's data": [
    "otherData",
    [voter(1, { isEmpty: true }), voter(2, { ensembleId: "other" })],
  ],
  "a voter beside another's data": [undefined, [voter(1), voter(2, { ensembleId: "other" })]],
  "a start beside an ensemble that lists it": ["otherServes", [voter(1), other()]],
  "beside one that may be about to": ["otherServes", [voter(1), other({ stance: "none" })], { isNewToOthers: true }],
  "beside one that does not": [undefined, [voter(1), other({ stance: "none" })]],
  "beside one that it does not list": [undefined, [voter(1)], {}, { unlisted: [other()] }],
  "beside one that is giving way": [undefined, [voter(1), other({ isYielding: true })]],
  "a mere election beside an ensemble that lists it": [undefined, [voter(1, { servedMs: 1 }), other()]],
  "an emptied founder beside its grown ensemble": [
    "otherServes",
    [sole({ isPinned: true })],
    {},
    { unlisted: [other({ voting: votingOf(1, 4, 5) })] },
  ],
};
for (const [name, [kind, cards, start, fields]] of Object.entries(WAITS)) {
  test(`${name}: ${kind ?? "takes part"}`, () => {
    const wait = waitOf(censusOf(cards, fields), { ensemble: { id: "old" }, hasLooked: true, ...start });
    assert.equal(wait?.kind, kind);
  });
}

test("a disk joins an ensemble that was founded from its data, and has all of it", () => {
  const sources = [{ id: "old", currentEpoch: 5, lastZxid: zxidOf(5, 10) }];
  const invitation = { id: "new", founders: votingOf(7), sources };
  const host = (fields = {}) => other({ ensembleId: "new", invitation, ...fields });
  const joins = (cards, fields) => invitationOf(censusOf(cards, fields)) === invitation;
  const quiet = { isServing: false, stance: "none" };
  assert.equal(joins([copy(1), host(quiet)]), true);
  assert.equal(joins([copy(1, 1, { lastZxid: zxidOf(5, 11) }), host()]), false);
  assert.equal(joins([copy(1, 1, { ensembleId: "other" }), host()]), false);
  assert.equal(joins([copy(1), leader(2), host()]), false);
  assert.equal(joins([copy(1)], { unlisted: [host()] }), false);
  assert.equal(joins([copy(1, 1, { diskId: "disk7" })], { unlisted: [host(quiet)] }), true);
  assert.equal(joins([copy(1, 1, { servedMs: 1 }), host(quiet)]), false);
  assert.equal(joins([voter(1), host()]), true);
  assert.equal(joins([voter(1), host({ stance: "none" })]), false);
  assert.equal(joins([voter(1, { servedMs: 1 }), host()]), false);
});

test("a copy never takes its original's id, unless a list of peers gave that", () => {
  const { seats } = votingOf(1, 2, 3);
  const automatic = { seats, members: seats.map((seat) => ({ ...memberAt(seat.id), ...seat })) };
  assert.deepEqual(
    [voter(2), copy(2), blank(2)].map((card) => idIn(automatic, card)),
    [2, null, null],
  );
  assert.equal(idIn(votingOf(1, 2, 3), copy(2)), 2);
  assert.equal(idOf(censusOf([voter(1), voter(2, { yourId: 9 })]), automatic), 1);
  assert.equal(idOf(censusOf([voter(1), voter(2, { yourId: 9, currentEpoch: 6 })]), automatic), 9);
  assert.equal(idOf(censusOf([blank(1), leader(2, { yourId: 9 })]), undefined), 9);
  assert.equal(idOf(censusOf([blank(1), leader(2, { yourId: 9 }), other({ yourId: 8 })]), undefined), null);
});
