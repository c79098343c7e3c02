/** Compares what the process has allocated, after garbage collection, with what the tree says that it holds. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { create, multi, remove, set, Zoo } from "../../packages/core/test/harness.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");
const MIB = 2 ** 20;
/** Partly filled and spare slabs, caches, and compiled code. */
const FIXED_BYTES = 8 * MIB;

function allocatedBytes() {
  // The second collection waits for the first one's buffers to be freed.
  collectGarbage();
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

function measuredTree() {
  const baseline = allocatedBytes();
  const zoo = new Zoo();
  const client = zoo.connect();
  return {
    tree: zoo.tree,
    /** Sends `write(index)` for each index below `count`, unless that is false. */
    forEach(count, write) {
      for (let from = 0; from < count; from += 100) {
        const steps = Array.from({ length: Math.min(100, count - from) }, (_, at) => write(from + at));
        const { results } = client.send(multi(steps.filter(Boolean)));
        assert.ok(results.every((result) => typeof result !== "string"));
      }
    },
    assertCompact(factor, extraBytes = 0) {
      // The planner and the applier let go of a batch when the next one starts.
      client.must(multi([]));
      const [allocated, live] = [allocatedBytes() - baseline, zoo.tree.bytes];
      const message = `${(live / MIB).toFixed(1)} MiB in the tree take ${(allocated / MIB).toFixed(1)} MiB`;
      assert.ok(allocated <= factor * live + extraBytes + FIXED_BYTES, message);
    },
  };
}

const text = (length) => "x".repeat(length);

for (const [count, finalBytes] of [
  [5000, 4000],
  [500, 40_000],
]) {
  test(`values that drift up to ${finalBytes} bytes and down again leave no memory behind`, () => {
    const { forEach, assertCompact } = measuredTree();
    forEach(count, (index) => create(`/${index}`));
    for (let step = -12; step <= 12; step++) {
      const data = text(finalBytes / 1.2 ** Math.abs(step));
      forEach(count, (index) => set(`/${index}`, data));
      if (step % 4 === 0) assertCompact(1.25);
    }
  });
}

const digest = (name) => ({ permissions: 1, scheme: "digest", id: `${name}:hash` });
const manyEntries = (index) => Array.from({ length: 100 }, (_, at) => digest(`${index}-${at}`));

for (const [name, count, pathOf, optionsOf] of [
  ["small values", 20_000, (index) => `/${index}`, () => ({ data: text(2000) })],
  ["large values", 2000, (index) => `/${index}`, () => ({ data: text(20_000) })],
  ["paths", 10_000, (index) => `/${index}${text(index % 6000)}`, () => ({})],
  ["empty ephemerals", 250_000, (index) => `/${index}`, () => ({ flags: 1 })],
  ["short ACLs", 100_000, (index) => `/${index}`, (index) => ({ acl: [digest(index)] })],
  ["long ACLs", 3000, (index) => `/${index}`, (index) => ({ acl: manyEntries(index) })],
]) {
  test(`${name} take about the memory that the tree counts, and return it when one in fifty survives`, () => {
    const { forEach, assertCompact } = measuredTree();
    forEach(count, (index) => create(pathOf(index), optionsOf(index)));
    assertCompact(1.25);
    forEach(count, (index) => index % 50 !== 49 && remove(pathOf(index)));
    assertCompact(2);
  });
}

test("an open snapshot holds only the nodes that it has yet to hand over", () => {
  const { tree, forEach, assertCompact } = measuredTree();
  forEach(10_000, (index) => create(`/${index}`, { data: text(2000) }));
  const bytesAtStart = tree.bytes;
  const snapshot = tree.snapshot();
  for (const length of [2500, 3000, 3500]) forEach(10_000, (index) => set(`/${index}`, text(length)));
  forEach(10_000, (index) => index % 50 !== 49 && remove(`/${index}`));
  assertCompact(2, 1.25 * bytesAtStart);
  while (snapshot.next());
  assertCompact(2);
});
