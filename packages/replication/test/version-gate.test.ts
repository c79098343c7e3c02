import assert from "node:assert/strict";
import { test } from "node:test";
import { CommandMachine } from "../src/logic/commands/command-machine.ts";
import { VersionGate } from "../src/logic/version-gate.ts";

const OLD = { from: 2, incarnation: 7, versions: { oldest: 1, newest: 2 } };
const UPGRADED = { from: 2, incarnation: 8, versions: { oldest: 2, newest: 3 } };

test("a withheld snapshot keeps only that peer out, and is taken again only once it has restarted", () => {
  const state = { values: [-0], snapshotCount: 0 };
  const snapshot = () => {
    state.snapshotCount++;
    return state.values;
  };
  const machine = new CommandMachine({ apply() {}, snapshot, restore() {} });
  const dropped = [];
  let hello = OLD;
  const gate = new VersionGate(machine, { hellos: () => [hello], drop: (id) => dropped.push(id) });
  state.snapshotCount = 0;

  assert.deepEqual([gate.snapshotFor(2), gate.snapshotFor(2), state.snapshotCount], [undefined, undefined, 1]);
  state.values = [0];
  gate.tick();
  assert.deepEqual(dropped, [2]);
  assert.match(gate.refusal(OLD), /would change/);
  assert.deepEqual([gate.refusal(UPGRADED), gate.refusal({ ...OLD, from: 3 })], [undefined, undefined]);

  hello = { ...OLD, incarnation: 9 };
  assert.equal(gate.refusal(hello), undefined);
  assert.ok(gate.snapshotFor(2));
});
