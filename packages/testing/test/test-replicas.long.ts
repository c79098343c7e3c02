import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { closing, PATIENTLY, scratchDirectory } from "../../../test/support/peers.ts";
import { startTestReplicas } from "../src/index.ts";

/** Each replica keeps a list of the commands. `lists[id]` is that of its latest machine. */
async function startLists(t, options = {}) {
  const lists = {};
  const code = { check(_command) {} };
  const machine = (id) => {
    const { check } = code;
    const list = [];
    lists[id] = list;
    return {
      apply(command) {
        check(command);
        return list.push(command);
      },
      snapshot: () => [...list],
      restore: (values) => void list.splice(0, list.length, ...values),
    };
  };
  return { group: await closing(t, startTestReplicas({ machine, ...options })), lists, code };
}

test("a stopped leader is replaced, and comes back with a new machine that catches up", async (t) => {
  const { group, lists } = await startLists(t);
  assert.deepEqual(
    group.replicas.map(({ id }) => id),
    [1, 2, 3],
  );
  const old = await group.leader();
  await old.submit("a");
  const oldList = lists[old.id];

  await group.stop(old.id);
  await assert.rejects(old.submit("never"), { code: "PEER_CLOSED" });
  await (await group.leader(PATIENTLY)).submit("b");
  const back = await group.restart(old.id);
  await back.sync();

  assert.equal(group.replica(old.id), back);
  assert.deepEqual([oldList, lists[old.id]], [["a"], ["a", "b"]]);
});

test("a restart keeps the data, and a wipe does not", async (t) => {
  const { group } = await startLists(t, { size: 1 });
  await group.replica(1).submit("a");
  assert.equal(await (await group.restart(1)).submit("b"), 2);
  assert.equal(await (await group.restart(1, { wipe: true })).submit("c"), 1);
});

test("a partition cuts off the leader at once, outlasts its restart, and heals", async (t) => {
  const { group, lists } = await startLists(t);
  const { id } = await group.leader();

  await group.partition(id);
  const leader = await group.leader(PATIENTLY);
  assert.notEqual(leader.id, id);
  await leader.submit("majority");
  const alone = await group.restart(id);
  const waiting = alone.submit("minority");
  await assert.rejects(alone.ready({ timeoutMs: 1500 }), { code: "NO_QUORUM" });
  assert.deepEqual(lists[id], []);

  await group.heal();
  assert.equal(await waiting, 2);
  assert.deepEqual(lists[id], ["majority", "minority"]);
});

test("under traffic, a leader has stepped down by the time that its partition resolves", async (t) => {
  const { group } = await startLists(t);
  for (let round = 1; round <= 20; round++) {
    const leader = await group.leader(PATIENTLY);
    await Promise.all(group.replicas.map((replica) => replica.sync()));
    let isBusy = true;
    const traffic = group.replicas.map(async (replica) => {
      while (isBusy) await replica.submit(round);
    });
    await leader.sync();

    await group.partition(leader.id);

    const { role } = leader;
    isBusy = false;
    await group.heal();
    await Promise.all(traffic);
    assert.equal(role, "looking", `round ${round}`);
  }
});

test("with every replica apart, the wait for a leader says why there is none", async (t) => {
  const { group } = await startLists(t);
  await group.partition(1, 2, 3);
  await assert.rejects(group.leader({ timeoutMs: 100 }), { code: "NO_QUORUM", message: /unreachable/ });
});

test("a replica whose apply threw is restarted with fixed code", async (t) => {
  const { group, code } = await startLists(t, { size: 1 });
  code.check = (command) => assert.notEqual(command, "poison");
  await assert.rejects((await group.restart(1)).submit("poison"), { code: "PEER_FAILED" });
  await assert.rejects(group.leader(PATIENTLY), { code: "PEER_FAILED" });

  code.check = () => {};
  assert.equal(await (await group.restart(1)).submit("next"), 2);
});

test("bad options and ids are refused by name", async (t) => {
  const { group } = await startLists(t, { size: 1 });
  const machine = { apply() {}, snapshot: () => [], restore() {} };
  const refused = (promise, message) => assert.rejects(promise, { code: "INVALID_OPTION", message });
  await refused(startTestReplicas({}), /machine must be a function/);
  await refused(startTestReplicas({ machine }), /machine must be a function/);
  await refused(startTestReplicas({ machine: () => ({}) }), /apply, snapshot and restore/);
  await refused(startTestReplicas({ machine: () => machine, size: 0 }), /size/);
  await refused(startTestReplicas({ machine: () => machine, dataDir: "here" }), /dataDir/);
  await refused(startTestReplicas({ machine: () => machine, failureTimeoutMs: 1 }), /failureTimeoutMs/);
  await refused(group.stop(2), /no replica 2/);
  await refused(group.partition(1, 1), /replica 1 twice/);
  await group[Symbol.asyncDispose]();
  await assert.rejects(group.restart(1), { code: "PEER_CLOSED" });
});

test("no directory is left after a close, or after a start that fails midway", async (t) => {
  const [usual, directory] = [tmpdir(), scratchDirectory()];
  const useForTemporaryFiles = (path) => Object.assign(process.env, { TMPDIR: path, TEMP: path });
  useForTemporaryFiles(directory);
  t.after(() => useForTemporaryFiles(usual));
  const machine = (id) => (id < 3 ? { apply() {}, snapshot: () => [], restore() {} } : assert.fail("no third"));

  const group = await closing(t, startTestReplicas({ machine, size: 2 }));
  assert.equal(readdirSync(directory).length, 1);
  await group.close();
  await assert.rejects(startTestReplicas({ machine }), /no third/);

  assert.deepEqual(readdirSync(directory), []);
});
