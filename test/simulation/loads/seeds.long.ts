import assert from "node:assert/strict";
import { test } from "node:test";
import { countsOfSeeds } from "./all.ts";

test("200 seeds keep every promise, and take every rare path", async () => {
  const totals = await countsOfSeeds("tree", 200);
  for (const path of [
    "DIFF",
    "TRUNC",
    "SNAP",
    "resubmission",
    "reseating",
    "rollover",
    "reconfigured",
    "rollBack",
    "copyAllDisks",
    "feedResumes",
    "feedResets",
    "feedPages",
  ]) {
    assert.ok(totals[path] > 0, `${path} never ran`);
  }
});

test("40 seeds deploy a new version of a machine, roll it back and raise it", async () => {
  const totals = await countsOfSeeds("deploy", 40);
  for (const name of ["deploys", "rollbacks", "raises", "refusedRaises", "newCommands"]) assert.ok(totals[name], name);
});

test("60 seeds keep every promise of a plain counter", async () => {
  const { operations } = await countsOfSeeds("counter", 60);
  assert.ok(operations > 1000);
});

test("150 seeds found one ensemble, lose nothing and repair it", async () => {
  const totals = await countsOfSeeds("discovery", 150, 0);
  for (const name of ["operations", "votersLeave", "moveAll", "joinCutOff", "destroy"])
    assert.ok(totals[name] > 0, name);
});
