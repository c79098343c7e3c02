/** Trouble that lasts for a while: leaders that keep changing, slow disks, and disks and memory that fill. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { DEFAULT_SETTINGS } from "@pocketzoo/peer/logic";
import { makeZxid } from "@pocketzoo/zab";
import { Story } from "./story.ts";

const AMPLE = { stateBytesMax: 2 ** 30, snapshotBytesMax: 2 ** 30, logBytesMax: 2 ** 30 };
const FULL = { code: "QUOTA_EXCEEDED" };

for (const [voters, termMs] of [
  [3, 2000],
  [3, 250],
  [1, 700],
]) {
  test(`a dead session ends, and a live one does not, when the leader of ${voters} restarts every ${termMs} ms`, async () => {
    const story = await Story.begin({ voters, settings: { zab: { ...DEFAULT_SETTINGS.zab, snapshotLogBytes: 500 } } });
    const [dead, live] = await story.finish(
      Promise.all([1, 2].map(() => story.connect(story.machines, { sessionTimeoutMs: 5000 }))),
    );
    await story.finish(
      Promise.all([dead.create("/dead", "", { ephemeral: true }), live.create("/live", "", { ephemeral: true })]),
    );
    dead.runtime.isAlive = false;

    for (let servedMs = 0; story.read(story.leader, "/dead") !== undefined; servedMs += termMs) {
      assert.ok(servedMs < 40_000, "the dead session lives on");
      const { leader } = story;
      leader.stop("kill");
      leader.start();
      await story.until(() => story.leader);
      await story.world.run(termMs);
    }
    assert.equal(story.read(story.leader, "/live"), "");
  });
}

test("after a single change of leader a silent session still has its whole timeout", async () => {
  const story = await Story.begin({ voters: 3 });
  const client = await story.finish(story.connect(story.machines, { sessionTimeoutMs: 5000 }));
  await story.finish(client.create("/silent", "", { ephemeral: true }));
  client.runtime.freeze();
  for (const silentMs of [4000, 4500]) {
    const { leader } = story;
    leader.stop("kill");
    leader.start();
    await story.until(() => story.leader);
    await story.world.run(silentMs);
  }
  assert.equal(story.read(story.leader, "/silent"), "");
});

for (const slownessMs of [2500, 9000]) {
  test(`peers whose every write takes ${slownessMs} ms elect a leader and commit`, async () => {
    const story = await Story.begin({ voters: 3 });
    for (const machine of story.machines) {
      machine.stop("kill");
      machine.slownessMs = slownessMs;
      machine.start();
    }
    assert.ok(await story.world.run(30 * slownessMs, () => story.leader !== undefined));
    const patient = { sessionTimeoutMs: 120_000, connectTimeoutMs: 120_000 };
    const written = story.world.watch(story.connect(story.machines, patient).then((client) => client.create("/slow")));
    assert.ok(await story.world.run(30 * slownessMs, () => written.isDone));
  });
}

test("one follower's full disk refuses growth, but not deletes, until it has room or has gone", async () => {
  const story = await Story.begin({ voters: 3 });
  const [full] = story.followers;
  const client = await story.client(story.leader);
  await story.finish(client.create("/old", "data"));
  const createWith = async (space) => {
    if (space) full.logic.replicator.measured(space);
    await story.world.run(200);
    return story.finish(client.create("/new-", "data", { sequential: true }).catch(({ code }) => ({ code })));
  };

  assert.deepEqual(await createWith({ ...AMPLE, stateBytesMax: 100 }), FULL);
  await story.finish(client.delete("/old"));
  await story.until(() => story.world.trace.some((line) => line.includes(`peer ${full.id}'s disk allows 100`)));
  assert.match(await createWith(AMPLE), /new/);
  assert.deepEqual(await createWith({ ...AMPLE, snapshotBytesMax: 100 }), FULL);
  full.stop("kill");
  assert.match(await createWith(), /new/);
});

test("the member with the least memory bounds the tree while it is down, under a new leader too", async () => {
  const story = await Story.begin({ voters: 5 });
  const [small] = story.followers;
  small.logic.environment.stateBytesMax = () => 5000;
  await story.world.run(500);
  small.stop("kill");
  story.leader.stop("kill");
  const client = await story.client(story.running[0]);
  await assert.rejects(story.finish(client.create("/large", Buffer.alloc(5000))), FULL);
});

test("a peer says where its tree stands while it installs a snapshot, so a backup pairs the two", async () => {
  const story = await Story.begin({ voters: 3, settings: { zab: { ...DEFAULT_SETTINGS.zab, tailBytes: 0 } } });
  const [late] = story.followers;
  late.stop("kill");
  await story.finish((await story.client(story.leader)).create("/missed"));
  late.start();

  let wasZabAhead = false;
  await story.until(() => {
    const { tree } = late.logic;
    const { zab, applied, state } = late.logic.replicator;
    assert.equal(applied.zxid, makeZxid(tree.epoch, tree.counter));
    wasZabAhead ||= zab.delivered.zxid !== applied.zxid;
    return state.isReady;
  });
  assert.ok(wasZabAhead);
});

test("a leader whose disk stalls queues no more for it than its volume has room for", async () => {
  const zab = { ...DEFAULT_SETTINGS.zab, windowBytes: 10_000 };
  const story = await Story.begin({ voters: 3, settings: { zab } });
  const { leader } = story;
  const client = await story.client(story.followers[0]);
  leader.process.run(() => leader.logic.replicator.measured({ ...AMPLE, logBytesMax: 100_000 }));
  leader.stalledUntilMs = story.world.nowMs + 1500;
  let count = 0;
  const writing = (async () => {
    for (; count < 100; count++) await client.set("/", Buffer.alloc(5000));
  })();
  await story.world.run(1400);
  assert.ok(count * 5000 < 100_000, `${count} writes`);
  await story.finish(writing);
});
