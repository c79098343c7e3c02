import assert from "node:assert/strict";
import { test } from "node:test";
import { ErrorCode, Opcode, parentPath } from "@pocketzoo/protocol";
import { DEFAULT_TREE_SETTINGS, Planner, Tree } from "../src/index.ts";
import { contents, create, get, multi, remove, request, seeded, set, Zoo } from "./harness.ts";
import { workload } from "./workload.ts";

/** Plans a seed's steps, one batch each, while the tree lags behind by up to `lagMax` batches. */
function run(seed, lagMax) {
  const tree = new Tree({ ...DEFAULT_TREE_SETTINGS, enforceQuota: seed % 2 === 0 });
  const planner = new Planner(tree);
  const step = workload(seeded(seed));
  const schedule = seeded(-seed);
  const inFlight = [];
  const batches = [];
  const codes = [];
  const applyUntil = (length) => {
    while (inFlight.length > length) {
      const { outcomes, first, count } = inFlight.shift();
      tree.beginBatch(outcomes, 1, first);
      for (let left = count; left > 0; left--) codes.push(tree.applyNext());
    }
  };
  for (let index = 0, first = 1; index < 600; index++) {
    planner.begin(1, first, index);
    const count = step(planner);
    const outcomes = planner.finish();
    // The deletes of one sweep may come in any order, which shows in no later outcome but does in pzxids.
    if (count > 1) {
      const paths = outcomes.filter((field) => typeof field === "string").sort();
      for (const [at, path] of paths.entries()) outcomes[2 + 2 * at] = path;
    }
    // A closing session is "expired" and a closed one "unknown": the one intended difference.
    batches.push(outcomes.map((field) => (field === ErrorCode.unknownSession ? ErrorCode.sessionExpired : field)));
    inFlight.push({ outcomes, first, count });
    first += count + (index % 7 === 0 ? 1 : 0);
    if (lagMax === 0 || schedule.below(4) === 0) applyUntil(schedule.below(lagMax));
  }
  applyUntil(0);
  return { batches, codes, contents: contents(tree) };
}

test("planning with many batches in flight equals planning one at a time", () => {
  const codes = new Set();
  for (let seed = 1; seed <= 40; seed++) {
    const [serial, pipelined] = [run(seed, 0), run(seed, 1 + ((seed * 7) % 60))];
    assert.deepEqual(pipelined.batches, serial.batches, `seed ${seed}`);
    assert.deepEqual(pipelined.contents, serial.contents, `seed ${seed}`);
    for (const code of serial.codes) codes.add(code);
  }
  for (const name of ["quotaExceeded", "noAuth", "notEmpty", "sessionMoved", "noChildrenForEphemerals"]) {
    assert.ok(codes.has(ErrorCode[name]), `the workload reaches ${name}`);
  }
});

/** The plainest tree that could work: a map of objects, copied whole for each request. */
class Model {
  nodes = new Map();

  children(path) {
    return [...this.nodes.keys()].filter((other) => parentPath(other) === path);
  }

  add(path, data, ephemeralOwner, zxid, time) {
    const stat = { czxid: zxid, mzxid: zxid, pzxid: zxid, ctime: time, mtime: time, ephemeralOwner };
    this.nodes.set(path, { data, created: 0, stat: { ...stat, version: 0, cversion: 0, aversion: 0 } });
  }

  step({ verb, path, data, version, flags }, owner, zxid, time) {
    const parent = this.nodes.get(parentPath(path));
    const finalPath = verb === "create" && flags & 2 ? path + String(parent?.created).padStart(10, "0") : path;
    const node = this.nodes.get(finalPath);
    if (!parent || (verb !== "create" && !node)) return "noNode";
    if (verb !== "create" && version !== -1 && version !== node.stat.version) return "badVersion";
    if (verb === "set") {
      node.data = data;
      Object.assign(node.stat, { version: node.stat.version + 1, mzxid: zxid, mtime: time });
      return "ok";
    }
    if (verb === "create") {
      if (node) return "nodeExists";
      if (parent.stat.ephemeralOwner) return "noChildrenForEphemerals";
      this.add(finalPath, data, flags & 1 ? owner : 0n, zxid, time);
      parent.created++;
    } else {
      if (this.children(path).length > 0) return "notEmpty";
      this.nodes.delete(path);
    }
    Object.assign(parent.stat, { cversion: parent.stat.cversion + 1, pzxid: zxid });
    return "ok";
  }

  transact(steps, ...context) {
    const before = structuredClone(this.nodes);
    for (const step of steps) {
      const code = this.step(step, ...context);
      if (code === "ok") continue;
      this.nodes = before;
      return code;
    }
    return "ok";
  }
}

test("a naive model agrees on every code, value and Stat", () => {
  const encode = ({ verb, path, data, version, flags }) =>
    ({ create: create(path, { data, flags }), set: set(path, data, version), remove: remove(path, version) })[verb];
  for (let seed = 1; seed <= 10; seed++) {
    const { below, pick } = seeded(seed);
    const zoo = new Zoo();
    const model = new Model();
    let client = zoo.connect();
    model.add("/m", "", 0n, client.send(create("/m")).zxid, zoo.timeMs);
    const randomStep = () => ({
      verb: pick(["create", "create", "set", "remove"]),
      path: `/m${pick(["/a", "/b", "/c", "/a/a", "/a/b", "/b/a", "/a/a/a"])}`,
      data: pick([null, `${below(1000)}`.repeat(below(pick([5, 100, 3000])))]),
      version: pick([-1, -1, 0, 1]),
      flags: pick([0, 0, 0, 0, 1, 3]),
    });
    for (let round = 1; round <= 300; round++) {
      zoo.timeMs++;
      const owner = BigInt(client.sessionId);
      const steps = Array.from({ length: pick([1, 1, 2, 3]) }, randomStep);
      const { code, results, zxid } = client.send(steps.length > 1 ? multi(steps.map(encode)) : encode(steps[0]));
      const culprit = results?.find((result) => typeof result === "string" && result !== "ok");
      assert.equal(culprit ?? code, model.transact(steps, owner, zxid, zoo.timeMs), `seed ${seed}, round ${round}`);
      if (round % 30 !== 0) continue;
      for (const [path, { data, stat }] of model.nodes) {
        const actual = client.send(get(path));
        const expected = { ...stat, dataLength: data?.length ?? 0, numChildren: model.children(path).length };
        assert.deepEqual([actual.data, actual.stat], [data, expected], `seed ${seed}, ${path}`);
        assert.deepEqual(
          zoo.tree.children(path).map((name) => `${path}/${name}`),
          model.children(path),
        );
      }
      const closed = client.send(request(Opcode.closeSession));
      for (const [path, { stat }] of model.nodes) {
        if (stat.ephemeralOwner) model.step({ verb: "remove", path, version: -1 }, owner, closed.zxid, 0);
      }
      client = zoo.connect();
    }
  }
});
