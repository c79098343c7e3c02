import assert from "node:assert/strict";
import { test } from "node:test";
import { CommandMachine } from "../src/logic/commands/command-machine.ts";
import { VersionGate } from "../src/logic/version-gate.ts";

const OLD = { from: 2, incarnation: 7, versions: { oldest: 1, newest: 2 } };
const UPGRADED = { from: 2, incarnation: 8, versions: { oldest: 2, newest: 3 } };

function gateOf(values) {
  const state = { values, hello: OLD, snapshotCount: 0, dropped: [] };
  const snapshot = () => {
    state.snapshotCount++;
    return state.values;
  };
  const machine = new CommandMachine({ apply() {}, snapshot, restore() {} });
  state.snapshotCount = 0;
  const zab = { delivered: { zxid: 1 }, establishedEpoch: 1 };
  const links = { hellos: () => [state.hello], drop: (id) => state.dropped.push(id) };
  return { state, zab, gate: new VersionGate(machine, links, zab) };
}

test("a withheld snapshot keeps only that peer out, and only for a while", () => {
  const { state, gate } = gateOf([-0]);
  assert.equal(gate.snapshotFor(2), undefined);

  gate.tick(9999);
  assert.deepEqual(state.dropped, [2]);
  assert.match(gate.refusal(OLD), /would change/);
  assert.deepEqual([gate.refusal(UPGRADED), gate.refusal({ ...OLD, from: 3 })], [undefined, undefined]);

  gate.tick(1);
  assert.equal(gate.refusal(OLD), undefined);
});

test("a leader that serves takes a withheld snapshot again only for another process", () => {
  const { state, zab, gate } = gateOf([-0]);
  for (let round = 0; round < 3; round++) {
    zab.delivered.zxid++;
    assert.equal(gate.snapshotFor(2), undefined);
    assert.match(gate.refusal(OLD), /would change/);
    gate.tick(10_000);
  }
  assert.equal(state.snapshotCount, 1);

  Object.assign(state, { values: [0], hello: { ...OLD, incarnation: 9 } });
  assert.ok(gate.snapshotFor(2));
});

test("a leader that is not yet established takes a withheld snapshot again, once for each state", () => {
  const { state, zab, gate } = gateOf([-0]);
  zab.establishedEpoch = undefined;
  for (const zxid of [1, 1, 2, 2]) {
    zab.delivered.zxid = zxid;
    assert.equal(gate.snapshotFor(2), undefined);
    gate.tick(10_000);
  }
  assert.equal(state.snapshotCount, 2);

  state.values = [0];
  zab.delivered.zxid = 3;
  assert.ok(gate.snapshotFor(2));

  zab.establishedEpoch = 2;
  assert.ok(gate.snapshotFor(2));
});

test("a state with an object without a prototype is withheld", () => {
  assert.equal(gateOf([{ names: Object.create(null) }]).gate.snapshotFor(2), undefined);
  assert.ok(gateOf([{ names: {} }, "\uffff"]).gate.snapshotFor(2));
});
