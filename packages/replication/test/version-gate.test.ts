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
  return {
    state,
    gate: new VersionGate(machine, { hellos: () => [state.hello], drop: (id) => state.dropped.push(id) }),
  };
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

test("a withheld snapshot is taken again only for another process", () => {
  const { state, gate } = gateOf([-0]);
  for (let round = 0; round < 3; round++) {
    assert.equal(gate.snapshotFor(2), undefined);
    assert.match(gate.refusal(OLD), /would change/);
    gate.tick(10_000);
  }
  assert.equal(state.snapshotCount, 1);

  Object.assign(state, { values: [0], hello: { ...OLD, incarnation: 9 } });
  assert.ok(gate.snapshotFor(2));
});
