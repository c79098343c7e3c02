import assert from "node:assert/strict";
import { test } from "node:test";
import { withConfigured } from "../src/logic/membership/addresses.ts";
import { memberAt } from "./cards.ts";

const FOUNDERS = { members: [memberAt(1)] };
const GROWN = { members: [memberAt(1), memberAt(2)] };
const at = (address) => ({ ...memberAt(2), address });

/** Peer 2 says that it is at `own`, and the leader's list has it at `listed`. */
const heard = (membership, own, listed) =>
  withConfigured(membership, FOUNDERS, membership.members[1], listed && at(listed), at(own));

test("an added member moves once both lists agree, although the leader did not list it before", () => {
  const known = heard(GROWN, "host2:1", undefined);
  assert.equal(heard(known, "new:1", "host2:1"), known);
  assert.equal(heard(known, "new:1", "new:1").members[1].address, "new:1");
});

test("an address that was given on purpose stays while the lists do", () => {
  const known = heard(GROWN, "inner:1", "inner:1");
  assert.equal(known.members[1].address, "host2:1");
  assert.equal(heard(known, "inner:1", "inner:1"), known);
});
