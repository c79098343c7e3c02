import assert from "node:assert/strict";
import { test } from "node:test";
import { CONFIG_PATH } from "@pocketzoo/protocol";
import { PocketzooError } from "@pocketzoo/utilities";
import { InconsistentTreeError, importTree, NodeKind } from "../src/index.ts";
import { container, contents, create, expiring, load, multi, remove, seeded, set, slicesOf, Zoo } from "./harness.ts";
import { workload } from "./workload.ts";

test("snapshots read during writes equal the tree at their zxids", () => {
  for (let seed = 1; seed <= 8; seed++) {
    const random = seeded(seed);
    const zoo = new Zoo();
    const client = zoo.connect();
    const step = workload(random);
    const open = new Set();
    let checkedCount = 0;
    for (let round = 0; round < 500 || open.size > 0; round++) {
      zoo.timeMs++;
      zoo.commit(step, undefined, 0, Number);
      // Large values spread a snapshot over several slices, and put the small nodes between them.
      const path = `/large${random.below(12)}`;
      const data = Buffer.alloc(100_000, round);
      if (round % 4 === 0) client.send(random.pick([create(path, { data }), set(path, data), remove(path)]));
      if (round < 500 && random.below(40) === 0)
        open.add({ snapshot: zoo.tree.snapshot(), expected: contents(zoo.tree), slices: [] });
      for (const reading of open) {
        if (random.below(10) > 0) continue;
        const slice = reading.snapshot.next();
        if (slice) {
          reading.slices.push(slice);
          continue;
        }
        assert.deepEqual(contents(load(reading.slices)), reading.expected, `seed ${seed}`);
        open.delete(reading);
        checkedCount++;
      }
    }
    assert.ok(checkedCount > 0);
    assert.equal(zoo.tree.state.store.observers.length, 0);
  }
});

test("a tree loaded from a snapshot applies later outcomes as the original does", () => {
  for (let seed = 1; seed <= 10; seed++) {
    const { tree, planner } = new Zoo();
    const step = workload(seeded(seed));
    let copy = load(slicesOf(tree.snapshot()));
    for (let round = 1; round <= 500; round++) {
      const first = tree.counter + 1;
      planner.begin(1, first, round);
      const count = step(planner);
      const outcomes = planner.finish();
      for (const replica of [tree, copy]) {
        replica.beginBatch(outcomes, 1, first);
        for (let left = count; left > 0; left--) replica.applyNext();
      }
      if (round % 20 === 0) copy = load(slicesOf(copy.snapshot()));
    }
    assert.deepEqual(contents(copy), contents(tree), `seed ${seed}`);
  }
});

test("a snapshot survives the end of a session with many ephemerals", () => {
  const zoo = new Zoo();
  const client = zoo.connect();
  client.must(multi(Array(5000).fill(create("/e", { flags: 3 }))));
  const [snapshot, expected] = [zoo.tree.snapshot(), contents(zoo.tree)];
  zoo.commit((planner) => planner.expireSession(client.sessionId));
  assert.equal(zoo.tree.nodeCount, 4);
  assert.deepEqual(contents(load(slicesOf(snapshot))), expected);
});

test("a cancelled snapshot yields nothing more", () => {
  const { tree } = new Zoo();
  const snapshot = tree.snapshot();
  snapshot.cancel();
  assert.deepEqual([snapshot.next(), tree.state.store.observers], [undefined, []]);
});

test("a snapshot with a missing, repeated or damaged slice is refused", () => {
  const zoo = new Zoo();
  zoo.connect().must(create("/a"), create("/a/e", { flags: 1, data: "value" }));
  const [header, sessions, nodes] = slicesOf(zoo.tree.snapshot());
  for (const slices of [
    [],
    [header, sessions],
    [header, nodes],
    [sessions, nodes],
    [header, header, sessions, nodes],
    [header, sessions, nodes, nodes],
    [header.with(1, 2), sessions, nodes],
    [header.with(5, 0), sessions, nodes],
    [header, sessions.slice(0, -1), nodes],
    [header, sessions, nodes.slice(0, -1)],
    [header, sessions, nodes.with(1, nodes[1].subarray(0, -1))],
    [header, sessions, nodes, [9]],
  ]) {
    assert.throws(() => load(slices), PocketzooError);
  }
  for (let at = 0; at < nodes[1].length; at++) {
    const damaged = new Uint8Array(nodes[1]).with(at, nodes[1][at] ^ 0x81);
    try {
      assert.equal([...load([header, sessions, nodes.with(1, damaged)]).nodes()].length, 6);
    } catch (error) {
      assert.ok(error instanceof PocketzooError, `byte ${at}: ${error}`);
    }
  }
});

test("an import keeps Stats, ACLs, kinds and counters, and drops what belongs to the old ensemble", () => {
  const zoo = new Zoo();
  const acl = [{ permissions: 5, scheme: "ip", id: "10.0.0.0/8" }];
  const client = zoo.connect();
  client.must(container("/c"), create("/c/x"), remove("/c/x"), expiring("/t", 77), create("/n", { data: null, acl }));
  const records = [...zoo.tree.nodes()];
  const ephemeral = { ...records.at(-1), path: "/e", kind: NodeKind.ephemeral };
  const tree = importTree([ephemeral, ...records.toReversed()], 0x5_ffff_fff0n);
  assert.deepEqual([tree.epoch, tree.counter], [5, 0xfffffff0]);
  assert.deepEqual(contents(tree).nodes, contents(zoo.tree).nodes);
  assert.equal(new Zoo({}, tree).sweep(), 1);

  zoo.tree.applyConfig(2, 1, "server.1=old");
  assert.equal(importTree(zoo.tree.nodes(), 1n).data(CONFIG_PATH).length, 0);
  for (const path of ["/no/parent", "/bad/"]) {
    assert.throws(() => importTree([{ ...records[0], path }], 1n), InconsistentTreeError);
  }
});
