import assert from "node:assert/strict";
import { test } from "node:test";
import { OPEN_ACL, Opcode, parentPath } from "@pocketzoo/protocol";
import { importTree } from "../src/index.ts";
import { BlockPool } from "../src/store/block-pool.ts";
import { BYTE_STORE_INTS } from "../src/store/byte-store.ts";
import { DataStore } from "../src/store/data-store.ts";
import { RecordTable } from "../src/store/record-table.ts";
import { contents, create, load, multi, read, remove, request, seeded, set, slicesOf, Zoo } from "./harness.ts";

test("the data store agrees with an array of buffers while values are replaced, cleared and moved", () => {
  for (let seed = 1; seed <= 10; seed++) {
    const { below, pick } = seeded(seed);
    const noise = Buffer.from(Array.from({ length: 10_000 }, () => below(256)));
    const records = new RecordTable(BYTE_STORE_INTS);
    const store = new DataStore(records, 0, new BlockPool());
    const expected = Array(1500).fill(Buffer.alloc(0));
    records.resize(expected.length);
    for (let round = 1; round <= 20_000; round++) {
      const [slot, other, start] = [below(expected.length), below(expected.length), below(1000)];
      const isDraining = round % 10_000 > 5000;
      const length =
        isDraining && below(8) ? 0 : pick([below(20), below(300), pick([4090, 8186]) + below(12), below(9000)]);
      if (expected[other].length === 0 && slot !== other && below(3) === 0) {
        records.move(slot, other);
        store.moved(slot, other);
        [expected[slot], expected[other]] = [expected[other], expected[slot]];
      } else {
        store.set(slot, noise, start, length);
        expected[slot] = noise.subarray(start, start + length);
      }
      if (round % 1000 !== 0) continue;
      for (const [at, bytes] of expected.entries()) assert.ok(store.copy(at).equals(bytes), `seed ${seed}`);
      assert.equal(store.totalBytes, Buffer.concat(expected).length);
    }
  }
});

test("a pool gives up a region's memory without waiting for a collection, but not while a block of it is in use", () => {
  const pool = new BlockPool();
  const blocks = Array.from({ length: 2000 }, (_, index) => pool.take().fill(index, 0, 1));
  const regions = [...new Set(blocks.flatMap(({ buffer, length }) => (buffer.byteLength > length ? buffer : [])))];
  const isMapped = () => regions.map(({ byteLength }) => byteLength > 0);
  const [survivor] = blocks.splice(1500, 1);

  for (const block of blocks.reverse()) pool.free(block);
  assert.deepEqual(isMapped(), [false, true, false]);
  assert.equal(survivor[0], 1500 % 256);

  pool.free(survivor);
  assert.deepEqual(isMapped(), [false, false, false]);
});

