/** Promises about time. On a real clock, a busy machine could rightly break them. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { lock, tryLock } from "@pocketzoo/recipes";
import { Story } from "./story.ts";

const TIMEOUT_MS = 2000;

for (const [kind, isEmbedded] of Object.entries({ "a TCP": false, "an in-process": true })) {
  test(`${kind} session that is idle outlives its timeout`, async () => {
    const story = await Story.begin({ voters: 3 });
    const idle = await story.client(story.followers[0], { sessionTimeoutMs: TIMEOUT_MS, isEmbedded });
    const { id } = idle.session;
    await story.finish(idle.create("/idle", "mine", { ephemeral: true }));

    await story.world.run(10 * TIMEOUT_MS);

    assert.deepEqual([idle.session.id, story.read(story.leader, "/idle")], [id, "mine"]);
  });

  test(`${kind} client's grant outlasts a reconnection and its session's timeout`, async () => {
    const story = await Story.begin({ voters: 3 });
    const holder = await story.client(story.followers[0], { sessionTimeoutMs: TIMEOUT_MS, isEmbedded });
    const grant = await story.finish(lock(holder, "/lock"));
    let reconnections = 0;
    holder.on("connected", () => reconnections++);

    for (const wire of story.network.wiresOf(story.followers[0].process)) wire.close();
    await story.world.run(10 * TIMEOUT_MS);

    assert.deepEqual([reconnections, grant.held], [1, true]);
    assert.equal(await story.finish(tryLock(await story.client(story.leader), "/lock")), null);
  });
}

test("the idle in-process sessions of all peers are renewed in a few batches", async () => {
  // How soon they fall into step is chance, so one seed says little.
  const seeds = [1, 2, 3, 4, 5, 6];
  let perPeer = 0;
  for (const seed of seeds) {
    const story = await Story.begin({ voters: 3, observers: 9 }, seed);
    for (const machine of story.machines) {
      await story.client(machine, { sessionTimeoutMs: 10_000, isEmbedded: true });
      await story.world.run(170);
    }
    await story.world.run(10_000);
    const countBatches = () => story.leader.logic.replicator.counters.commitLatency.count;
    const before = countBatches();
    await story.world.run(10_000);
    perPeer += (countBatches() - before) / story.machines.length / seeds.length;
  }
  assert.ok(perPeer <= 2, `${perPeer} batches for each peer`);
});

test("a leader's slow disk does not hold up the clients of its followers", async () => {
  const story = await Story.begin({ voters: 3 });
  const client = await story.client(story.followers[0]);
  story.leader.slownessMs = 900;
  const startMs = story.world.nowMs;
  for (let count = 0; count < 10; count++) await story.finish(client.set("/", ""));
  assert.ok(story.world.nowMs - startMs < story.leader.slownessMs);
});

test("a leader that has yet to apply a longer timeout does not expire the session by the shorter", async () => {
  const story = await Story.begin({ voters: 3, settings: { sessionTimeoutMinMs: 100 } });
  const [follower, other] = story.followers;
  const first = await story.client(other, { sessionTimeoutMs: 600 });
  const { id, password } = first.session;
  await story.finish(first.create("/held", "mine", { ephemeral: true }));
  await story.finish(first.close({ keepSession: true }));
  story.leader.stalledUntilMs = story.world.nowMs + 1800;
  await story.client(follower, { session: { id, password }, sessionTimeoutMs: 10_000 });
  story.applications.at(-1).freeze();
  await story.world.run(3000);
  assert.equal(story.read(other, "/held"), "mine");
});

test("a frozen thread keeps its lock for ten times its session timeout", async () => {
  const story = await Story.begin({ voters: 3 });
  const holder = await story.client(story.followers[0], { sessionTimeoutMs: TIMEOUT_MS, isEmbedded: true });
  const grant = await story.finish(lock(holder, "/lock"));
  const [application] = story.applications;

  application.freeze();
  await story.world.run(10 * TIMEOUT_MS);
  assert.equal(await story.finish(tryLock(await story.client(story.leader), "/lock")), null);
  application.thaw();

  assert.equal(grant.held, true);
  await story.finish(grant.commit([{ type: "create", path: "/still-mine" }]));
});

test("a flood of costly reads leaves turns for another client's writes", async () => {
  const story = await Story.begin({ voters: 1, delayMsMax: 0.1 });
  const { leader } = story;
  const [flooder, other] = [await story.client(leader), await story.client(leader)];
  // Work takes no virtual time, so each look at the clock is charged a millisecond.
  const monotonicMs = leader.process.monotonicMs.bind(leader.process);
  let workedMs = 0;
  leader.process.monotonicMs = () => monotonicMs() + workedMs++;

  const flood = Array.from({ length: 1000 }, () => flooder.countDescendants("/"));
  await story.finish(flood[0].then(() => other.create("/meanwhile")));

  const counts = await story.finish(Promise.all(flood));
  assert.equal(counts.at(-1), counts[0] + 1);
});
