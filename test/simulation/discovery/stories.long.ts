import assert from "node:assert/strict";
import type { Machine } from "../machine.ts";
import { testSeeds } from "../test-seeds.ts";
import { Fleet } from "./fleet.ts";
import { Story } from "./story.ts";

testSeeds("blank replicas that cannot reach the listed ensemble never found, and join once they can", async (seed) => {
  const story = await Story.begin(3, {}, seed);
  const blank = story.start(3);
  story.separate(blank);
  await story.never(() => blank.some(({ logic }) => logic.replicator.zab.record.ensemble));
  assert.match(blank[0].logic.replicator.status().problem, /every listed address has answered.*does not answer/);
  story.separate(blank, "heal");
  await story.until(() => story.isRepaired());
});

testSeeds("blank replicas never found on a listing that is known to be partial", async (seed) => {
  const story = await Story.begin(3, {}, seed);
  const blank = Array.from({ length: 3 }, () => story.add());
  const hosts = blank.map(({ host }) => host);
  const partial = { addresses: hosts.map((host) => `${host}:2888`), hosts, problem: "one name does not resolve" };
  story.discover = (from, done) => story.world.after(1, () => from.run(() => done(partial)));
  for (const machine of blank) machine.start();
  await story.never(() => blank.some(({ logic }) => logic.replicator.zab.record.ensemble));
  assert.match(blank[0].logic.replicator.status().problem, /one name does not resolve/);
});

testSeeds(
  "a founder whose fellows are replaced before they join withdraws, and founds with the new ones",
  async (seed) => {
    const story = new Story(seed, { delayMsMax: 2 });
    const isBound = ({ logic }: Machine) => logic.replicator.zab.record.ensemble;
    story.start(3);
    await story.until(() => story.machines.some(isBound));
    for (const machine of story.machines.filter((each) => !isBound(each))) story.remove(machine);
    story.start(2);
    await story.until(() => story.isRepaired());
  },
);

testSeeds("discovery that takes 4 s to answer still founds an ensemble", async (seed) => {
  const story = new Story(seed, { foundingHoldMs: 3000, delayMsMax: 2 });
  story.discover = (from, done) => story.world.after(4000, () => Fleet.prototype.discover.call(story, from, done));
  story.start(3);
  await story.until(() => story.isRepaired());
});

testSeeds("voters are spread over zones", async (seed) => {
  const story = await Story.begin(3, { zones: 1 }, seed);
  for (const zone of ["b", "c"]) {
    const machine = story.add();
    machine.settings = { ...machine.settings, discovery: { ...machine.settings.discovery, zone } };
    machine.start();
  }
  const zones = () =>
    story.leader?.logic.replicator.zab.membership.members.flatMap(({ role, zone }) => (role === "voter" ? [zone] : []));
  await story.until(() => story.isRepaired() && `${zones().sort()}` === "b,c,zone1");
});

testSeeds("a replica past the 255th member is told why it waits", async (seed) => {
  const story = await Story.begin(3, {}, seed);
  const { logic, process } = story.leader;
  const { membership } = logic.replicator.zab;
  const absent = Array.from({ length: 252 }, (_, index) => ({
    id: 4 + index,
    role: "observer",
    address: "nowhere:1",
    clientAddress: null,
    diskId: `absent${index}`,
  }));
  process.run(() =>
    logic.replicator.zab.proposeMembership({ ...membership, members: [...membership.members, ...absent] }),
  );
  const [late] = story.start(1);
  await story.until(() => /has 255 members/.test(late.logic.replicator.status().problem));
  await story.write(story.leader, 1);
  await story.until(() => late.logic.replicator.state.isReady);
});

testSeeds("two voters that leave during an election hand over their seats", async (seed) => {
  const story = await Story.begin(3, {}, seed);
  const { leader, others } = story;
  leader.stop("kill");
  leader.start();
  await story.world.run(3);
  for (const machine of others) story.leave(machine);
  await story.until(() => story.machines.length === 1 && story.isRepaired());
});

testSeeds("a leader that leaves in its first moment waits until it is no member", async (seed) => {
  const story = new Story(seed, { replaceAfterMs: 10_000, delayMsMax: 2 });
  story.start(3);
  await story.until(() => story.machines.every(({ logic }) => logic.replicator.state.isReady));
  story.leave(story.leader);
  await story.until(() => story.machines.length === 2 && story.isRepaired());
});

