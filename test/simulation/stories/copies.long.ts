/** Directories that were rolled back, copied or wiped. */
import assert from "node:assert/strict";
import { DEFAULT_SETTINGS, formatServerLine } from "@pocketzoo/peer/logic";
import { epochAt } from "@pocketzoo/zab";
import { memberOf } from "../cluster.ts";
import { testSeeds } from "../test-seeds.ts";
import { WALL_ORIGIN_MS } from "../world.ts";
import { Story } from "./story.ts";

const allReady = (story) => story.until(() => story.machines.every(({ logic }) => logic.replicator.state.isReady));
const write = async (story, machine, path) => story.finish((await story.client(machine)).create(path, "yes"));

/** The leader goes back to `older`, after a write that only it and `good` hold. All three are stopped. */
async function loseWrite(story, takeOlder) {
  const [rolled, [good, behind]] = [story.leader, story.followers];
  const older = await takeOlder(rolled, behind);
  await write(story, good, "/acknowledged");
  await story.world.run(500);
  good.stop("kill");
  rolled.rollBack(older);
  return { rolled, good, behind };
}

async function assertNoVoteUntilReseated(story, { rolled, good, behind }) {
  rolled.start();
  behind.start();
  await story.world.run(10_000);
  assert.equal(story.leader, undefined);
  assert.match(behind.logic.replicator.status().problem, /copied or rolled back/);

  good.start();
  await allReady(story);
  for (const machine of story.machines) assert.equal(story.read(machine, "/acknowledged"), "yes");
}

testSeeds("a directory that is put back from a copy cannot vote away a commit", async (seed) => {
  const story = await Story.begin({ voters: 3 }, seed);
  const peers = await loseWrite(story, (rolled, behind) => behind.stop("kill") ?? rolled.disk.copy());
  await assertNoVoteUntilReseated(story, peers);
});

testSeeds("nor can a machine's snapshot, if another peer has seen that disk further on", async (seed) => {
  const story = await Story.begin({ voters: 3 }, seed);
  const peers = await loseWrite(story, async (rolled, behind) => {
    const older = rolled.disk.copy({ keepsIdentity: true });
    await write(story, behind, "/witnessed");
    await story.world.run(500);
    behind.stop("power");
    return older;
  });
  story.checker.expectsRollback = true;
  await assertNoVoteUntilReseated(story, peers);
  assert.match(peers.rolled.alarms[0], /was rolled back/);
});

for (const [method, tailBytes] of Object.entries({ TRUNC: 2 ** 20, SNAP: 0 })) {
  testSeeds(
    `after a rollback that nobody can notice, a peer keeps its commits rather than sync by ${method}`,
    async (seed) => {
      const story = await Story.begin({ voters: 3, settings: { zab: { ...DEFAULT_SETTINGS.zab, tailBytes } } }, seed);
      const { rolled, good, behind } = await loseWrite(
        story,
        (rolled, behind) => behind.stop("kill") ?? rolled.disk.copy({ keepsIdentity: true }),
      );
      story.checker.stop();
      rolled.start();
      behind.start();
      await write(story, behind, "/meanwhile");

      good.start();
      await story.world.run(10_000);
      assert.equal(good.alarms.length, 1);
      assert.match(good.logic.replicator.status().problem, /leads without writes that this peer knows to be committed/);
      assert.equal(story.read(good, "/acknowledged"), "yes");
      await write(story, behind, "/later");
    },
  );
}

testSeeds(
  "copies of all directories wait for every voter, and then go on with the best data and higher zxids",
  async (seed) => {
    const story = await Story.begin({ voters: 3 }, seed);
    const [one, two, three] = story.machines;
    const older = two.disk.copy();
    three.stop("kill");
    await write(story, one, "/acknowledged");
    const { epoch, ensembleId } = story.leader.logic.replicator.status();
    for (const machine of [one, three]) machine.copyDisk();
    two.rollBack(older);
    // By the slowest clock that the simulator gives.
    const tenSecondsOnMs = WALL_ORIGIN_MS + 0.98 * (story.world.nowMs + 10_000);

    await assertNoVoteUntilReseated(story, { rolled: two, behind: three, good: one });
    const founded = story.leader.logic.replicator.state.epoch;
    assert.ok(founded > epoch && founded > epochAt(tenSecondsOnMs), "the epoch follows the clock");
    assert.notEqual(story.leader.logic.replicator.status().ensembleId, ensembleId);

    story.leader.stop("kill");
    await write(story, story.running[0], "/later");
  },
);

