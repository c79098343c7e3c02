import assert from "node:assert/strict";
import { test } from "node:test";
import { countsOfSeeds } from "./all.ts";

const GRANTS = ["grants", "readWriteGrants", "permits", "jointGrants", "terms", "assignments"];
const WRITES = ["fencedWrites", "secondClientReads", "increments", "items", "registrations", "cacheChanges", "rounds"];
const MISHAPS = ["lostGrants", "evictions", "cancellations", "redeliveries", "unknownOutcomes"];
const WORK = ["retries", "deadItems", "duplicates", "provenDelays", "keyTasks", "refusedMembers", "fullPeriods"];

test("60 seeds keep the recipes' promises, and use each of them", async () => {
  const totals = await countsOfSeeds("recipes", 60);
  for (const name of [...GRANTS, ...WRITES, ...MISHAPS]) assert.ok(totals[name] > 0, `there were no ${name}`);
});

test("20 seeds keep the scheduler's promises, through runs that are cut short, missed and failed", async () => {
  const totals = await countsOfSeeds("schedule", 20);
  for (const name of ["runs", "repeatedRuns", "missedRuns", "failedRuns", "deploys"]) assert.ok(name in totals, name);
});

test("20 seeds keep the promises of queue workers, key owners and the rate limit", async () => {
  const totals = await countsOfSeeds("work", 20);
  for (const name of WORK) assert.ok(name in totals, name);
});
