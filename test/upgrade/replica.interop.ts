import assert from "node:assert/strict";
import { test } from "node:test";
import { closing, PATIENTLY, scratchDirectory } from "../support/peers.ts";
import { reserveAddresses } from "../support/ports.ts";
import { until } from "../support/until.ts";
import { present, previous, type Release } from "./release.ts";

async function startList(t, { entry }: Release, options, version?: number) {
  const { startReplica } = await import(new URL("replication.js", entry).href);
  const state = { list: [], restores: 0 };
  const machine = {
    ...(version && { version }),
    apply(command) {
      if (command === "negate the first") state.list[0] *= -1;
      else return state.list.push(command.padding ? "padding" : command);
    },
    snapshot: () => [...state.list],
    restore: (values) => Object.assign(state, { list: [...values], restores: state.restores + 1 }),
  };
  return Object.assign(await closing(t, startReplica({ ...options, machine })), { state });
}

/** Enough log for a snapshot, and for a replica that is away to need one. */
async function pad(replica) {
  for (let count = 0; count < 80; count++) await replica.submit({ padding: Buffer.alloc(1_000_000) });
}

test("a replica's directory of the last release opens whole, at version 1", async (t) => {
  const options = { dataDir: scratchDirectory() };
  const old = await startList(t, previous, options);
  await old.submit({ at: new Date(5), owners: new Map([["a", 1n]]) });
  await pad(old);
  await old.submit({ text: "\uffff" });
  await old.close();

  const replica = await startList(t, present, options, 2);
  await replica.sync();

  assert.deepEqual([replica.state, replica.version], [{ list: old.state.list, restores: 1 }, 1]);
  await replica.raiseVersion();
  assert.equal(replica.version, 2);
});

test("a replica of the last release is turned away once the version is raised", async (t) => {
  const peers = await reserveAddresses(3);
  const start = (release, id) => startList(t, release, { id, peers, memory: true }, 2);
  const [first, , third] = await Promise.all([1, 2, 3].map((id) => start(present, id)));
  await first.submit("sale");
  await third.close();

  const old = await start(previous, 3);

  await until("it is turned away", async () =>
    /knows no machine versions/.test((await first.status()).members[2].problem),
  );
  assert.equal(await first.submit("another"), 2);
  assert.deepEqual(old.state.list, []);
});

for (const order of ["first", "last"]) {
  test(`replicas are upgraded one at a time, their leader ${order}, and snapshots pass both ways`, async (t) => {
    const peers = await reserveAddresses(3);
    const dataDirs = [1, 2, 3].map(scratchDirectory);
    const start = (release, id) => startList(t, release, { id, peers, dataDir: dataDirs[id - 1] }, 2);
    const replicas = await Promise.all([1, 2, 3].map((id) => start(previous, id)));
    await Promise.all(replicas.map((replica) => replica.ready(PATIENTLY)));
    const rank = ({ role }) => Number((role === "leading") === (order === "last"));
    const ids = replicas.toSorted((a, b) => rank(a) - rank(b)).map(({ id }) => id);
    async function restart(id, release) {
      await replicas[id - 1].close();
      await pad(replicas[id % 3]);
      replicas[id - 1] = await start(release, id);
      await Promise.all(replicas.map((replica) => replica.submit({ from: replica.id, title: "😀" })));
      for (const replica of replicas) await replica.sync();
      for (const { state } of replicas) assert.deepEqual(state.list, replicas[0].state.list);
    }

    for (const id of ids.slice(0, 2)) {
      await restart(id, present);
      await assert.rejects(replicas[id - 1].raiseVersion(), { code: "MACHINE_VERSION" });
      const [half, sync] = [replicas[id - 1].submit("😀".slice(0, 1)), replicas[id - 1].sync()];
      await Promise.all([assert.rejects(half, { code: "INVALID_COMMAND", message: /earlier release/ }), sync]);
    }
    await restart(ids[2], previous);
    await restart(ids[2], present);

    assert.equal(replicas[0].state.list.length, 4 * 83);
    await replicas[0].submit("😀".slice(0, 1));
    assert.equal(replicas[0].state.list.at(-1), "\ud83d");
    await replicas[0].raiseVersion();
  });
}

