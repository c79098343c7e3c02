import assert from "node:assert/strict";
import { test } from "node:test";
import { baseName, markerOf, Permission } from "@pocketzoo/client";
import { lock } from "@pocketzoo/recipes";
import { Story } from "./story.ts";

/** Long for a message or a commit, and short for a failure timeout. */
const MOMENT_MS = 50;

/** A holder that had to wait, and its successor, each on the peer that `place` picks. */
async function lineUp(place: (story: Story) => unknown[], settings = {}) {
  const story = await Story.begin({ voters: 3, delayMsMax: 1, settings });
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

test("a successor on a lagging peer hears first of what was written for the holder", async () => {
  const { story, grant, successor, successorsPeer, succession, stall, wait } = await lineUp(
    PLACES["both on one follower"],
  );
  const helper = await story.client(story.leader);
  const heard = [];
  await story.finish(successor.exists("/written", { watch: () => heard.push(succession.isDone) }));
  stall([successorsPeer]);

  await story.finish(helper.create("/written"));
  story.world.watch(grant.release());
  await wait();
  assert.equal(succession.isDone, false);

  await story.until(() => succession.isDone);
  assert.deepEqual(heard, [false]);
});

test("a successor gets its replies before the lock", async () => {
  const { story, grant, successor, succession, stall, wait } = await lineUp(PLACES["both on the leader"]);
  stall();
  const write = story.world.watch(successor.create("/written"));
  await wait();

  story.world.watch(grant.release());
  await story.until(() => succession.isDone);

  assert.ok(write.isDone);
});

test("a waiter on a lagging peer is not granted after the holder has deleted its node", async () => {
  const line = await lineUp(PLACES["between followers"]);
  const { story, holder, grant, successorsPeer, succession, stall, wait } = line;
  const waiter = (await story.finish(holder.children("/lock"))).at(-1);
  stall([successorsPeer]);

  await story.finish(holder.delete(`/lock/${waiter}`));
  story.world.watch(grant.release());
  await wait();
  await story.until(() => succession.isDone);

  assert.notEqual(succession.value.path, `/lock/${waiter}`);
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
  const { story, holder, grant, holdersPeer, successor, succession, wait } = await lineUp(PLACES["between followers"]);
  story.separate([holdersPeer], [story.leader]);
  story.world.watch(grant.release());
  await wait();
  holdersPeer.stop("power");

  await story.finish(succession.value.commit([{ type: "create", path: "/written" }]));

  assert.equal(await story.finish(successor.exists(grant.path)), null);
  assert.ok(story.leader.logic.tree.sessions.has(Number(holder.session.id)), "it did not wait for an expiry");
});

test("a successor's release does not overtake one that is held up", async () => {
  const { story, grant, holdersPeer, succession, wait } = await lineUp(PLACES["between followers"]);
  story.separate([holdersPeer], [story.leader]);
  story.world.watch(grant.release());
  await wait();

  await story.finish(succession.value.release());

  assert.deepEqual(story.leader.logic.tree.children("/lock"), []);
});

/** A line of `length` on one follower, all of whose releases are lost, and its last member on `lastPeers`. */
async function runAhead(length: number, lastPeers: (story: Story) => unknown[]) {
  const story = await Story.begin({ voters: 3, delayMsMax: 1 });
  const [doomed] = story.followers;
  const opening = await story.finish(lock(await story.client(story.leader), "/lock"));
  const clients = [];
  while (clients.length < length) clients.push(await story.client(doomed, { sessionTimeoutMs: 20_000 }));
  const peers = lastPeers(story);
  let last = await story.finish(story.connect(peers));
  while (last.serverName !== peers[0].host) last = await story.finish(story.connect(peers));

  const turns = [];
  for (const zk of [...clients, last]) {
    turns.push(story.world.watch(lock(zk, "/lock")));
    await story.world.run(MOMENT_MS);
  }
  await story.finish(opening.release());
  await story.world.run(MOMENT_MS);
  story.separate([doomed], [story.leader]);
  for (const turn of turns.slice(0, -1)) {
    if (turn.isDone) story.world.watch(turn.value.release());
    await story.world.run(5);
  }
  return { story, doomed, last, turns, grant: turns.at(-1).value };
}

for (const [where, lastPeers] of Object.entries({
  "on another peer": ({ followers }) => [followers[1]],
  "that has to reconnect": ({ followers }) => followers,
})) {
  test(`no earlier holder's node outlives their lost releases, for a successor ${where}`, async () => {
    const { story, doomed, last, grant } = await runAhead(3, lastPeers);
    doomed.stop("power");
    await story.until(() => last.serverName === story.followers[0].host);

    assert.deepEqual(await story.finish(last.children("/lock")), [baseName(grant.path)]);
    assert.ok(grant.held);
  });
}

test("a successor that reconnects deletes the earlier holders' nodes again if that is lost too", async () => {
  const { story, doomed, last, grant } = await runAhead(3, ({ followers }) => followers);
  const { leader, followers } = story;
  const [, other] = followers;
  last.once("connected", () => {
    story.separate([other], [leader]);
    other.stop("power");
  });
  doomed.stop("power");
  await story.until(() => story.running.length === 1 && last.state === "suspended");
  assert.equal(leader.logic.tree.children("/lock").length, 4);

  story.heal();
  for (const machine of followers) machine.start();

  assert.deepEqual(await story.finish(last.children("/lock")), [baseName(grant.path)]);
});

test("a successor that has had a reply deletes nothing when it reconnects", async () => {
  const { story, doomed, last, turns } = await runAhead(1, ({ followers }) => followers);
  const { path } = turns[0].value;
  story.heal();
  await story.until(() => story.followers.length === 2 && story.leader.logic.tree.children("/lock").length === 1);
  await story.finish(last.create(path));

  doomed.stop("power");
  await story.until(() => last.serverName === story.followers[0].host);

  assert.ok(await story.finish(last.exists(path)));
});

test("a line runs at most 16 places ahead of its commits", async () => {
  const { turns } = await runAhead(20, ({ followers }) => followers);

  assert.equal(turns.filter(({ isDone }) => isDone).length, 1 + 16);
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

test("a session that may not delete its node cannot hand it over", async () => {
  const { story, holder, grant, succession } = await lineUp(PLACES["both on the leader"]);
  const permissions = Permission.all - Permission.delete;
  await story.finish(holder.setAcl("/lock", [{ permissions, scheme: "world", id: "anyone" }]));

  await story.finish(assert.rejects(grant.release(), { code: "NO_AUTH" }));
  await story.world.run(10 * MOMENT_MS);

  assert.equal(succession.isDone, false);
});

test("a peer that may turn read-only waits for the commit", async () => {
  const { story, grant, succession, stall, wait } = await lineUp(PLACES["both on the leader"], { readOnlyMode: true });
  stall();

  story.world.watch(grant.release());
  await wait();
  assert.equal(succession.isDone, false);

  await story.until(() => succession.isDone);
});