for (const [how, end] of Object.entries({ killed: "kill", "cut off": "power" } as const)) {
  const tell = async (seed: number) => {
    const story = await Story.begin(3, {}, seed);
    const [dead, leaving] = story.world.random.shuffled(story.machines);
    dead.stop(end);
    story.remove(dead);
    await story.world.run(story.world.random.scale(1, 1500));
    story.leave(leaving);
    await story.until(() => story.machines.length === 1);
    await story.write(story.machines[0], 1);
  };
  testSeeds(`a voter that leaves just after another was ${how} leaves the third a quorum`, tell, 40);
}

testSeeds("a sole voter that is killed with its own removal uncommitted can still commit it", async (seed) => {
  const story = await Story.begin(2, { voters: 1 }, seed);
  const [leaver, heir] = [story.leader, ...story.others];
  const { zab } = leaver.logic.replicator;
  const takeWork = zab.takeWork.bind(zab);
  zab.takeWork = () => {
    const work = takeWork();
    if (!zab.membership.members.some(({ id }) => id === zab.id)) heir.stop("kill");
    return work;
  };
  leaver.process.run(() => void leaver.logic.replicator.handOver("leave"));
  await story.until(() => !heir.logic);
  await story.world.run(50);
  leaver.stop("kill");
  for (const machine of [leaver, heir]) machine.start();
  await story.write(heir, 1);
});

testSeeds("a voter that leaves while there is no leader stays until it can give up its seat", async (seed) => {
  const story = await Story.begin(3, {}, seed);
  const [leaving, returning, lost] = story.world.random.shuffled(story.machines);
  for (const machine of [returning, lost]) machine.stop("kill");
  story.remove(lost);
  story.leave(leaving);
  await story.never(() => !story.machines.includes(leaving), 4000);
  returning.start();
  await story.until(() => story.machines.length === 1);
  await story.write(returning, 1);
});

testSeeds("two voters that leave wait for a third that is restarting", async (seed) => {
  const story = await Story.begin(3, {}, seed);
  const [restarting, other] = story.others;
  restarting.stop("kill");
  await story.world.run(50);
  for (const machine of [story.leader, other]) story.leave(machine);
  await story.world.run(4000);
  restarting.start();
  await story.until(() => story.machines.length === 1 && story.isRepaired());
});

for (const isCopied of [false, true]) {
  testSeeds(
    `a forgotten observer${isCopied ? "'s copy" : ""} does not stand in for the voter that has its id now`,
    async (seed) => {
      const story = await Story.begin(3, { replaceAfterMs: 1000 }, seed);
      const [forgotten] = story.start(1);
      await story.until(() => story.isRepaired());
      const { id } = forgotten.logic.replicator.zab;
      forgotten.stop("kill");
      await story.until(() => story.leader.logic.replicator.zab.membership.members.length === 3);
      const [heir] = story.start(1);
      await story.until(() => heir.logic.replicator.state.isReady);
      assert.equal(heir.logic.replicator.zab.id, id);
      story.leave(story.others.find((machine) => machine !== heir));
      await story.until(() => story.running.length === 3 && heir.logic.replicator.state.role !== "observing");
      await story.world.run(1000);

      const [behind, rolled] = story.running.filter((machine) => machine !== heir);
      behind.stop("kill");
      const older = rolled.disk.copy();
      await story.write(heir, 1);
      heir.stop("kill");
      story.vacate(heir.host);
      rolled.rollBack(older);
      if (isCopied) forgotten.copyDisk();
      for (const machine of [behind, rolled, forgotten]) machine.start();
      await story.never(() => story.leader);
      story.place(heir, "elsewhere");
      heir.start();
      await story.until(() => story.isRepaired());
      assert.deepEqual(behind.logic.additions(), [1]);
    },
  );
}

testSeeds("one replica's number of voters is not adopted when it comes to lead", async (seed) => {
  const story = await Story.begin(3, { voters: 3 }, seed);
  const ask = (machine: Machine) => {
    machine.stop("kill");
    machine.settings = { ...machine.settings, discovery: { ...machine.settings.discovery, voters: 1 } };
    machine.start();
  };
  const odd = story.others.sort((a, b) => b.logic.replicator.zab.id - a.logic.replicator.zab.id)[0];
  ask(odd);
  await story.until(() => story.isRepaired());
  const { leader } = story;
  leader.stop("kill");
  leader.start();
  await story.never(() => odd.logic.replicator.zab.membership.voters !== 3, 4000);
  assert.equal(story.leader, odd);
  for (const machine of story.others) ask(machine);
  await story.until(() => story.isRepaired(1));
});