test("a replica of the last release gets no snapshot that it would read differently", async (t) => {
  const peers = await reserveAddresses(3);
  const dataDirs = [1, 2, 3].map(scratchDirectory);
  const start = (release, id) => startList(t, release, { id, peers, dataDir: dataDirs[id - 1] });
  const [first, second, away] = await Promise.all([start(present, 1), start(present, 2), start(present, 3)]);
  await first.submit("\ud83d");
  await away.close();
  await pad(first);
  dataDirs[2] = scratchDirectory();

  const old = await start(previous, 3);

  await until("the leader has turned it away", async () => {
    const statuses = await Promise.all([first.status(), second.status()]);
    return statuses.some(({ members }) => /would change.*Upgrade it/.test(members[2].problem));
  });
  assert.equal(await first.submit("another"), 82);
  assert.deepEqual(old.state, { list: [], restores: 0 });

  await old.close();
  const upgraded = await start(present, 3);
  await upgraded.sync();
  assert.deepEqual(upgraded.state.list, first.state.list);
});

test("a replica that was turned away makes the quorum once the value has gone", async (t) => {
  const peers = await reserveAddresses(3);
  const dataDirs = [1, 2, 3].map(scratchDirectory);
  const start = (release, id) => startList(t, release, { id, peers, dataDir: dataDirs[id - 1] });
  const replicas = await Promise.all([1, 2, 3].map((id) => start(previous, id)));
  for (const replica of replicas) await replica.sync();
  for (const at of [0, 1]) {
    await replicas[at].close();
    replicas[at] = await start(present, at + 1);
    await replicas[at].sync();
  }
  await replicas.pop().close();
  await replicas[0].submit(0);
  await replicas[0].submit("negate the first");
  await pad(replicas[0]);
  const old = await start(previous, 3);
  const hasRefused = async (replica) => /would change/.test((await replica.status()).members[2].problem);
  await until("it is turned away", async () => (await Promise.all(replicas.map(hasRefused))).includes(true));
  const [leader, follower] = replicas[0].role === "leading" ? replicas : replicas.toReversed();
  await leader.submit("negate the first");

  await follower.close();

  await old.ready(PATIENTLY);
  assert.equal(await old.submit("another"), 82);
  assert.equal(old.state.list[0], 0);
});

test("a replica that is rolled back during a snapshot gets another, in its own format", async (t) => {
  const peers = await reserveAddresses(3);
  const start = (release, id) => startList(t, release, { id, peers, dataDir: scratchDirectory() });
  const [first, , away] = await Promise.all([1, 2, 3].map((id) => start(present, id)));
  await away.sync();
  await away.close();
  await pad(first);
  const { startReplica } = await import(new URL("replication.js", present.entry).href);
  const machine = { apply() {}, snapshot: () => [], restore: () => assert.fail("It cannot restore.") };
  const faulty = await closing(t, startReplica({ id: 3, peers, dataDir: scratchDirectory(), machine }));
  await assert.rejects(faulty.sync(), /restore threw/);
  await faulty.close();

  const old = await start(previous, 3);

  await old.sync();
  assert.deepEqual(old.state, { list: first.state.list, restores: 1 });
});

test("an observer of the last release reads the commands of another observer, which has no link to it", async (t) => {
  const addresses = Object.values(await reserveAddresses(3));
  const replicas = [];
  const listed = [];
  for (const [at, release] of [present, previous, present].entries()) {
    listed.push(addresses[at]);
    replicas[at] = await startList(t, release, {
      discover: () => listed,
      address: addresses[at],
      voters: 1,
      memory: true,
    });
    await replicas[at].ready(PATIENTLY);
  }

  const commands = [Object.create(null), "\ud83d", "kept", { amount: -0 }];
  const answers = await Promise.allSettled([...commands.map((each) => replicas[2].submit(each)), replicas[2].sync()]);

  assert.deepEqual(
    answers.map(({ value, reason }) => reason?.code ?? value),
    [1, "INVALID_COMMAND", 2, "INVALID_COMMAND", undefined],
  );
  for (const replica of replicas) {
    await replica.sync();
    assert.deepEqual(replica.state.list, [{}, "kept"]);
  }
});
