import assert from "node:assert/strict";
import { test } from "node:test";
import { fuzz } from "./fuzz.ts";

test("no mutated frame or file crashes, hangs or bloats its reader", async () => {
  const { targets, findings } = await fuzz({ inputs: 9600, seed: 1 });
  assert.deepEqual(findings, []);
  assert.equal(Object.keys(targets).length, 8);
  for (const [name, { inputs, accepted }] of Object.entries(targets)) {
    assert.ok(accepted > 0 && accepted < inputs, `${name} must see inputs both accepted and refused`);
  }
});
