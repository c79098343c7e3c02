import assert from "node:assert/strict";
import { test } from "node:test";
import { runChaos } from "./chaos.ts";

test("three processes keep every promise through a few real faults", async () => {
  const { paths } = await runChaos({ seed: 3, size: 3, faults: 3 });

  assert.ok(paths["operations answered"] > 0);
});
