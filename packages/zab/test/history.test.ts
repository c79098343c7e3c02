import assert from "node:assert/strict";
import { test } from "node:test";
import { History } from "../src/log/history.ts";
import { counterOf, epochOf, makeZxid } from "../src/zxid.ts";

function historyOf(...zxids) {
  const history = new History({ zxid: 0n, membership: null });
  for (const zxid of zxids) history.append({ zxid, previous: history.last, payload: null, membership: null });
  return history;
}

test("zxids keep their parts at the limits of both", () => {
  const zxid = makeZxid(2 ** 31 - 1, 2 ** 32 - 1);
  assert.deepEqual([epochOf(zxid), counterOf(zxid)], [2 ** 31 - 1, 2 ** 32 - 1]);
  assert.ok(makeZxid(2, 1) > makeZxid(1, 2 ** 32 - 1));
});

test("the shared point is the last entry at or before a zxid, while the tail reaches it", () => {
  const history = historyOf(3n, 5n, 9n);
  assert.deepEqual(
    [0n, 2n, 3n, 4n, 9n, 20n].map((zxid) => history.floor(zxid)),
    [0n, 0n, 3n, 3n, 9n, 9n],
  );

  history.commit(5n);
  for (const entry of history.between(0n, 5n, Infinity)) history.markDelivered(entry);
  history.trim(9n, 0);

  assert.deepEqual(
    [4n, 5n, 9n].map((zxid) => history.floor(zxid)),
    [undefined, 5n, 9n],
  );
});

test("a gap, or the loss of a commit, is refused", () => {
  const history = historyOf(3n, 5n);
  history.commit(5n);

  assert.throws(() => history.append({ zxid: 9n, previous: 6n, payload: null, membership: null }), /follows the last/);
  assert.throws(() => history.truncate(3n), /never discarded/);
});

test("truncation reverts a change of membership", () => {
  const history = historyOf(1n);
  const membership = { members: [], seats: [], goal: null, version: 2n };
  history.append({ zxid: 2n, previous: 1n, payload: null, membership });
  assert.equal(history.latestMembership, membership);

  history.truncate(1n);

  assert.equal(history.latestMembership, null);
});
