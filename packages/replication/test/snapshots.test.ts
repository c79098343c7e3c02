import assert from "node:assert/strict";
import { test } from "node:test";
import { closing, scratchDirectory } from "../../../test/support/peers.ts";
import { startReplica } from "../src/index.ts";
import { crashedCopyOf } from "./shops.ts";

const IDLE = { apply() {}, snapshot: () => [], restore() {} };

test("a snapshot is exact though it is the live state, which apply changes in place", async (t) => {
  async function start(dataDir) {
    const state = { counts: new Map(), restores: 0 };
    const machine = {
      apply([key]) {
        if (!state.counts.has(key)) state.counts.set(key, { count: 0, padding: "x".repeat(100_000) });
        state.counts.get(key).count++;
      },
      snapshot: () => state.counts,
      restore: (entries) => Object.assign(state, { counts: new Map(entries), restores: state.restores + 1 }),
    };
    return { state, replica: await closing(t, startReplica({ dataDir, machine })) };
  }
  const dataDir = scratchDirectory();
  const first = await start(dataDir);
  await Promise.all(Array.from({ length: 1000 }, (_, at) => first.replica.submit([at % 50, Buffer.alloc(100_000)])));
  for (let count = 0; count < 50; count++) await first.replica.sync();

  const { state, replica } = await start(await crashedCopyOf(dataDir));
  await replica.sync();

  assert.equal(state.restores, 1);
  assert.deepEqual(new Set([...state.counts.values()].map(({ count }) => count)), new Set([20]));
});

test("a machine that breaks its contract is refused at the first start", async () => {
  const start = (methods) => startReplica({ memory: true, machine: { ...IDLE, ...methods } });
  for (const name of ["apply", "snapshot", "restore"]) {
    await assert.rejects(start({ [name]: async () => [] }), {
      message: `machine.${name} is async, but must be synchronous.`,
    });
  }
  await assert.rejects(start({ snapshot: () => Promise.reject(new Error("late")) }), /snapshot.*returned a promise/);
  await assert.rejects(start({ snapshot: () => ({ a: 1 }) }), /snapshot.*must return an iterable/);
  await assert.rejects(start({ async *snapshot() {} }), /snapshot/);
  await assert.rejects(start({ snapshot: () => assert.fail("a bug") }), /snapshot threw \(a bug\)/);
  for (const version of [0, 1.5, "2"]) await assert.rejects(start({ version }), /machine\.version/);
});

test("a restore that returns a promise stops the start", async (t) => {
  const options = { dataDir: scratchDirectory(), machine: { ...IDLE, restore: () => Promise.resolve() } };
  const first = await closing(t, startReplica(options));
  await first.submit(1);
  await first.close();
  await assert.rejects(startReplica(options), /restore.*returned a promise/);
});

test("a snapshot that fails at close is logged, and the commands are replayed", async (t) => {
  const [applied, errors] = [[], []];
  const machine = { ...IDLE, apply: (each) => applied.push(each), snapshot: () => applied.map(() => new WeakMap()) };
  const logger = { debug() {}, info() {}, warn() {}, error: (...line) => errors.push(line.join()) };
  const options = { dataDir: scratchDirectory(), machine, logger };
  const first = await closing(t, startReplica(options));
  await first.submit("sale");
  await first.close();
  assert.match(errors.join(), /snapshot threw.*WeakMap/);

  applied.length = 0;
  await (await closing(t, startReplica(options))).sync();
  assert.deepEqual(applied, ["sale"]);
});

test("the deepest command that is accepted fits into a snapshot", async (t) => {
  const nested = (depth) => Array.from({ length: depth }).reduce((inner) => new Set([inner]), 1);
  const state = [];
  const machine = { ...IDLE, apply: (command) => state.push({ wrapped: [command] }), snapshot: () => state };
  const replica = await closing(t, startReplica({ memory: true, machine }));
  await assert.rejects(replica.submit(nested(201)), { code: "INVALID_COMMAND", message: /more than 200 deep/ });
  await replica.submit(nested(200));
  assert.ok((await replica.backup(`${scratchDirectory()}/backup`)).bytes > 200);
});
