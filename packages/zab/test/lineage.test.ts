import assert from "node:assert/strict";
import { test } from "node:test";
import { checkpointAfter, compareLineage } from "../src/log/lineage.ts";
import { makeZxid } from "../src/zxid.ts";

const MEMBERSHIP = { members: [], seats: [{ id: 1, diskId: "a" }], goal: null, version: 0n };

/** Entries of epoch 2. Null stands for a change of membership. */
function entriesOf(payloads: (string | null)[]) {
  return payloads.map((payload, at) => ({
    zxid: makeZxid(2, at + 1),
    previous: at === 0 ? makeZxid(1, 5) : makeZxid(2, at),
    payload: payload === null ? null : Buffer.from(payload),
    membership: payload === null ? MEMBERSHIP : null,
  }));
}

function lineageOf(entries, from = { zxid: makeZxid(1, 5), membership: MEMBERSHIP }) {
  const { zxid, epochs } = entries.reduce(checkpointAfter, from);
  return { currentEpoch: 2, lastZxid: zxid, epochs };
}

const relationOf = (own, other) => compareLineage(own, own.lastZxid, other);

test("an epoch that was led twice shows, however many changes of membership began it on each side", () => {
  const historiesWith = (word: string) =>
    [0, 1, 2, 3].flatMap((count) =>
      [[], [word], [word, null, word]].map((end) => [...Array(count).fill(null), ...end]),
    );
  const lost = historiesWith("lost").slice(1);
  for (const own of lost) {
    for (const other of [...lost, ...historiesWith("new").slice(1)]) {
      const hasForked = own.slice(0, other.length).some((payload, at) => payload !== other[at]);
      const expected = hasForked ? "diverged" : other.length < own.length ? "stale" : "compatible";
      const relation = relationOf(lineageOf(entriesOf(own)), lineageOf(entriesOf(other)));
      assert.equal(relation, expected, JSON.stringify({ own, other }));
    }
  }
});

test("a history matches itself after a stretch that format version 2 applied", () => {
  const entries = entriesOf([null, "first", "second", "third"]);
  const { epochs } = lineageOf(entries.slice(0, 1));
  const upgraded = lineageOf(entries.slice(2), { zxid: entries[1].zxid, membership: MEMBERSHIP, epochs });
  assert.equal(relationOf(upgraded, lineageOf(entries)), "compatible");
});
