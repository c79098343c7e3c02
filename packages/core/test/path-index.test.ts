import assert from "node:assert/strict";
import { test } from "node:test";
import { NONE, PathIndex } from "../src/path-index.ts";
import { seeded } from "./harness.ts";

test("the index agrees with a Map through growth and removals", () => {
  for (let seed = 1; seed <= 30; seed++) {
    const { below } = seeded(seed);
    const index = new PathIndex(seed);
    const expected = new Map();
    for (let round = 0; round < 5000; round++) {
      const path = `/${below(seed * seed + 10)}`;
      assert.equal(index.find(path), expected.get(path) ?? NONE, `seed ${seed}`);
      if (expected.has(path) && below(2)) {
        index.remove(expected.get(path));
        expected.delete(path);
      } else {
        const slot = index.nextSlot;
        assert.equal(index.add(path), !expected.has(path));
        if (!expected.has(path)) expected.set(path, slot);
      }
    }
    assert.equal(index.count, expected.size);
  }
});
