import assert from "node:assert/strict";
import { testSeeds } from "../test-seeds.ts";
import type { FleetShape } from "./fleet.ts";
import { Story } from "./story.ts";

const LEASE_MS = 12_000;

/** Two of three are destroyed, and are still listed. */
async function lostQuorum(seed: number, shape: FleetShape = {}) {
  const story = await Story.begin(3, { settings: { leaseMsMax: LEASE_MS }, ...shape }, seed);
  const [survivor, ...lost] = story.world.random.shuffled(story.machines);
  await story.write(survivor, 1);
  story.checker.stop();
  for (const machine of lost) machine.wipe();
  const unlist = () => lost.map((machine) => story.remove(machine));
  return { story, survivor, unlist, id: story.ensembleIds[0] };
}

testSeeds("a recovery is refused while a listed replica serves or is silent, and changes nothing", async (seed) => {
  const healthy = await Story.begin(3, {}, seed);
  assert.match(await healthy.recover(healthy.others[0]), /serves, so there is nothing to recover/);
  const { story, survivor, unlist, id } = await lostQuorum(seed);
  await story.until(() => !survivor.logic.replicator.state.isReady);
  assert.match(await story.recover(survivor), /every listed address must answer.*does not answer/);
  unlist();
  await story.never(() => story.ensembleIds[0] !== id || survivor.logic.replicator.zab.record.doubt, 3000);
});

testSeeds(
  "a recovered ensemble takes no write until the lost voters' leases have run out, across a restart too",
  async (seed) => {
    const { story, survivor, unlist } = await lostQuorum(seed);
    await story.world.run(3000);
    unlist();
    const unlistedAtMs = story.world.nowMs;
    const [blank] = story.start(2);
    await story.world.run(1500);
    assert.equal(await story.recover(blank), undefined);
    await story.world.run(6500);
    assert.match(survivor.logic.replicator.status().problem, /has recovered. It serves within/);
    for (const machine of story.machines) machine.stop("power");
    for (const machine of story.machines) machine.start();
    await story.write(survivor, 2);
    const waitedMs = story.world.nowMs - unlistedAtMs;
    assert.ok(waitedMs > 0.98 * LEASE_MS && waitedMs < 1.5 * LEASE_MS, `${waitedMs}`);
    assert.deepEqual(survivor.logic.additions(), [1, 2]);
  },
);

testSeeds("recoverAfterMs counts only while the lost voters are absent from whole listings", async (seed) => {
  const { story, survivor, unlist, id } = await lostQuorum(seed, { recoverAfterMs: 3000 });
  const isRecovered = () => story.ensembleIds[0] !== id;
  await story.never(isRecovered, 5000);
  story.troubles.set(survivor.host, "fails");
  unlist();
  await story.never(isRecovered, 5000);
  story.troubles.clear();
  await story.never(isRecovered, 2900);
  await story.write(survivor, 2);
  assert.deepEqual(survivor.logic.additions(), [1, 2]);
});

testSeeds("without recoverAfterMs, survivors wait for ever and name the way out", async (seed) => {
  const { story, survivor, unlist, id } = await lostQuorum(seed);
  unlist();
  story.start(2);
  await story.never(() => `${story.ensembleIds}` !== id);
  assert.match(survivor.logic.replicator.status().problem, /No quorum.*recover\(\)/);
});

testSeeds("an unrelated ensemble at a lost voter's address holds up no recovery", async (seed) => {
  const { story, survivor, unlist } = await lostQuorum(seed);
  const { host } = story.machines.find((machine) => machine !== survivor);
  unlist();
  const stranger = story.add();
  stranger.settings = { ...stranger.settings, discovery: { ...stranger.settings.discovery, voters: 1 } };
  story.place(stranger, host);
  story.listApart([[survivor], [stranger]]);
  stranger.start();
  await story.until(() => stranger.logic.replicator.state.isReady && !survivor.logic.replicator.state.isReady);
  await story.world.run(1000);
  assert.equal(await story.recover(survivor), undefined);
});
