import assert from "node:assert/strict";
import { test } from "node:test";
import { ConnectionLossError } from "@pocketzoo/client";
import { DEFAULT_SETTINGS, formatServerLine, TreeMachine } from "@pocketzoo/peer/logic";
import { seed } from "@pocketzoo/storage";
import { memberOf } from "../cluster.ts";
import { Story } from "./story.ts";

const limits = (zab) => ({ zab: { ...DEFAULT_SETTINGS.zab, ...zab } });

test("writes in flight outlive their leader, once each and in order", async () => {
  for (let seed = 1; seed <= 20; seed++) {
    const story = await Story.begin({ voters: 3 }, seed);
    const client = await story.client(story.followers[0]);
    const writes = Promise.all(Array.from({ length: 50 }, () => client.set("/", "x")));

    await story.world.run(story.world.random.scale(0.1, 30));
    story.leader.stop("kill");

    const versions = (await story.finish(writes)).map(({ version }) => version);
    assert.deepEqual(
      versions,
      Array.from({ length: 50 }, (_, index) => index + 1),
    );
  }
});

test("a wiped peer cannot vote away a commit, and regains its seat", async () => {
  const story = await Story.begin({ voters: 3 });
  const [one, two, three] = story.machines;
  three.stop("kill");
  await story.finish((await story.client(one)).create("/kept", "yes"));
  one.stop("kill");
  two.wipe();

  two.start();
  three.start();
  await story.world.run(10_000);
  assert.equal(story.leader, undefined);

  one.start();
  await story.until(() => story.machines.every(({ logic }) => logic.replicator.state.isReady));
  for (const machine of story.machines) assert.equal(story.read(machine, "/kept"), "yes");
});

test("a deposed leader does not answer a sync", async () => {
  const story = await Story.begin({ voters: 3 });
  const [deposed, follower] = [story.leader, story.followers[0]];
  const stale = await story.client(deposed);
  story.separate([deposed]);
  deposed.process.freeze();
  await story.until(() => story.leader !== deposed);
  await story.finish((await story.client(follower)).create("/new"));

  deposed.process.thaw();
  assert.equal(deposed.logic.replicator.state.role, "leading");

  await story.finish(assert.rejects(stale.sync(), ConnectionLossError));
});

test("a flapping peer, and one that cannot reach the leader, leave it in office", async () => {
  const story = await Story.begin({ voters: 5 });
  const { leader } = story;
  const [flapping, cutOff] = story.followers;
  story.separate([cutOff], [leader]);

  for (let flaps = 0; flaps < 20; flaps++) {
    flapping.stop("kill");
    await story.world.run(200);
    flapping.start();
    await story.world.run(200);
  }

  assert.equal(story.leader, leader);
  assert.equal(leader.logic.replicator.counters.elections, 1);
});

test("when only one peer can reach the others, it leads", async () => {
  const story = await Story.begin({ voters: 5 });
  const [hub] = story.followers;
  const spokes = story.machines.filter((machine) => machine !== hub);

  story.separate(spokes, spokes);

  await story.until(() => story.leader === hub && story.followers.length === 4);
});

test("a leader that can send but not hear is replaced", async () => {
  const story = await Story.begin({ voters: 3 });
  const { leader } = story;

  for (const { host } of story.followers) story.network.cut(host, leader.host);

  await story.until(() => story.leader && story.leader !== leader && leader.logic.replicator.state.role === "looking");
});

test("a leader whose disk stalls steps down, and follows once it answers", async () => {
  const story = await Story.begin({ voters: 3 });
  const { leader } = story;
  const client = await story.client(story.followers[0]);

  leader.stalledUntilMs = story.world.nowMs + 10_000;
  await story.finish(client.create("/during"));

  await story.until(() => story.leader && story.leader !== leader);
  assert.ok(story.world.nowMs < leader.stalledUntilMs);
  await story.until(() => story.read(leader, "/during") !== undefined);
});

test("a slow follower is sent one window, then dropped and synced afresh", async () => {
  const settings = limits({ failureTicks: 100, windowBytes: 10_000, tailBytes: 10_000, backlogBytesMax: 50_000 });
  const story = await Story.begin({ voters: 3, settings });
  const [leader, slow] = [story.leader, story.followers[0]];
  const client = await story.client(leader);
  const toSlow = story.network.wiresOf(leader.process).find(({ remoteHost }) => remoteHost === slow.host);

  slow.process.freeze();
  for (let write = 0; write < 100; write++) await story.finish(client.set("/", "x".repeat(1000)));

  assert.ok(toSlow.unsentBytes < 20_000, `${toSlow.unsentBytes} bytes wait for the follower`);
  assert.equal(leader.logic.replicator.zab.notices().has(slow.id), false);
  slow.process.thaw();
  await story.until(() => slow.logic.tree.stat("/").version === 100);
  assert.equal(leader.logic.replicator.counters.syncs.SNAP, 1);
});

test("a full counter starts a new epoch, and no write fails", async () => {
  for (let seed = 1; seed <= 30; seed++) {
    const story = await Story.begin(
      { voters: 3 + (seed % 3), settings: { batchOutcomesMax: 4, ...limits({ counterMax: 20 }) } },
      seed,
    );
    const client = await story.client(story.followers[0]);

    const stats = await story.finish(Promise.all(Array.from({ length: 100 }, () => client.set("/", "x"))));

    assert.equal(stats.at(-1).version, 100);
    assert.ok(stats.every(({ mzxid }) => (mzxid & 0xffffffffn) <= 20n));
  }
});

