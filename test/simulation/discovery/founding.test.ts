import assert from "node:assert/strict";
import { seed as seedDisk } from "@pocketzoo/storage";
import { BLANK, encodeSnapshot, seriesOf } from "../../../packages/replication/src/logic/commands/encoding/formats.ts";
import { SimulatedDisk } from "../disk.ts";
import type { Machine } from "../machine.ts";
import { testSeeds } from "../test-seeds.ts";
import { Fleet } from "./fleet.ts";
import { Story } from "./story.ts";

const QUICK = { delayMsMax: 2 };
const isPlanned = ({ logic }: Machine) => /being founded/.test(logic.replicator.status().problem);
const allReady = (story) => story.until(() => story.running.every(({ logic }) => logic.replicator.state.isReady));

/** Three replicas with one write, all stopped. */
async function stopped(seed: number) {
  const story = await Story.begin(3, {}, seed);
  await story.write(story.leader, 1);
  await story.world.run(500);
  story.checker.stop();
  const [id] = story.ensembleIds;
  for (const machine of story.machines) machine.stop("kill");
  return { story, id };
}

function restore(story: Story, machine: Machine) {
  machine.disk = new SimulatedDisk(story.world.random);
  const chunks = encodeSnapshot({ ...BLANK, version: 1, series: seriesOf([1]) });
  seedDisk(machine.disk, { newDiskId: `seed${story.world.eventCount}`, zxid: 7n << 32n, chunks });
}

testSeeds("nothing is founded until the same replicas have agreed for the hold time", async (seed) => {
  const story = new Story(seed, { ...QUICK, foundingHoldMs: 3000 });
  story.start(3);
  await story.never(() => story.ensembleIds.length > 0, 2000);
  story.start(1);
  await story.never(() => story.ensembleIds.length > 0, 2800);
  await story.until(() => story.isRepaired());
});

testSeeds("nothing is founded on what a replica said before the round", async (seed) => {
  const story = new Story(seed, { ...QUICK, foundingHoldMs: 1000 });
  const [frozen] = story.start(3);
  await story.until(() => story.machines.every(isPlanned));
  frozen.process.freeze();
  await story.never(() => story.ensembleIds.length > 0, 5000);
  frozen.process.thaw();
  await story.until(() => story.isRepaired());
});

testSeeds("replicas that each get a part of the list found nothing, and say that their lists differ", async (seed) => {
  const story = new Story(seed, QUICK);
  const machines = story.start(4);
  const hosts = machines.map(({ host }) => host);
  story.listFor = (host) => hosts.filter((each) => each !== hosts[(hosts.indexOf(host) + 1) % 4]);
  await story.never(() => story.ensembleIds.length > 0, 4000);
  for (const { logic } of machines) assert.match(logic.replicator.status().problem, /does not report the same list/);
});

testSeeds("a founding gets over lookups that fail now and then", async (seed) => {
  const story = new Story(seed, { ...QUICK, foundingHoldMs: 3000 });
  story.discover = (from, done) => {
    story.troubles.set(from.host, story.world.random.pick(["fails", "partial", undefined, undefined]));
    Fleet.prototype.discover.call(story, from, done);
  };
  story.start(3);
  await story.until(() => story.isRepaired());
});

testSeeds("after every disk is lost, the new ensemble's epoch is above the old one's", async (seed) => {
  const story = await Story.begin(3, {}, seed);
  const { epoch } = story.leader.logic.replicator.state;
  story.checker.stop();
  for (const machine of [...story.machines]) story.remove(machine);
  await story.world.run(3000);
  story.start(3);
  await allReady(story);
  assert.ok(story.leader.logic.replicator.state.epoch > epoch);
});

testSeeds(
  "replicas that have met an ensemble found no other while it answers, although it is unlisted",
  async (seed) => {
    const story = await Story.begin(3, {}, seed);
    const [blue, green] = [[...story.machines], Array.from({ length: 3 }, () => story.add())];
    story.listFor = () => blue.map(({ host }) => host);
    for (const machine of green) machine.start();
    await story.world.run(1000);
    story.listApart([blue, green]);
    await story.never(() => story.ensembleIds.length > 1, 5000);
    story.listFor = () => green.map(({ host }) => host);
    await allReady(story);
    assert.equal(story.ensembleIds.length, 1);
  },
);

testSeeds("nor does a replica that starts beside them, although it has met none itself", async (seed) => {
  const story = await Story.begin(3, {}, seed);
  const [blue, green] = [[...story.machines], Array.from({ length: 3 }, () => story.add())];
  story.listFor = () => blue.map(({ host }) => host);
  green[0].start();
  await story.world.run(1000);
  story.listApart([blue, green]);
  for (const machine of green) machine.start();
  await story.never(() => story.ensembleIds.length > 1, 3000);
});

testSeeds("a replica whose own name is a loopback address gives the address at which it is reached", async (seed) => {
  const story = new Story(seed, { ...QUICK, unaddressedShare: 1 });
  story.listFor = (own) => story.machines.map(({ host }) => (host === own ? "127.0.1.1" : host));
  story.dialPeer = (from, id, address) =>
    Fleet.prototype.dialPeer.call(story, from, id, address.replace("127.0.1.1", from.host));
  story.start(3);
  await story.until(() => story.isRepaired());
});

testSeeds("a listed address that a replica knows as its own is not waited for", async (seed) => {
  const story = new Story(seed, QUICK);
  story.listFor = () => story.machines.flatMap(({ host }) => [host, `${host}-v6`]);
  story.discover = (from, done) =>
    Fleet.prototype.discover.call(story, from, (listing) => done({ ...listing, aliases: [`${from.host}-v6:2888`] }));
  story.start(3);
  await story.until(() => story.isRepaired());
});