/** The leader shrinks to be the sole voter, grows again, takes a write, and is rolled back. It is left stopped. */
async function rollBackToSoleVoter(seed) {
  const story = await Story.begin(3, {}, seed);
  const { leader: sole, others } = story;
  story.checker.stop();
  for (const machine of others) story.leave(machine);
  await story.until(() => story.machines.length === 1);
  await story.world.run(1000);
  const older = sole.disk.durableCopy();
  const young = story.start(2);
  await story.until(() => young.every(({ logic }) => logic.replicator.state.role === "following"));
  await story.write(sole, 1);
  sole.rollBack(older);
  return { story, sole, young };
}

const SOLE_RETURNS = {
  async "does not lead"({ story, sole }) {
    await story.until(() => story.leader);
    sole.start();
  },
  async "does not lead while its first lookups fail"({ story, sole }) {
    await story.until(() => story.leader);
    story.vacate(sole.host);
    story.place(sole, "elsewhere");
    story.troubles.set(sole.host, "fails");
    story.world.after(2000, () => story.troubles.clear());
    sole.start();
  },
  async "resigns once it reaches the others"({ story, sole }) {
    await story.until(() => story.leader);
    story.separate([sole]);
    sole.start();
    await story.until(() => story.leaders.length === 2);
    story.separate([sole], "heal");
    await story.until(() => story.leaders.length === 1);
  },
  async "resigns even if the others started after it"({ story, sole, young }) {
    for (const machine of young) machine.stop("kill");
    story.separate([sole]);
    sole.start();
    await story.until(() => story.leader);
    await story.world.run(1000);
    for (const machine of young) machine.start();
    await story.until(() => story.leaders.length === 2);
    story.separate([sole], "heal");
    await story.until(() => story.leaders.length === 1);
  },
};
for (const [outcome, bringBack] of Object.entries(SOLE_RETURNS)) {
  testSeeds(`a disk rolled back to when it was the sole voter ${outcome}`, async (seed) => {
    const { story, sole, young } = await rollBackToSoleVoter(seed);
    await bringBack({ story, sole, young });
    await story.never(() => sole.logic.replicator.state.role === "leading" && story.leaders.length === 2);
    await story.write(young[0], 2);
    assert.deepEqual(young[0].logic.additions(), [1, 2]);
  });
}

testSeeds("a clone of the sole voter's disk that reaches only an observer does not lead", async (seed) => {
  const story = await Story.begin(2, { voters: 1 }, seed);
  const { leader } = story;
  const clone = story.add();
  clone.disk = leader.disk.copy();
  story.separate([clone], "cut", [leader]);
  clone.start();
  await story.never(() => story.leaders.length > 1, 5000);
  story.separate([clone], "heal");
  await story.until(() => story.isRepaired());
});

testSeeds("old replicas that are killed one after another hand their votes to the new ones", async (seed) => {
  const story = await Story.begin(3, { replaceAfterMs: 2000 }, seed);
  const old = [...story.machines];
  story.start(3);
  await story.until(() => story.isRepaired());
  for (const machine of old) {
    await story.world.run(4000);
    story.remove(machine);
  }
  await story.write(story.machines[0], 1);
});

testSeeds("a sole voter outlives a newcomer that crashes", async (seed) => {
  const story = await Story.begin(3, {}, seed);
  for (const machine of story.others) story.leave(machine);
  await story.until(() => story.machines.length === 1);
  const [newcomer] = story.start(1);
  await story.world.run(4000);
  story.remove(newcomer);
  await story.write(story.machines[0], 1);
});

testSeeds("a silent observer is forgotten in its time, however often the leader changes", async (seed) => {
  const story = await Story.begin(4, { replaceAfterMs: 1500 }, seed);
  story.remove(story.machines.find(({ logic }) => logic.replicator.state.role === "observing"));
  const isForgotten = () => story.leader?.logic.replicator.zab.membership.members.length === 3;
  for (let term = 0; term < 7; term++) {
    assert.ok(term > 4 || !isForgotten());
    const { leader } = story;
    leader.stop("kill");
    leader.start();
    await story.world.run(2000);
  }
  assert.ok(isForgotten());
});

testSeeds("a replica that discovery does not list is not admitted", async (seed) => {
  const story = await Story.begin(3, {}, seed);
  const hosts = story.machines.map(({ host }) => host);
  story.listFor = () => hosts;
  const [unlisted] = story.start(1);
  await story.never(() => unlisted.logic.replicator.state.isReady, 4000);
});
