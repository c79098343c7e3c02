/** The way of a write: each stage by itself on a batch, then the whole of it. */
import assert from "node:assert/strict";
import { type Caller, DEFAULT_TREE_SETTINGS, Planner, Tree } from "@pocketzoo/core";
import { TreeMachine } from "@pocketzoo/peer/logic";
import { FrameSplitter, Opcode, PASSWORD_BYTES, REQUEST_BYTES_MAX, Reader, Writer } from "@pocketzoo/protocol";
import { applyEntry, type Batch } from "@pocketzoo/replication/internals";
import { DirectoryDisk, recover, Store } from "@pocketzoo/storage";
import { encode } from "@pocketzoo/transport";
import { type Entry, makeZxid } from "@pocketzoo/zab";
import { followerOf, startEmbedded } from "./harness/embedded.ts";
import { pick, sample, times } from "./harness/measure.ts";
import { checkWrites, createChildren, createRoot, VALUE } from "./harness/nodes.ts";
import { request } from "./harness/raw-session.ts";
import type { Benchmark, Group } from "./harness/run.ts";

const BATCH_WRITES = 256;
const RECORDED_BATCHES = 500;
const EPOCH = 1;
const UNIT = "writes/s";

function entryAfter(counter: number, count: number, payload: Buffer): Entry {
  const previous = counter === 0 ? 0n : makeZxid(EPOCH, counter);
  return { zxid: makeZxid(EPOCH, counter + count), previous, payload, membership: null };
}

/** A tree with one session and a node for each write of a batch. */
class Stages {
  readonly tree = new Tree({ ...DEFAULT_TREE_SETTINGS, historyBytesMax: 32 * 2 ** 20 });
  readonly paths: string[];
  readonly requests: Buffer[];
  readonly #caller: Caller = { sessionId: 0, connectionId: 1, identities: [] };
  #counter = 0;

  constructor() {
    let sessionId = 0;
    const opening = this.#plan(1, (planner) => {
      sessionId = planner.openSession(this.#caller.connectionId, 10_000, Buffer.alloc(PASSWORD_BYTES));
    });
    this.apply(encode(opening), 1);
    this.#caller = { ...this.#caller, sessionId };
    this.apply(encode(this.check(times(BATCH_WRITES, () => request.createSequential("/node-", VALUE)))));
    this.paths = (this.tree.children("/") ?? []).filter((name) => name.startsWith("node-")).map((name) => `/${name}`);
    this.requests = this.paths.map((path) => request.set(path, VALUE));
    assert.equal(this.requests.length, BATCH_WRITES);
  }

  check(requests: readonly Buffer[] = this.requests): Batch {
    const body = new Reader();
    return this.#plan(requests.length, (planner) => {
      for (const each of requests) planner.plan(this.#caller, body.reset(each, 0, each.length).int(), body);
    });
  }

  apply(payload: Buffer, count = BATCH_WRITES): void {
    applyEntry(new TreeMachine(this.tree), entryAfter(this.#counter, count, payload));
    this.#counter += count;
  }

  /** Each node was last changed by the last batch. */
  checkApplied(): void {
    const before = makeZxid(EPOCH, this.#counter - BATCH_WRITES);
    const stats = this.paths.map((path) => this.tree.stat(path));
    assert.ok(stats.every((stat) => stat && stat.version > 0 && stat.mzxid > before));
  }

  /** A planner of its own lets a batch be thrown away. */
  #plan(count: number, plan: (planner: Planner) => void): Batch {
    const planner = new Planner(this.tree);
    planner.begin(EPOCH, this.#counter + 1, Date.now());
    plan(planner);
    return [[[0, 0, count]], planner.finish()];
  }
}

/** Frames and their headers. The check reads the bodies. */
const decodeStage: Benchmark = async () => {
  const writer = new Writer();
  for (const [xid, body] of new Stages().requests.entries())
    writer
      .int(4 + body.length)
      .int(xid)
      .raw(body);
  const chunk = writer.take();
  const frames = new FrameSplitter(REQUEST_BYTES_MAX);
  const step = (): void => {
    let count = 0;
    frames.push(chunk);
    for (let frame = frames.next(); frame?.int() === count && frame.int() === Opcode.setData; frame = frames.next())
      count++;
    assert.equal(count, BATCH_WRITES);
  };
  return [await sample(step, BATCH_WRITES, UNIT)];
};

/** Times `step`, then shows that its last result is a batch that applies. */
function batchStage(prepare: (stages: Stages) => () => Batch | Buffer): Benchmark {
  return async () => {
    const stages = new Stages();
    const step = prepare(stages);
    let result = step();
    const row = await sample(() => (result = step()), BATCH_WRITES, UNIT);
    stages.apply(Buffer.isBuffer(result) ? result : encode(result));
    stages.checkApplied();
    return [row];
  };
}

const appendStage: Benchmark = async (scope) => {
  const stages = new Stages();
  const payload = encode(stages.check());
  const disk = new DirectoryDisk(scope.directory());
  const read = () => recover(disk, { peerId: 1, newDiskId: "bench", isAlone: true, onSnapshotChunk() {} });
  const store = new Store(disk, read().layout);
  let appended = 0;
  const step = (): void => {
    const entry = entryAfter(appended++ * BATCH_WRITES, BATCH_WRITES, payload);
    store.write([{ kind: "append", entries: [entry], committed: entry.previous }]);
  };
  const row = await sample(step, BATCH_WRITES, UNIT).finally(() => store.close());
  assert.equal(read().stored.entries.length, appended);
  return [row];
};

/** A batch applies only once, so a recorded log is replayed, onto a new tree each time that it ends. */
const applyStage: Benchmark = async () => {
  let stages = new Stages();
  const log = times(RECORDED_BATCHES, () => {
    const payload = encode(stages.check());
    stages.apply(payload);
    return payload;
  });
  let applied = 0;
  const step = (): void => {
    if (applied % log.length === 0) stages = new Stages();
    stages.apply(pick(log, applied++));
  };
  const row = await sample(step, BATCH_WRITES, UNIT);
  stages.checkApplied();
  return [row];
};

/** From the call to its answer, on durable peers in this process. */
function whole(size: number): Benchmark {
  return async (scope) => {
    const zk = await followerOf(await startEmbedded(scope, size)).connect();
    const paths = await createChildren(zk, await createRoot(zk), BATCH_WRITES);
    const rows = [];
    let writes = 0;
    for (const batch of [paths, paths.slice(0, 1)]) {
      const step = (): Promise<unknown> => {
        writes += batch.length;
        return Promise.all(batch.map((path) => zk.set(path, VALUE)));
      };
      rows.push({ name: `peers-${size}, ${batch.length} at a time`, ...(await sample(step, batch.length, UNIT)) });
    }
    await checkWrites(zk, paths, writes);
    return rows;
  };
}

export const commit: Group = {
  benchmarks: {
    decode: decodeStage,
    check: batchStage((stages) => () => stages.check()),
    encode: batchStage((stages) => encode.bind(undefined, stages.check())),
    "append-and-fsync": appendStage,
    apply: applyStage,
    "peers-1": whole(1),
    "peers-3": whole(3),
    "peers-5": whole(5),
  },
};