for (const keepsIdentity of [false, true]) {
  const kind = keepsIdentity ? "block" : "file";
  testSeeds(`${kind} copies of a sole voter found one new ensemble, which a later copy joins`, async (seed) => {
    const story = await Story.begin(1, { voters: 1 }, seed);
    const { leader } = story;
    await story.write(leader, 1);
    const [[id], image] = [story.ensembleIds, leader.disk];
    story.checker.stop();
    story.remove(leader);
    const fromImage = () => Object.assign(story.add(), { disk: image.copy({ keepsIdentity }) });
    for (const machine of [fromImage(), fromImage(), fromImage()]) machine.start();
    await story.never(() => story.leaders.length > 1, 3000);
    await story.write(story.machines[0], 2);
    fromImage().start();
    await allReady(story);
    await story.write(story.machines[3], 3);
    assert.deepEqual(story.machines[3].logic.additions(), [1, 2, 3]);
    assert.ok(story.ensembleIds.length === 1 && story.ensembleIds[0] !== id);
  });
}

testSeeds("a disk with writes that the copies lacked keeps them, and stays out", async (seed) => {
  const { story } = await stopped(seed);
  const copies = story.machines.map(({ disk }) => disk.copy());
  for (const machine of story.machines) machine.start();
  await story.write(story.machines[0], 2);
  const { disk } = story.machines[0];
  for (const [at, machine] of story.machines.entries()) machine.rollBack(copies[at]);
  for (const machine of story.machines) machine.start();
  await allReady(story);
  const late = Object.assign(story.add(), { disk });
  late.start();
  await story.never(() => late.logic.replicator.state.isReady, 4000);
  assert.match(late.logic.replicator.status().problem, /belongs to another ensemble/);
  assert.equal(story.ensembleIds.length, 2);
});

testSeeds("copies found nothing while an original answers at its stored address", async (seed) => {
  const { story, id } = await stopped(seed);
  const originals = [...story.machines];
  const copies = originals.map(({ disk }) => Object.assign(story.add(), { disk: disk.copy() }));
  story.listApart([originals, copies]);
  for (const machine of [originals[0], ...copies]) machine.start();
  await story.never(() => story.ensembleIds.length > 1, 4000);
  assert.match(copies[0].logic.replicator.status().problem, /is not listed, but still answers/);
  originals[0].stop("kill");
  await allReady(story);
  assert.notEqual(story.ensembleIds[0], id);
});

testSeeds("nothing is founded until an intact founder has durably left its old ensemble", async (seed) => {
  const { story, id } = await stopped(seed);
  const [intact, ...others] = story.machines;
  for (const machine of others) machine.copyDisk();
  for (const machine of story.machines) machine.start();
  await story.until(() => isPlanned(intact));
  intact.stalledUntilMs = story.world.nowMs + 5000;
  await story.never(() => `${story.ensembleIds}` !== id, 4500);
  assert.equal(intact.logic.replicator.zab.record.doubt, "copy");
  await story.write(intact, 2);
  assert.deepEqual(intact.logic.additions(), [1, 2]);
});

testSeeds("directories that move in two steps go on, though the first still stands for its old seat", async (seed) => {
  const story = await Story.begin(3, {}, seed);
  await story.write(story.leader, 1);
  for (const step of [story.machines.slice(0, 1), story.machines.slice(1)]) {
    for (const machine of step) machine.copyDisk();
    for (const machine of step) machine.start();
    await allReady(story);
  }
  await story.write(story.leader, 2);
  assert.deepEqual(story.leader.logic.additions(), [1, 2]);
});

testSeeds("a copy that has run beside its original no longer stands for it", async (seed) => {
  const story = await Story.begin(3, {}, seed);
  await story.write(story.leader, 1);
  const [original, ...others] = story.machines;
  Object.assign(story.add(), { disk: original.disk.copy() }).start();
  await story.until(() => story.isRepaired());
  await story.world.run(500);
  const [id] = story.ensembleIds;
  story.remove(original);
  for (const machine of others) machine.copyDisk();
  for (const machine of others) machine.start();
  await story.never(() => `${story.ensembleIds}` !== id, 5000);
});

testSeeds("a founding from copies whose founder is lost costs the others nothing", async (seed) => {
  const { story, id } = await stopped(seed);
  for (const machine of story.machines) machine.copyDisk();
  for (const machine of story.machines) machine.start();
  await story.until(() => story.ensembleIds.length > 1);
  const founder = story.running.find(({ logic }) => logic.replicator.zab.record.ensemble.id !== id);
  await story.until(() => founder.logic.replicator.zab.isRecordDurable);
  for (const machine of story.machines) if (machine !== founder) machine.copyDisk();
  for (const machine of story.machines) machine.start();
  await allReady(story);
  assert.deepEqual(founder.logic.additions(), [1]);
});

testSeeds("restored data whose founder is lost while it syncs founds when it is restored again", async (seed) => {
  const story = new Story(seed, QUICK);
  story.checker.stop();
  const [seeded, ...blank] = Array.from({ length: 3 }, () => story.add());
  restore(story, seeded);
  for (const machine of story.machines) machine.start();
  await story.until(() => blank.every(({ logic }) => logic.replicator.zab.record.ensemble));
  seeded.stop("kill");
  restore(story, seeded);
  await story.world.run(500);
  seeded.start();
  await allReady(story);
  assert.deepEqual(blank[0].logic.additions(), [1]);
});
