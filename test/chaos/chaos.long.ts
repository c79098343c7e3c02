import assert from "node:assert/strict";
import { test } from "node:test";
import { runChaos } from "./chaos.ts";

test("three processes keep every promise through a short run of real faults", async () => {
  const { paths } = await runChaos({ seed: 1, size: 3, faults: 22 });

  assert.ok(paths["operations answered"] > 100);
  assert.ok(paths["lock holders that read through a second client"] > 0);
  assert.ok(paths["sync by DIFF"] + paths["sync by TRUNC"] + paths["sync by SNAP"] > 0);
});