testSeeds("copies from before the others' disks took new ids count once every voter is present", async (seed) => {
  const story = await Story.begin({ voters: 3 }, seed);
  const [one, two, three] = story.machines;
  await write(story, one, "/early");
  await story.world.run(500);
  const older = [one, two].map(({ disk }) => disk.copy());
  for (const machine of story.machines) machine.copyDisk();
  for (const machine of story.machines) machine.start();
  await allReady(story);
  await write(story, three, "/acknowledged");
  three.stop("kill");
  for (const [at, machine] of [one, two].entries()) machine.rollBack(older[at]);
  await assertNoVoteUntilReseated(story, { rolled: one, behind: two, good: three });
});

testSeeds(
  "an original that founds with a copy and an empty disk can no longer vote in the old ensemble",
  async (seed) => {
    const story = await Story.begin({ voters: 3 }, seed);
    const [original, emptied, copied] = story.machines;
    await write(story, original, "/early");
    await story.world.run(500);
    const { diskId } = original.logic.replicator.zab.record;
    original.stop("kill");
    emptied.wipe();
    copied.copyDisk();
    for (const machine of story.machines) machine.start();
    const { id } = original.logic.replicator.zab.record.ensemble;
    await story.until(() => story.running.some(({ logic }) => (logic.replicator.zab.record.ensemble?.id ?? id) !== id));
    original.stop("power");
    original.start();
    assert.notEqual(original.logic.replicator.zab.record.diskId, diskId);

    await allReady(story);
    await write(story, emptied, "/acknowledged");
    original.stop("kill");
    await write(story, emptied, "/later");
    assert.equal(story.read(emptied, "/early"), "yes");
  },
);

testSeeds(
  "a founder that is wiped before any other voter has promised leaves no observer bound to its ensemble",
  async (seed) => {
    const story = new Story(seed, { voters: 3, observers: 1 });
    const voters = story.machines.slice(0, 3);
    for (const machine of story.machines) machine.start();
    await story.until(() => voters.some(({ logic }) => logic.replicator.zab.record.ensemble));
    const founder = voters.find(({ logic }) => logic.replicator.zab.record.ensemble);
    story.separate([founder], voters);
    await story.world.run(300);
    founder.wipe();
    await story.world.run(2000);
    story.heal();
    founder.start();
    await allReady(story);
  },
);

testSeeds(
  "a wiped voter whose list lacks the copied voters learns their addresses from a peer that it knows",
  async (seed) => {
    const story = await Story.begin({ voters: 2, spares: 2 }, seed);
    const [known, wiped, ...copied] = story.machines;
    const admin = await story.client(known, { isSuper: true });
    const members = [memberOf(1, "observer"), ...[2, 3, 4].map((id) => memberOf(id, "voter"))];
    await story.finish(admin.reconfig({ members: members.map(formatServerLine) }));
    await write(story, wiped, "/acknowledged");
    await story.world.run(500);
    for (const machine of copied) machine.copyDisk();
    wiped.wipe();
    await story.world.run(2000);
    for (const machine of story.machines) machine.start();
    await allReady(story);
    assert.equal(story.read(wiped, "/acknowledged"), "yes");
  },
);

testSeeds("a copy that alone knows of a new seat leads once every voter is present", async (seed) => {
  const story = await Story.begin({ voters: 3 }, seed);
  const { leader } = story;
  const [wiped] = story.followers;
  await write(story, wiped, "/acknowledged");
  wiped.wipe();
  wiped.start();
  await story.until(
    () =>
      wiped.logic &&
      leader.logic.replicator.zab.membership.seats.some(
        ({ diskId }) => diskId === wiped.logic.replicator.zab.record.diskId,
      ),
  );
  story.separate([leader]);
  await story.world.run(200);
  leader.copyDisk();
  await story.world.run(2000);
  story.heal();
  leader.start();
  await allReady(story);
  assert.equal(story.read(wiped, "/acknowledged"), "yes");
});

const STAGINGS = {
  "a copy": (story, original) => story.stage(original),
  "a damaged copy": (story, original) => {
    const staging = story.stage(original);
    staging.disk.flipBit("manifest", 40);
    return staging;
  },
  "a clone of the whole volume": (story, original) =>
    story.stage(original, { keepsIdentity: true, address: "staging:2888" }),
};
for (const [what, stage] of Object.entries(STAGINGS)) {
  testSeeds(`${what} at another address gets no link while its original restarts`, async (seed) => {
    const story = await Story.begin({ voters: 3 }, seed);
    const [original] = story.followers;
    await story.world.run(500);
    const staging = stage(story, original);
    original.stop("kill");
    staging.start();
    await story.world.run(10_000);
    assert.equal(staging.logic.replicator.state.role, "looking");
    assert.match(staging.logic.replicator.status().problem, /at the address that it knows/);

    original.start();
    await allReady(story);
    assert.equal(story.leader.logic.replicator.counters.reseatings, 0);
  });
}

