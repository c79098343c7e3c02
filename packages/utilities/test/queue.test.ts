import assert from "node:assert/strict";
import { test } from "node:test";
import { Queue } from "../src/index.ts";

test("a queue behaves as an array does", () => {
  const [queue, model] = [new Queue(), []];
  for (let step = 0; step < 20_000; step++) {
    if ((step * 7) % 10 < (step % 4000 < 2000 ? 7 : 3)) queue.push(model[model.push(step) - 1]);
    else assert.equal(queue.shift(), model.shift());
    assert.ok(queue.length === model.length && queue.peek() === model[0]);
  }
  assert.deepEqual(queue.toArray(), model);
});
