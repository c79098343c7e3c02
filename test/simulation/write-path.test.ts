import assert from "node:assert/strict";
import { test } from "node:test";
import { DEFAULT_SETTINGS } from "@pocketzoo/peer/logic";
import { Story } from "./story.ts";

const SYNC_MS = 20;
const CONTENDER = { ephemeral: true, sequential: true };

/** Counts the entries that carry `first` and a write that follows it by 7 ms, on disks that are slower than that. */
async function entriesFor(first, { hasHolder = true } = {}) {
  const story = await Story.begin({ voters: 3 });
  const [contender, holder] = [await story.client(story.followers[0]), await story.client(story.leader)];
  for (const machine of story.machines) machine.slownessMs = SYNC_MS;
  await story.finish(holder.create("/lock"));
  if (hasHolder) await story.finish(holder.create("/lock/a-lock-", "", CONTENDER));
  const { commitLatency } = story.leader.logic.counters;
  const before = commitLatency.count;

  const joined = first(contender);
  await story.world.run(7);
  await story.finish(Promise.all([joined, holder.set("/", "work")]));
  await story.world.run(5 * SYNC_MS);
  return commitLatency.count - before;
}

test("a contender behind a holder shares the sync of the next write", async () => {
  assert.equal(await entriesFor((zk) => zk.create("/lock/b-lock-", "", CONTENDER)), 1);
});

test("a write that may be of use at once waits for no other", async () => {
  assert.equal(await entriesFor((zk) => zk.create("/lock/b-lock-", "", CONTENDER), { hasHolder: false }), 2);
  assert.equal(await entriesFor((zk) => zk.create("/lock/b__rlock__", "", CONTENDER)), 2);
  assert.equal(await entriesFor((zk) => zk.create("/lock/b-lock-", "", { sequential: true })), 2);
});

test("a contender commits without a next write", async () => {
  const story = await Story.begin({ voters: 3 });
  const zk = await story.client(story.followers[0]);
  for (const machine of story.machines) machine.slownessMs = SYNC_MS;
  await story.finish(zk.create("/lock/a-lock-", "", { ...CONTENDER, parents: true }));
  const sentAtMs = story.world.nowMs;

  await story.finish(zk.create("/lock/b-lock-", "", CONTENDER));

  assert.ok(story.world.nowMs - sentAtMs < 4 * SYNC_MS, `it took ${story.world.nowMs - sentAtMs} simulated ms`);
});

test("history that every member holds is dropped, and kept while one is away", async () => {
  const story = await Story.begin({ voters: 3, settings: { zab: { ...DEFAULT_SETTINGS.zab, tailBytes: 100_000 } } });
  const [leader, away] = [story.leader, story.followers[0]];
  const { syncs } = leader.logic.counters;
  const zk = await story.client(leader);
  const write = async (count) => {
    for (let left = count; left > 0; left--) await story.finish(zk.set("/", "x".repeat(1000)));
  };

  await write(10);
  away.stop("kill");
  await write(40);
  away.start();
  await story.until(() => away.logic.tree.stat("/").version === 50);
  assert.equal(syncs.SNAP, 0);

  await write(5);
  away.wipe();
  away.start();
  await story.until(() => away.logic.tree.stat("/").version === 55);
  assert.equal(syncs.SNAP, 1);
});
