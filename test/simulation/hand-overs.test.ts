import assert from "node:assert/strict";
import { test } from "node:test";
import { markerOf } from "@pocketzoo/client";
import { lock } from "@pocketzoo/recipes";
import { Story } from "./story.ts";

/** Long for a message or a commit, and short for a failure timeout. */
const MOMENT_MS = 50;

/** A holder that had to wait, and its successor, each on the peer that `place` picks. */
async function lineUp(place: (story: Story) => unknown[]) {
  const story = await Story.begin({ voters: 3, delayMsMax: 1 });
  const [holdersPeer, successorsPeer] = place(story);
  const holder = await story.client(holdersPeer);
  const successor = await story.client(successorsPeer);
  const opening = await story.finish(lock(await story.client(story.leader), "/lock"));
  const holding = story.world.watch(lock(holder, "/lock"));
  await story.world.run(MOMENT_MS);
  const succession = story.world.watch(lock(successor, "/lock"));
  await story.world.run(MOMENT_MS);
  await story.finish(opening.release());
  await story.until(() => holding.isDone);

  return {
    story,
    holder,
    holdersPeer,
    grant: holding.value,
    successor,
    successorsPeer,
    succession,
    wait: () => story.world.run(MOMENT_MS),
    stall(machines = story.machines) {
      for (const machine of machines) machine.stalledUntilMs = story.world.nowMs + 4 * MOMENT_MS;
    },
  };
}

const PLACES = {
  "both on the leader": ({ leader }) => [leader, leader],
  "both on one follower": ({ followers }) => [followers[0], followers[0]],
  "from the leader to a follower": ({ leader, followers }) => [leader, followers[0]],
  "from a follower to the leader": ({ leader, followers }) => [followers[0], leader],
  "between followers": ({ followers }) => followers,
};

for (const [where, place] of Object.entries(PLACES)) {
  test(`a successor holds the lock before the release commits, but reads only after: ${where}`, async () => {
    const { story, grant, successor, succession, stall, wait } = await lineUp(place);
    stall();

    const release = story.world.watch(grant.release());
    await wait();
    assert.deepEqual([release.isDone, grant.held, succession.value?.held], [false, false, true]);

    assert.equal(await story.finish(successor.exists(grant.path)), null);
  });

  test(`a successor waits for the holder's unanswered write: ${where}`, async () => {
    const { story, holder, grant, successor, succession, stall, wait } = await lineUp(place);
    stall();

    story.world.watch(holder.create("/written"));
    story.world.watch(grant.release());
    await wait();
    assert.equal(succession.isDone, false);

    await story.until(() => succession.isDone);
    assert.ok(await story.finish(successor.exists("/written")));
  });
}

test("a successor on a lagging peer hears of the holder's writes first", async () => {
  const line = await lineUp(PLACES["between followers"]);
  const { story, holder, grant, successor, successorsPeer, succession, stall } = line;
  let wasGranted: boolean | undefined;
  const watch = () => {
    wasGranted = succession.isDone;
  };
  await story.finish(successor.exists("/written", { watch }));
  stall([successorsPeer]);

  await story.finish(holder.create("/written"));
  await story.finish(grant.release());
  await story.until(() => succession.isDone && wasGranted !== undefined);

  assert.equal(wasGranted, false);
});

test("a successor on a deposed leader does not read past a write that it has missed", async () => {
  const { story, grant, successor, successorsPeer, succession, wait } = await lineUp(PLACES["both on the leader"]);
  const [follower] = story.followers;
  story.separate([successorsPeer]);
  successorsPeer.process.freeze();
  await story.until(() => story.leader !== successorsPeer);
  await story.finish((await story.client(follower)).create("/written-for-the-holder"));
  successorsPeer.process.thaw();

  story.world.watch(grant.release());
  await wait();
  assert.ok(succession.value.held);
  const read = story.world.watch(successor.exists("/written-for-the-holder"));
  await wait();
  story.heal();

  await story.until(() => read.isDone);
  assert.ok(read.value);
});

test("a successor carries on when the release is lost with the holder's peer", async () => {
  const { story, grant, holdersPeer, successor, succession, wait } = await lineUp(PLACES["between followers"]);
  story.separate([holdersPeer], [story.leader]);
  story.world.watch(grant.release());
  await wait();
  holdersPeer.stop("power");

  await story.finish(succession.value.commit([{ type: "create", path: "/written" }]));

  assert.ok(await story.finish(successor.exists(grant.path)), "the holder's session has not expired yet");
});

test("a successor that follows the lock's nodes hears of each change once", async () => {
  const { story, grant, successor, succession } = await lineUp(PLACES["both on the leader"]);
  const stream = await story.finish(successor.watch("/lock", { recursive: true }));
  const events = [];
  const follow = async () => {
    for await (const { type, path } of stream) events.push(`${type} ${path}`);
  };
  story.world.watch(follow());

  await story.finish(grant.release());
  await story.finish(successor.sync());

  const marker = markerOf(grant.path);
  assert.deepEqual(events, [`created ${marker}`, `deleted ${marker}`, `deleted ${grant.path}`]);
  assert.ok(succession.value.held);
});

test("only a node's own session can hand it over early", async () => {
  const { story, grant, succession, wait } = await lineUp(PLACES["both on the leader"]);
  const stranger = await story.client(story.leader);
  const failing = [
    { type: "create", path: markerOf(grant.path) },
    { type: "check", path: "/missing" },
  ];

  await story.finish(assert.rejects(stranger.multi(failing), { code: "NO_NODE" }));
  await wait();

  assert.deepEqual([grant.held, succession.isDone], [true, false]);
});
