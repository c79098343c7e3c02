import assert from "node:assert/strict";
import { test } from "node:test";
import { DEFAULT_SETTINGS } from "@pocketzoo/peer/logic";
import { Story } from "./story.ts";

test("history that every member holds is dropped, and kept while one is away", async () => {
  const story = await Story.begin({ voters: 3, settings: { zab: { ...DEFAULT_SETTINGS.zab, tailBytes: 100_000 } } });
  const [leader, away] = [story.leader, story.followers[0]];
  const { syncs } = leader.logic.replicator.counters;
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

test("writes that are each followed by an exists, as a free lock's are, share their syncs", async () => {
  const story = await Story.begin({ voters: 3 });
  const zk = await story.client(story.leader);
  for (const machine of story.machines) machine.slownessMs = 100;
  const timeMs = async (count: number) => {
    const startMs = story.world.nowMs;
    await story.finish(Promise.all(Array.from({ length: count }, () => [zk.set("/", ""), zk.exists("/")]).flat()));
    return story.world.nowMs - startMs;
  };

  const [oneMs, manyMs] = [await timeMs(1), await timeMs(500)];

  assert.ok(manyMs < 2.5 * oneMs, `one took ${oneMs} simulated ms, and 500 took ${manyMs}`);
});

test("no more exists requests with long paths wait behind a write than other reads may", async () => {
  const story = await Story.begin({ voters: 3 });
  const zk = await story.client(story.leader);
  for (const machine of story.machines) machine.slownessMs = 100;
  const mostPending = async (read: (path: string) => Promise<unknown>) => {
    const path = `/${"x".repeat(5000)}`;
    const replies = story.world.watch(
      Promise.allSettled([zk.set("/", ""), ...Array.from({ length: 200 }, () => read(path))]),
    );
    let most = 0;
    await story.until(() => {
      for (const { pendingCount } of story.leader.logic.connections.values()) most = Math.max(most, pendingCount);
      return replies.isDone;
    });
    return most;
  };

  assert.deepEqual(
    [await mostPending((path) => zk.get(path)), await mostPending((path) => zk.exists(path))],
    [129, 129],
  );
});
