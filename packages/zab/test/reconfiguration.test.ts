import assert from "node:assert/strict";
import { test } from "node:test";
import { hasQuorum, sameMembers } from "../src/membership/membership.ts";
import { canReach, reseatingStep, stepTowards } from "../src/membership/reconfiguration.ts";

const IDS = [1, 2, 3, 4, 5];
const SUBSETS = Array.from({ length: 2 ** IDS.length }, (_, bits) => IDS.filter((_, index) => bits & (1 << index)));

const voters = (ids) => ids.map((id) => ({ id, role: "voter", address: `peer${id}`, clientAddress: null }));
const disks = (ids) => new Map(ids.map((id) => [id, `disk${id}`]));
const seated = (ids) => ({
  members: voters(ids),
  seats: ids.map((id) => ({ id, diskId: `disk${id}` })),
  goal: null,
  version: 0n,
});
const isQuorum = (membership, ids) => hasQuorum(membership, (id) => ids.includes(id));

function assertQuorumsOverlap(before, after) {
  for (const side of SUBSETS) {
    assert.ok(
      !isQuorum(before, side) ||
        !isQuorum(
          after,
          IDS.filter((id) => !side.includes(id)),
        ),
    );
  }
}

test("a quorum is more than half of the seats, vacant ones included", () => {
  for (const ids of SUBSETS.slice(1)) {
    const vacant = { ...seated(ids), seats: [...seated(ids).seats, { id: 9, diskId: null }] };
    for (const side of SUBSETS) {
      const count = side.filter((id) => ids.includes(id)).length;
      assert.equal(isQuorum(seated(ids), side), count > ids.length / 2);
      assert.equal(isQuorum(vacant, [...side, 9]), count > (ids.length + 1) / 2);
    }
  }
});

test("every change among five peers goes by overlapping steps, exactly when its goal has a live quorum", () => {
  for (const from of SUBSETS.filter((ids) => ids.includes(1))) {
    for (const live of SUBSETS.filter((ids) => ids.includes(1) && isQuorum(seated(from), ids))) {
      for (const to of SUBSETS.slice(1)) {
        const isReachable = canReach(seated(from), voters(to), disks(live), 1);
        assert.equal(isReachable, isQuorum(seated(to), live), `${from} to ${to} with ${live} live`);
        let membership = { ...seated(from), goal: voters(to) };
        while (isReachable && membership.goal) {
          const next = stepTowards(membership, membership.goal, disks(live), 1);
          assertQuorumsOverlap(membership, next);
          assert.ok(isQuorum(next, live));
          membership = next;
        }
        assert.ok(!isReachable || sameMembers(membership.members, voters(to)));
      }
    }
  }
});

test("a new disk takes a seat in two steps", () => {
  const live = disks([1, 2, 3]).set(2, "fresh");
  const vacated = reseatingStep(seated([1, 2, 3]), live);
  const filled = reseatingStep(vacated, live);

  assert.deepEqual(vacated.seats[1], { id: 2, diskId: null });
  assert.deepEqual(filled.seats[1], { id: 2, diskId: "fresh" });
  assert.equal(reseatingStep(filled, live), undefined);
});
