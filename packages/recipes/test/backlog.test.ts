import assert from "node:assert/strict";
import { test } from "node:test";
import { Random } from "../../../test/history/random.ts";
import { formatSequence } from "../src/common/sequence.ts";
import { formatPrefix, itemIdOf, keyDigestOf, NO_DELAY, parseEntry, renamed } from "../src/queue/layout.ts";
import { Backlog } from "../src/queue/view/backlog.ts";
import { SortedList } from "../src/queue/view/sorted-list.ts";

test("a sorted list agrees with a sorted array", () => {
  const random = new Random(1);
  const [list, set] = [new SortedList<number>((a, b) => a - b), new Set<number>()];
  for (let step = 0; step < 40_000; step++) {
    const value = random.int(0, 4000);
    if (random.chance(step % 20_000 < 8000 ? 0.9 : 0.02)) {
      list.add(value);
      set.add(value);
    } else {
      assert.equal(list.delete(value), set.delete(value));
    }
    if (step % 200 > 0) continue;
    const sorted = [...set].sort((a, b) => a - b);
    const below = sorted.filter((each) => each < value).length;
    const found = [list.size, list.at(value), list.countLeading((each) => each < value, 1000)];
    assert.deepEqual(found, [set.size, sorted[value], Math.min(below, 1000)]);
  }
});

test("an item keeps its id and its rank under every name", () => {
  for (const keyDigest of [undefined, keyDigestOf("key")]) {
    for (const sequence of [0, 2 ** 31 - 1, -(2 ** 31), -1].map(formatSequence)) {
      const prefix = { priority: 7, tag: "tag", keyDigest, attempts: 0, ...NO_DELAY };
      const entry = parseEntry(formatPrefix(prefix) + sequence);
      const moved = parseEntry(renamed(entry, 3, { dueMs: 1_800_000_000_000, delayMs: 5 }));
      assert.deepEqual([moved.attempts, moved.dueMs, moved.rank], [3, 1_800_000_000_000, entry.rank]);
      assert.equal(itemIdOf(moved, moved.sequence), keyDigest ? "007-tag" : entry.name);
    }
  }
});

test("a backlog always hands out the best item that is due, unclaimed and not already handed out", () => {
  const random = new Random(7);
  const pool = Array.from({ length: 400 }, (_, at) => {
    const prefix = {
      priority: at % 3,
      tag: "t",
      keyDigest: undefined,
      attempts: 0,
      dueMs: at % 2 ? at : 0,
      delayMs: 1,
    };
    return parseEntry(formatPrefix(prefix) + formatSequence(at));
  }).sort((a, b) => a.rank - b.rank);
  const backlog = new Backlog();
  const [items, claims, delayed, handedOut] = [new Set(), new Set(), new Set(), new Set()];
  const actions = {
    add(entry) {
      if (items.has(entry)) return;
      backlog.addItem(entry.name);
      items.add(entry);
      handedOut.delete(entry);
      if (entry.dueMs) delayed.add(entry);
    },
    remove(entry) {
      backlog.deleteItem(entry.name);
      items.delete(entry);
    },
    claim(entry) {
      backlog.addClaim(entry.name);
      claims.add(entry);
    },
    unclaim(entry) {
      backlog.deleteClaim(entry.name);
      claims.delete(entry);
      handedOut.delete(entry);
    },
    advance({ dueMs }) {
      backlog.advanceTo(dueMs / 2);
      for (const entry of pool) if (entry.dueMs <= dueMs / 2) delayed.delete(entry);
    },
    next() {
      const best = pool.find((each) => items.has(each) && ![claims, delayed, handedOut].some((set) => set.has(each)));
      assert.equal(backlog.next()?.name, best?.name);
      handedOut.add(best);
    },
  };
  const choices = [...Object.values(actions), actions.add, actions.add, actions.unclaim, actions.unclaim];
  for (let step = 0; step < 20_000; step++) random.pick(choices)(random.pick(pool));
});

test("a delay that began while the leader's clock was ahead begins again, and no other does", () => {
  const backlog = new Backlog();
  for (const [tag, dueMs] of Object.entries({ early: 150, ahead: 9100, later: 9600 })) {
    const prefix = { priority: 0, tag, keyDigest: undefined, attempts: 0, dueMs, delayMs: 100 };
    backlog.addItem(formatPrefix(prefix) + formatSequence(0));
  }
  backlog.restartDelays(70, 9000);
  const dueAt = (nowMs: number) => {
    backlog.advanceTo(nowMs);
    return backlog.next()?.tag;
  };
  assert.deepEqual([149, 150, 169, 170, 9599].map(dueAt), [undefined, "early", undefined, "ahead", undefined]);
});