testSeeds("a staging copy does not send a blank peer beside it to the original's peers", async (seed) => {
  const story = await Story.begin({ voters: 3, spares: 1 }, seed);
  const [original, , , blank] = story.machines;
  original.stop("kill");
  blank.wipe();
  blank.settings = { ...blank.settings, members: [1, 4].map((id) => memberOf(id, "voter")) };
  original.copyDisk();
  story.separate([original], story.machines.slice(1, 3));
  await story.world.run(2000);
  for (const machine of [original, blank]) machine.start();
  await story.world.run(10_000);
  assert.equal(blank.logic.replicator.state.role, "looking");
});

testSeeds("a copy that has waited beside one voter founds nothing when the other starts", async (seed) => {
  const story = await Story.begin({ voters: 3 }, seed);
  const [early, late, copied] = story.machines;
  const { ensembleId } = early.logic.replicator.status();
  await story.world.run(500);
  late.stop("kill");
  copied.copyDisk();
  copied.start();
  await story.world.run(5000);
  story.separate([early], [late]);
  late.start();
  await story.world.run(500);
  story.heal();
  await allReady(story);
  assert.equal(story.leader.logic.replicator.status().ensembleId, ensembleId);
});

testSeeds("a reconfiguration waits for the leader's own change of a seat, and is not refused", async (seed) => {
  const story = await Story.begin({ voters: 3, spares: 1 }, seed);
  const { leader } = story;
  const [wiped] = story.followers;
  const admin = await story.client(leader, { isSuper: true });
  wiped.wipe();
  wiped.start();
  await story.until(() => leader.logic.replicator.zab.membership.seats.some(({ diskId }) => diskId === null));
  for (const machine of story.machines) machine.stalledUntilMs = story.world.nowMs + 200;
  await story.finish(admin.reconfig({ joining: [formatServerLine(memberOf(4, "observer"))] }));
  assert.equal(leader.logic.replicator.zab.membership.members.length, 4);
});

testSeeds("a copy that is behind learns the address of a voter that it has never heard of", async (seed) => {
  const story = await Story.begin({ voters: 3, spares: 1 }, seed);
  const [one, two, behind, added] = story.machines;
  behind.stop("kill");
  const admin = await story.client(added, { isSuper: true });
  await story.finish(admin.reconfig({ joining: [formatServerLine(memberOf(4, "voter"))] }));
  await story.world.run(500);
  const older = [one, two].map(({ disk }) => disk.copy());
  await write(story, added, "/acknowledged");
  for (const machine of [behind, added]) machine.copyDisk();
  for (const [at, machine] of [one, two].entries()) machine.rollBack(older[at]);
  for (const machine of story.machines) machine.start();
  await allReady(story);
  assert.equal(story.read(behind, "/acknowledged"), "yes");
});

const RETURNS = { wiped: (founder) => founder.wipe(), "rolled back": (founder, older) => founder.rollBack(older) };
for (const [how, lose] of Object.entries(RETURNS)) {
  testSeeds(`a sole founder that is ${how} after its ensemble grew gives way to it, for good`, async (seed) => {
    const story = await Story.begin({ voters: 1, spares: 2 }, seed);
    const [founder, ...others] = story.machines;
    await write(story, founder, "/early");
    const older = founder.disk.copy();
    const admin = await story.client(founder, { isSuper: true });
    await story.finish(admin.reconfig({ members: [1, 2, 3].map((id) => formatServerLine(memberOf(id, "voter"))) }));
    await write(story, founder, "/acknowledged");
    story.separate([founder]);
    lose(founder, older);
    story.checker.stop();
    founder.start();
    await story.until(() => founder.logic.replicator.state.role === "leading");

    const { epoch } = founder.logic.replicator.state;

    story.heal();
    await assert.rejects(story.world.run(10_000), /has given way/);
    founder.stop("kill");
    assert.throws(() => founder.start(), /has given way/);
    founder.stop("kill");
    await write(story, others[0], "/later");
    assert.equal(story.read(others[0], "/acknowledged"), "yes");
    assert.ok(others[0].logic.replicator.state.epoch > epoch);
  });
}

