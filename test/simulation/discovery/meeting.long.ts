import assert from "node:assert/strict";
import { testSeeds } from "../test-seeds.ts";
import { Story } from "./story.ts";

const leaderOf = (side) => side.find(({ logic }) => logic?.replicator.zab.role === "leading");
const serves = (side) => side.some(({ logic }) => logic?.replicator.state.isReady);

/** The older has served for `leadMs` when the younger is founded. */
async function twoEnsembles(seed: number, leadMs = 5000) {
  const story = await Story.begin(3, {}, seed);
  await story.write(story.leader, 1);
  await story.world.run(leadMs);
  const [older, younger] = await story.foundAnother();
  await story.write(younger[0], 2);
  return { story, older, younger };
}

async function assertSurvives(story: Story, survivor, loser) {
  const { epoch } = leaderOf(loser).logic.replicator.state;
  await story.until(() => story.givenWay.length >= 2);
  assert.ok(story.givenWay.every((machine) => loser.includes(machine)));
  await story.write(survivor[0], 3);
  assert.ok(survivor[0].logic.replicator.state.epoch > epoch);
  for (const side of [survivor, loser]) assert.ok(side.some(({ alarms }) => /second ensemble/.test(`${alarms}`)));
}

testSeeds("of two ensembles that meet, the one that has served longer goes on, with the higher epoch", async (seed) => {
  const { story, older, younger } = await twoEnsembles(seed);
  story.listFor = undefined;
  await assertSurvives(story, older, younger);
  assert.deepEqual(older[0].logic.additions(), [1, 3]);
});

testSeeds("its time of service outlasts its leaders and all its first replicas", async (seed) => {
  const { story, older, younger } = await twoEnsembles(seed);
  for (const machine of older) {
    machine.stop("kill");
    machine.start();
    await story.until(() => older.every(({ logic }) => logic.replicator.state.isReady));
  }
  story.listFor = undefined;
  await assertSurvives(story, older, younger);
});

testSeeds("an ensemble that was frozen for long gives way to the one that served meanwhile", async (seed) => {
  const { story, older, younger } = await twoEnsembles(seed, 20_000);
  for (const { process } of older) process.freeze();
  await story.world.run(10_500);
  for (const { process } of older) process.thaw();
  await story.world.run(1000);
  story.listFor = undefined;
  await assertSurvives(story, younger, older);
});

for (const lister of ["older", "younger"]) {
  testSeeds(`two ensembles of which only the ${lister} lists the other both go on`, async (seed) => {
    const sides = await twoEnsembles(seed);
    const { story, older, younger } = sides;
    story.listApart([older, younger], (side) => (side === sides[lister] ? story.machines : []));
    await story.never(() => !story.machines.every(({ logic }) => logic?.replicator.state.isReady), 6000);
    assert.match(story.world.trace.join(), /Neither acts unless each lists the other/);
  });
}

testSeeds("an ensemble that starts beside one that serves waits, and says why", async (seed) => {
  const { story, older, younger } = await twoEnsembles(seed);
  for (const machine of older) machine.stop("kill");
  story.listFor = undefined;
  for (const machine of older) machine.start();
  await story.never(() => serves(older) || !serves(younger), 6000);
  assert.match(older[0].logic.replicator.status().problem, /belongs to another ensemble/);
});

testSeeds("a leader that cannot commit stops nobody", async (seed) => {
  const { story, older, younger } = await twoEnsembles(seed);
  for (const machine of older) machine.stalledUntilMs = story.world.nowMs + 8000;
  story.listFor = undefined;
  await story.never(() => !younger.every(({ logic }) => logic?.replicator.state.isReady), 6000);
});

testSeeds(
  "an ensemble that is giving way serves nothing, and serves again if the other vanishes first",
  async (seed) => {
    const { story, older, younger } = await twoEnsembles(seed);
    story.listFor = undefined;
    await story.until(() => leaderOf(younger)?.logic.replicator.zab.membership.isYielding);
    for (const machine of older) machine.stop("kill");
    await story.world.run(200);
    const written = story.call(younger[0], (logic) => logic.submit(4));
    await story.never(() => written.isDone || serves(younger), 8000);
    assert.match(younger[0].logic.replicator.status().problem, /giving way/);
    await story.until(() => written.isDone);
    assert.deepEqual(story.givenWay, []);
  },
);
