import assert from "node:assert/strict";
import { test } from "node:test";
import { SCENARIOS } from "./all.ts";

/** The long tests take the seeds below this. */
const SEED = 201;

for (const [load, simulate] of Object.entries(SCENARIOS)) {
  test(`the ${load} load keeps every promise, and a seed replays identically`, async () => {
    assert.deepEqual(await simulate(SEED), await simulate(SEED));
  });
}