testSeeds(
  "after a founding from copies, a session resumes only if it has seen nothing that they lack",
  async (seed) => {
    const story = await Story.begin({ voters: 3 }, seed);
    const open = () => story.client(story.leader, { sessionTimeoutMs: 20_000 });
    const [kept, ahead] = [await open(), await open()];
    await story.finish(ahead.create("/held", "yes", { ephemeral: true }));
    await story.world.run(500);
    const older = story.machines.map(({ disk }) => disk.copy());
    const ids = [kept, ahead].map(({ session }) => session.id);
    kept.runtime.freeze();
    await story.finish(ahead.create("/discarded"));
    story.checker.stop();
    for (const [at, machine] of story.machines.entries()) machine.rollBack(older[at]);
    for (const machine of story.machines) machine.start();
    kept.runtime.thaw();

    await story.until(() => kept.state === "connected" && ahead.state === "connected" && ahead.session.id !== ids[1]);
    assert.equal(kept.session.id, ids[0]);
    assert.equal(story.leader.logic.tree.sessions.get(Number(ids[1])).connectionId, 1, "it is revoked");
    assert.equal(story.read(story.leader, "/held"), "yes", "its nodes stay until its lease has run out");
  },
);

testSeeds(
  "a clone of a sole voter's volume, with the same options, finds its original and never leads",
  async (seed) => {
    const story = await Story.begin({ voters: 1 }, seed);
    const clone = story.stage(story.leader, { keepsIdentity: true });

    clone.start();
    await story.world.run(10_000);

    assert.equal(clone.logic.replicator.counters.elections, 0);
    assert.equal(clone.logic.replicator.zab.record.doubt, "copy");
    assert.equal(story.leader.logic.replicator.counters.elections, 1);
  },
);

testSeeds(
  "an ensemble that shrank to one, and was then founded from its copy, restarts with its old list",
  async (seed) => {
    const story = await Story.begin({ voters: 3 }, seed);
    const [sole, ...others] = story.machines;
    const admin = await story.client(sole, { isSuper: true });
    await story.finish(admin.reconfig({ members: [formatServerLine(memberOf(1, "voter"))] }));
    await write(story, sole, "/acknowledged");
    for (const machine of others) machine.stop("kill");
    sole.copyDisk();
    sole.start();
    await write(story, sole, "/founded");

    sole.stop("kill");
    sole.start();

    await write(story, sole, "/restarted");
    assert.equal(story.read(sole, "/acknowledged"), "yes");
  },
);

testSeeds("a sole voter that moves to a copy straight after its founding goes on, with its observer", async (seed) => {
  const story = await Story.begin({ voters: 1, observers: 1 }, seed);
  const [sole, observer] = story.machines;
  await story.until(() => !observer.logic.replicator.zab.isEmpty);
  story.separate([sole]);
  sole.copyDisk();
  sole.start();
  await story.world.run(5000);

  story.heal();

  await allReady(story);
  await write(story, observer, "/later");
});

testSeeds("a feed whose connection outlasts a founding starts again", async (seed) => {
  const story = await Story.begin({ voters: 2 }, seed);
  const [kept, moved] = story.machines;
  const zk = await story.client(kept, { isEmbedded: true, sessionTimeoutMs: 30_000 });
  const batches = [];
  story.world.watch(
    (async () => {
      for await (const batch of await zk.changes("/")) batches.push(batch);
    })(),
  );
  await story.until(() => batches.at(-1)?.cursor);
  await story.world.run(500);
  batches.length = 0;

  moved.copyDisk();
  moved.start();
  await allReady(story);
  await story.finish(zk.create("/later"));

  const showsIt = ({ changes }) => changes.some(({ path }) => path === "/later");
  await story.until(() => batches.some(showsIt));
  assert.ok(batches.some(({ reset }) => reset));
});

testSeeds("a blank founder that is copied before anyone follows it withdraws, and all found again", async (seed) => {
  const story = new Story(seed, { voters: 3 });
  const isBound = ({ logic }) => logic.replicator.zab.record.ensemble;
  for (const machine of story.machines) machine.start();
  await story.until(() => story.machines.some(isBound));
  const founder = story.machines.find(isBound);
  story.separate([founder]);
  await story.until(() => founder.logic.replicator.zab.isRecordDurable);

  founder.copyDisk();
  founder.start();
  story.heal();

  await write(story, founder, "/founded");
  assert.equal(story.read(founder, "/founded"), "yes");
});
