import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { QUICK_EXAMPLES, testExample } from "../test/support/examples.ts";

test("rooms.ts and pipeline.ts each have under 50 lines", () => {
  for (const file of ["rooms.ts", "pipeline.ts"]) {
    assert.ok(readFileSync(join(import.meta.dirname, file), "utf8").split("\n").length <= 50, file);
  }
});

for (const file of QUICK_EXAMPLES) testExample(file);
