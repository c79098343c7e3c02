import assert from "node:assert/strict";
import { test } from "node:test";
import { CommandMachine } from "../src/logic/commands/command-machine.ts";
import { VersionGate } from "../src/logic/version-gate.ts";

const OLD = { from: 2, versions: { oldest: 1, newest: 2 } };
const UPGRADED = { from: 2, versions: { oldest: 2, newest: 3 } };

test("a withheld snapshot keeps only that peer out, and is taken again only after a wait", () => {
  const state = { values: [-0], snapshotCount: 0 };
  const snapshot = () => {
    state.snapshotCount++;
    return state.values;
  };
  const machine = new CommandMachine({ apply() {}, snapshot, restore() {} });
  const dropped = [];
  const gate = new VersionGate(machine, { versionOf: () => 2, hellos: () => [OLD], drop: (id) => dropped.push(id) });
  state.snapshotCount = 0;

  assert.deepEqual([gate.snapshotFor(2), gate.snapshotFor(2), state.snapshotCount], [undefined, undefined, 1]);
  state.values = [0];
  gate.tick(9999);
  assert.deepEqual(dropped, [2]);
  assert.match(gate.refusal(OLD), /would change/);
  assert.deepEqual([gate.refusal(UPGRADED), gate.refusal({ ...OLD, from: 3 })], [undefined, undefined]);

  gate.tick(1);
  assert.equal(gate.refusal(OLD), undefined);
  assert.ok(gate.snapshotFor(2));
});
