import assert from "node:assert/strict";
import { test } from "node:test";
import { fuzz } from "./fuzz.ts";

export function testInputs(inputs: number, seed: number) {
  test(`none of ${inputs} mutated frames and files crashes, hangs or bloats its reader`, async () => {
    const { targets, findings } = await fuzz({ inputs, seed });
    assert.deepEqual(findings, []);
    assert.equal(Object.keys(targets).length, 8);
    for (const [name, { inputs: tried, accepted }] of Object.entries(targets)) {
      assert.ok(accepted > 0 && accepted < tried, `${name} must see inputs both accepted and refused`);
    }
  });
}
