/** A sync is a quorum round that writes nothing. */
import assert from "node:assert/strict";
import { testSeeds } from "../test-seeds.ts";
import { Story } from "./story.ts";

const replicatorOf = ({ logic }) => logic.replicator;

for (const voters of [1, 3, 5]) {
  testSeeds(
    `with ${voters} voters, a sync anywhere shows a write that was just acknowledged anywhere`,
    async (seed) => {
      const story = await Story.begin({ voters, observers: 1 }, seed);
      const clients = [];
      for (const machine of story.machines) clients.push(await story.client(machine));
      for (const machine of story.machines) machine.slownessMs = story.world.random.int(0, 30);
      let count = 0;
      for (const writer of clients) {
        for (const reader of clients) {
          const value = `${++count}`;
          const read = async () => {
            await writer.set("/", value);
            return (await Promise.all([reader.sync("/"), reader.get("/")]))[1].data.toString();
          };
          assert.equal(await story.finish(read()), value);
        }
      }
    },
  );
}

testSeeds("syncs write nothing, and keep their place among reads and writes", async (seed) => {
  const story = await Story.begin({ voters: 3 }, seed);
  const zk = await story.client(story.followers[0]);
  const before = replicatorOf(story.leader).applied.zxid;
  await story.finish(Promise.all(Array.from({ length: 50 }, () => zk.sync("/"))));
  assert.ok(replicatorOf(story.leader).applied.zxid - before < 5n);

  const answered = [];
  const kinds = [() => zk.sync("/"), () => zk.get("/"), () => zk.set("/", "a")];
  const calls = Array.from({ length: 200 }, (_, at) =>
    story.world.random
      .pick(kinds)()
      .then(() => answered.push(at)),
  );
  await story.finish(Promise.all(calls));
  assert.deepEqual(
    answered,
    answered.toSorted((a, b) => a - b),
  );
});

for (const [voters, followerCount] of [
  [3, 0],
  [5, 1],
]) {
  testSeeds(`a leader that is cut off with ${followerCount} of ${voters} voters answers no sync`, async (seed) => {
    const story = await Story.begin({ voters, observers: 1 }, seed);
    const observer = story.machines.at(-1);
    const minority = [
      story.leader,
      observer,
      ...story.followers.filter((each) => each !== observer).slice(0, followerCount),
    ];
    const clients = [];
    for (const machine of minority) clients.push(await story.client(machine));
    await story.finish(Promise.all(clients.map((zk) => zk.sync("/"))));
    story.separate(minority);

    let answeredCount = 0;
    for (const zk of clients)
      zk.sync("/").then(
        () => answeredCount++,
        () => {},
      );
    await story.world.run(3000);

    assert.equal(answeredCount, 0);
  });
}

testSeeds("a sync that waits when its leader dies is answered under the next", async (seed) => {
  const story = await Story.begin({ voters: 3 }, seed);
  const zk = await story.client(story.followers[0]);
  const { leader } = story;
  leader.process.freeze();
  const sync = zk.sync("/");
  await story.world.run(50);

  leader.stop("kill");

  assert.equal(await story.finish(sync.then(() => "synced")), "synced");
});

testSeeds("beside a voter of the last release, a sync that needs a round gets an entry", async (seed) => {
  const story = await Story.begin({ voters: 3, observers: 1 }, seed);
  const [leader, observer] = [replicatorOf(story.leader), story.machines.at(-1)];
  const zk = await story.client(observer);
  // The observer has no link to that voter, and so does not know. The voter cannot confirm a round.
  Object.defineProperty(leader, "hasPeerOfVersion2", { value: true });
  leader.zab.hasQuorumWith = () => false;
  const [before, startedAtMs] = [leader.applied.zxid, story.world.nowMs];

  const syncs = [];
  for (; syncs.length < 200; await story.world.run(1)) syncs.push(zk.sync("/"));
  await story.finish(Promise.all(syncs));

  const entries = Number(leader.zab.position.lastZxid - before);
  const ticks = Math.ceil((story.world.nowMs - startedAtMs) / leader.settings.tickMs);
  assert.ok(entries > 0 && entries <= ticks + 1, `${entries} entries in ${ticks} ticks`);
});