// Had d changed the membership before a quorum took up its epoch, {a, b, u} and {c, d, v} would both be quorums.
test("two leaders' competing additions cannot both take effect", async () => {
  const story = await Story.begin({ voters: 4, spares: 2 });
  const a = story.leader;
  const [b, c, d] = story.followers;
  const [u, v] = story.machines.slice(4);
  const add = async (admin, { id }) => admin.reconfig({ joining: [formatServerLine(memberOf(id, "voter"))] });
  const adminOfA = await story.client(a, { isSuper: true });

  // The goal reaches everyone; the step that seats u reaches u alone.
  add(adminOfA, u).catch(() => {});
  await story.until(() => a.logic.replicator.zab.membership.seats.length === 5);
  story.separate([a, u]);
  await story.until(() => u.logic.replicator.zab.membership.seats.length === 5);
  await story.until(() => [b, c, d].includes(story.leader) && !story.leader.logic.replicator.zab.membership.goal);
  const adminOfD = await story.client(d, { isSuper: true });
  await story.finish(adminOfD.create("/committed"));
  await story.finish(
    adminOfD.reconfig({ members: [a, b, c, d, v].map(({ id }) => formatServerLine(memberOf(id, "voter"))) }),
  );

  story.heal();
  story.separate([a, b, u]);
  await story.world.run(10_000);
  story.heal();

  await story.until(() => story.machines.every((machine) => story.read(machine, "/committed") !== undefined));
  assert.deepEqual(
    a.logic.replicator.zab.membership.seats.map(({ id }) => id).sort(),
    [a, b, c, d, v].map(({ id }) => id).sort(),
  );
});

test("a newcomer finds a leader that it was never told of", async () => {
  const story = await Story.begin({ voters: 1, spares: 2 });
  const [founder, successor, newcomer] = story.machines;
  newcomer.wipe();
  const members = [memberOf(founder.id, "observer"), memberOf(successor.id, "voter")].map(formatServerLine);
  await story.finish((await story.client(successor, { isSuper: true })).reconfig({ members }));

  newcomer.start();

  await story.until(() => newcomer.logic.replicator.state.leader === successor.id);
});

test("no election after a crash waits for a timeout", async () => {
  for (let seed = 1; seed <= 15; seed++) {
    const story = await Story.begin({ voters: 3 + (seed % 3), settings: limits({ failureTicks: 10_000 }) }, seed);
    const { random } = story.world;
    for (let crashes = 0; crashes < 20; crashes++) {
      const victim = story.leader ?? random.pick(story.machines);
      victim.stop("kill");
      await story.world.run(random.scale(0.1, 100));
      victim.start();
      await story.world.run(random.scale(0.1, 100));
      if (random.chance(0.3)) await story.until(() => story.followers.length === story.machines.length - 1);
    }
  }
});

test("a write resubmitted to the leader that already has it applies once", async () => {
  const story = await Story.begin({ voters: 5 });
  const [follower, ...others] = story.followers;
  const client = await story.client(follower);
  for (const machine of others) machine.stalledUntilMs = story.world.nowMs + 1000;
  const write = client.set("/", "once");
  story.world.watch(write);
  await story.world.run(200);

  story.network
    .wiresOf(follower.process)
    .find(({ remoteHost }) => remoteHost === story.leader.host)
    .reset();

  await story.finish(write);
  await story.finish(client.sync());
  assert.equal(follower.logic.replicator.counters.resubmissions, 1);
  assert.equal(follower.logic.tree.stat("/").version, 1);
});

test("an old ensemble neither overwrites restored data nor takes its epoch", async () => {
  const story = await Story.begin({ voters: 3 });
  const [restored] = story.followers;
  const {
    tree,
    replicator: { zab },
  } = restored.logic;
  const { epoch } = story.leader.logic.replicator.state;
  const source = new TreeMachine(tree).snapshot();
  const chunks = Array.from({ length: 10 }, () => source.next()).filter(Boolean);
  restored.wipe();
  seed(restored.disk, { newDiskId: "seed", zxid: zab.delivered.zxid, acceptedEpoch: epoch + 1000, chunks });

  restored.start();
  await story.world.run(3000);

  assert.equal(story.leader.logic.replicator.state.epoch, epoch);
  assert.match(restored.logic.replicator.status().problem, /holds restored data/);
});

test("writes go on within milliseconds, whichever follower freezes", async () => {
  for (const index of [0, 1]) {
    const story = await Story.begin({ voters: 3, delayMsMax: 0.1 });
    const client = await story.client(story.leader);
    await story.world.run(500);
    await story.finish(client.set("/", "x"));

    story.followers[index].process.freeze();
    const frozenAtMs = story.world.nowMs;
    for (let write = 0; write < 20; write++) await story.finish(client.set("/", "x"));

    assert.ok(story.world.nowMs - frozenAtMs < 40, `${story.world.nowMs - frozenAtMs} simulated ms`);
  }
});

test("the followers commit an entry without waiting for the leader's own disk", async () => {
  for (let seed = 1; seed <= 10; seed++) {
    const story = await Story.begin({ voters: 3 }, seed);
    const { leader, followers } = story;
    const client = await story.client(followers[0]);
    await story.world.run(500);
    leader.stalledUntilMs = Infinity;

    await story.finish(client.set("/", "x"));

    assert.equal(story.leader, leader);
    assert.equal(story.read(leader, "/"), "");
  }
});
