import assert from "node:assert/strict";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { seeded } from "../../core/test/harness.ts";
import { filesOf, Store } from "../src/index.ts";
import { append, entry, snapshot, start, WatchedDisk } from "./harness.ts";

/** What a disk should hold, as plain values. */
const EMPTY = { epoch: 0, base: 0, chunks: [], entries: [], committed: 0 };

function modelOf({ stored, chunks }) {
  const { record, checkpoint, entries, committed } = stored;
  return { epoch: record.acceptedEpoch, base: Number(checkpoint.zxid), chunks, entries, committed: Number(committed) };
}

/** Some writes that ZAB could issue next, and the model after them. */
function nextStep(model, record, { below, pick }, newZxid) {
  const zxids = [model.base, ...model.entries.map(({ zxid }) => Number(zxid))];
  const undecided = pick(zxids.filter((zxid) => zxid >= model.committed));
  const chunks = Array.from({ length: below(3) }, () => `chunk ${below(1000)}`);
  switch (below(10)) {
    case 0: {
      const epoch = model.epoch + 1;
      return [[{ kind: "record", record: { ...record, acceptedEpoch: epoch } }], { ...model, epoch }];
    }
    case 1: {
      const entries = model.entries.filter(({ zxid }) => zxid <= undecided);
      return [[{ kind: "truncate", zxid: BigInt(undecided) }], { ...model, entries }];
    }
    case 2:
    case 3: {
      const base = pick(zxids.filter((zxid) => zxid <= model.committed));
      return [
        snapshot(base, chunks),
        { ...model, base, chunks, entries: model.entries.filter((it) => it.zxid > base) },
      ];
    }
    case 4: {
      const base = newZxid();
      return [snapshot(base, chunks, true), { ...model, base, chunks, entries: [], committed: base }];
    }
    default: {
      const added = entry(newZxid(), zxids.at(-1), "x".repeat(pick([0, 10, 300, 20_000])));
      return [[append([added], undecided)], { ...model, entries: [...model.entries, added], committed: undecided }];
    }
  }
}

function checkSeed(seed) {
  const random = seeded(seed);
  const disk = new WatchedDisk();
  let lastZxid = 0;
  /** The state last confirmed, and each that a write in flight may have reached. */
  let possible = [EMPTY];
  for (let life = 0; life < 8; life++) {
    disk.failsAt = Infinity;
    const found = start(disk);
    const model = modelOf(found);
    assert.ok(
      possible.some((each) => isDeepStrictEqual(each, model)),
      `seed ${seed}, life ${life}: holds ${found.stored.entries.map(({ zxid }) => zxid)} after ${model.base}`,
    );
    assert.deepEqual(disk.list().sort(), [...filesOf(found.layout.manifest), "manifest"].sort());

    possible = [model];
    const store = new Store(disk, found.layout, random.pick([1, 400, 50_000]));
    disk.failsAt = disk.calls.length + 1 + random.below(150);
    try {
      for (let groups = 0; groups < 8; groups++) {
        const writes = Array.from({ length: 1 + random.below(3) }, () => {
          const [step, next] = nextStep(possible.at(-1), found.stored.record, random, () => ++lastZxid);
          possible.push(next);
          return step;
        });
        store.write(writes.flat());
        possible = possible.slice(-1);
      }
    } catch (error) {
      assert.equal(error.message, "The disk has failed.");
    }
    disk.failsAt = Infinity;
    store.close();
  }
}

test("a disk that stops at any call keeps every confirmed write, and a prefix of the rest", () => {
  for (let seed = 1; seed <= 60; seed++) checkSeed(seed);
});