test("a tree that grows and shrinks by thousands of nodes agrees with a Map, and so do its open snapshots", () => {
  for (let seed = 1; seed <= 4; seed++) {
    const { below, pick } = seeded(seed);
    const zoo = new Zoo();
    const client = zoo.connect();
    /** By path, in the order of creation. */
    const model = new Map();
    const snapshots = [];
    let serial = 0;
    const randomData = () => pick([null, `${serial++},`.repeat(below(pick([3, 3, 100, 1500])))]);

    function grow(parents) {
      const parent = pick([pick(parents), parents[0]]);
      const path = `${parent}/${"é".repeat(below(pick([2, 2, 2, 2, 2, 2, 50, 2200])))}${serial++}`;
      const acl = pick([OPEN_ACL, [...OPEN_ACL, { permissions: 1, scheme: "digest", id: `u:${below(500)}` }]]);
      const node = { data: randomData(), acl, isEphemeral: below(3) === 0, children: new Set() };
      client.must(create(path, { ...node, flags: Number(node.isEphemeral) }));
      model.set(path, node);
      model.get(parent)?.children.add(path);
      if (!node.isEphemeral && path.length < 100 && below(10) === 0) parents.push(path);
    }

    function shrink(path) {
      const node = model.get(path);
      if (node.children.size > 0 || below(12) === 0) {
        node.data = randomData();
        return client.must(set(path, node.data));
      }
      client.must(remove(path));
      model.delete(path);
      model.get(parentPath(path))?.children.delete(path);
    }

    function compare() {
      assert.equal(zoo.tree.nodeCount, model.size + 4);
      for (const [path, { data, acl, children }] of model) {
        const names = [...children].map((child) => child.slice(path.length + 1));
        assert.deepEqual(
          [zoo.tree.data(path)?.toString() ?? null, zoo.tree.acl(path), zoo.tree.children(path)],
          [data, acl, names],
        );
        assert.deepEqual(client.send(read(Opcode.getChildren, path)).names, names.sort());
      }
      const ephemerals = [...model.keys()].filter((path) => model.get(path).isEphemeral);
      assert.deepEqual(zoo.tree.ephemerals(client.sessionId).sort(), ephemerals.sort());
    }

    for (let cycle = 0; cycle < 2; cycle++) {
      const parents = [""];
      while (model.size < 3500) grow(parents);
      compare();
      const paths = [...model.keys()].map((path) => [below(1e6), path]).sort(([a], [b]) => a - b);
      for (const [index, [, path]] of paths.entries()) {
        shrink(path);
        if (index % 1100 === 0) {
          snapshots.push({ writer: zoo.tree.snapshot(), expected: contents(zoo.tree), slices: [] });
          compare();
        }
        if (below(150) === 0) for (const { writer, slices } of snapshots) slices.push(writer.next());
      }
      assert.ok(zoo.tree.state.store.slotLimit < 3500, "nodes have moved");
      compare();
    }
    for (const { writer, expected, slices } of snapshots) {
      assert.deepEqual(contents(load([...slices.filter(Boolean), ...slicesOf(writer)])), expected, `seed ${seed}`);
    }
  }
});

test("a snapshot finds nodes that move behind its scan", () => {
  const zoo = new Zoo();
  const [leaver, stayer] = [zoo.connect(), zoo.connect()];
  leaver.must(multi(Array(5000).fill(create("/e", { flags: 3, data: "x".repeat(100) }))));
  stayer.must(multi(Array(100).fill(create("/p", { flags: 2 }))));
  const [writer, expected] = [zoo.tree.snapshot(), contents(zoo.tree)];
  const early = Array.from({ length: 5 }, () => writer.next());
  leaver.must(request(Opcode.closeSession));
  assert.deepEqual(contents(load([...early, ...slicesOf(writer)])), expected);
});

test("the root, an only child and a cached child list survive a move", () => {
  const source = new Zoo();
  const writer = source.connect();
  writer.must(create("/list"), create("/one"), create("/one/only"), create("/many"));
  writer.must(multi(Array(50).fill(create("/list/n", { flags: 2 }))));
  const kept = contents(source.tree).nodes.map(({ path }) => path);
  writer.must(multi(Array(5000).fill(create("/many/n", { flags: 2 }))));
  // The nodes that stay come last, so they have the highest slots. One has slot 0, which unset links point to.
  const records = [...source.tree.nodes()].sort((a, b) => kept.indexOf(a.path) - kept.indexOf(b.path));
  records.unshift(
    ...records.splice(
      records.findIndex(({ path }) => path === "/list/n0000000025"),
      1,
    ),
  );
  const zoo = new Zoo({}, importTree(records, 1n << 32n));
  const client = zoo.connect();
  const list = () => client.send(read(Opcode.getChildren, "/list")).names;
  const names = list();
  client.must(multi(zoo.tree.children("/many").map((name) => remove(`/many/${name}`))));
  assert.deepEqual([contents(zoo.tree).nodes.map(({ path }) => path), list()], [kept, names]);
  for (const { path } of client.send(multi(Array(5100).fill(create("/many/n", { flags: 2 })))).results) {
    assert.deepEqual(client.send(read(Opcode.getChildren, path)).names, []);
  }
});
