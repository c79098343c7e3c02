import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { nodeRuntime } from "@pocketzoo/client";
import { startPeer } from "@pocketzoo/peer";
import {
  acquirePermit,
  consume,
  counter,
  enqueue,
  liveConfig,
  lock,
  processQueue,
  tryAcquirePermit,
  withLock,
} from "@pocketzoo/recipes";
import { deferred, tracked } from "../client/target.ts";
import { altered } from "../support/altered.ts";

/** Its clients count their multis. */
/** Its timers never fire, and its monotonic clock stands still. */
const TIMELESS = { ...nodeRuntime, setTimer: () => () => {}, monotonicMs: () => 0 };

async function started(t, clientCount: number) {
  const peer = await startPeer({ memory: true });
  t.after(() => peer.close());
  const counts = { multis: 0 };
  async function connect() {
    const zk = await peer.connect();
    return altered(zk, { multi: (...details) => ++counts.multis && zk.multi(...details) });
  }
  return { counts, clients: await Promise.all(Array.from({ length: clientCount }, connect)) };
}

test("clients that compete for a counter take turns", async (t) => {
  const { counts, clients } = await started(t, 40);
  const add = async (zk) => {
    const sums = [0];
    for (let round = 0; round < 5; round++) sums.push(await counter(zk, "/hits").add());
    return sums.slice(1).map((sum, at) => sum - sums[at]);
  };
  const gaps = (await Promise.all(clients.map(add))).flat();
  assert.equal(await counter(clients[0], "/hits").get(), 200);
  assert.ok(Math.max(...gaps) <= 100, `one addition waited for ${Math.max(...gaps)} others`);
  assert.ok(counts.multis < 400, `${counts.multis} attempts`);
});

test("a client that stalls in its turn loses it, but not its change", async (t) => {
  const [slow, other] = (await started(t, 2)).clients;
  const config = await liveConfig(slow, "/config", { fallback: 0 });
  await config.set(0);
  const dead = await other.create("/config/dead-turn-", "", { ephemeral: true, sequential: true });
  const [began, finish] = [deferred(), deferred()];
  let callCount = 0;
  const update = config.update(async (value) => {
    callCount++;
    began.resolve();
    await finish.promise;
    return value + 1;
  });
  await began.promise;
  assert.equal(await other.exists(dead), null);
  assert.equal(await counter(other, "/config").compareAndSet(7, 8), false);
  finish.resolve();
  assert.deepEqual([await update, callCount], [1, 1]);
  await config.close();
});

test("many consumers do not all race for the same item", async (t) => {
  const { counts, clients } = await started(t, 30);
  await Promise.all(Array.from({ length: 600 }, (_, i) => enqueue(clients[0], "/q", "", { priority: i % 2 })));
  const consumers = await Promise.all(clients.map((zk) => consume(zk, "/q")));
  counts.multis = 0;
  const drain = async (consumer) => {
    for (let round = 0; round < 10; round++) await (await consumer.take()).ack();
  };
  await Promise.all(consumers.map(drain));
  assert.ok(counts.multis < 4.5 * 300, `${counts.multis} claims and acks`);
  const left = await clients[0].children("/q/items");
  assert.deepEqual([left.length, left.filter((name) => name.startsWith("000"))], [300, []]);
});

test("workers that compete claim and acknowledge many items in each commit", async (t) => {
  const { counts, clients } = await started(t, 3);
  const [itemCount, done] = [3000, deferred()];
  await Promise.all(Array.from({ length: itemCount }, () => enqueue(clients[0], "/q", "")));
  counts.multis = 0;
  let left = itemCount;
  const task = () => --left === 0 && done.resolve();
  const workers = await Promise.all(clients.map((zk) => processQueue(zk, "/q", task, { concurrency: 100 })));
  await done.promise;
  await Promise.all(workers.map((worker) => worker.close()));
  assert.ok(counts.multis < itemCount / 4, `${counts.multis} claims and acks`);
  assert.equal(await clients[0].countDescendants("/q"), 2);
});

test("consumers that take in turn get the items in order", async (t) => {
  const { clients } = await started(t, 3);
  const items = Array.from({ length: 30 }, (_, i) => String(i));
  for (const item of items) await enqueue(clients[0], "/q", item);
  const consumers = await Promise.all(clients.map((zk) => consume(zk, "/q")));
  for (const [at, item] of items.entries()) assert.equal(`${(await consumers[at % 3].take()).data}`, item);
});

test("a waiter joins in two round trips, and confirms its turn with one read", async (t) => {
  const [holder, zk] = (await started(t, 2)).clients;
  const log: string[] = [];
  const watching = deferred();
  const logged =
    (name: string) =>
    async (...details) => {
      log.push(name);
      return zk[name](...details).finally(() => {
        if (log.push("reply") === 10) watching.resolve();
      });
    };
  const calls = Object.fromEntries(
    ["create", "createWithStat", "childrenWithStat", "get", "exists", "sync"].map((name) => [name, logged(name)]),
  );
  // With its checks for foreign nodes held back, only the hand-off makes requests.
  const runtime = TIMELESS;
  const first = await lock(altered(holder, { runtime }), "/lock");
  const second = lock(altered(zk, { ...calls, runtime }), "/lock");
  await watching.promise;
  await Promise.all([first.release(), second]);
  assert.deepEqual(log.slice(0, 3), ["create", "createWithStat", "childrenWithStat"]);
  assert.deepEqual(log.slice(10), ["childrenWithStat", "reply"]);
});

test("a free lock sends all its requests before the first reply, and a brief holder only adds its release", async (t) => {
  const [zk] = (await started(t, 1)).clients;
  await zk.create("/orders");
  const log: string[] = [];
  const logged = (name: string, send = (...details) => zk[name](...details)) => [
    name,
    (...details) => {
      log.push(name);
      return send(...details).finally(() => log.push("reply"));
    },
  ];
  // With no help from `parents`, which would take further commits.
  const create = logged("createWithStat", (path, data, options) =>
    zk.createWithStat(path, data, { ...options, parents: false }),
  );
  const others = ["create", "exists", "get", "childrenWithStat", "sync", "multi", "delete"].map((name) => logged(name));
  const logging = altered(zk, { ...Object.fromEntries([create, ...others]), runtime: TIMELESS });

  await withLock(logging, "/orders/17", () => {});
  assert.equal(log.splice(0).join(), "create,createWithStat,exists,reply,reply,reply,delete,reply");

  await withLock(logging, "/orders/17", () => {});
  assert.equal(log.join(), "createWithStat,exists,reply,reply,delete,reply");
});

test("a lock whose node is refused leaves no container of its own behind", async (t) => {
  const [zk] = (await started(t, 1)).clients;
  await zk.create("/kept");
  const data = Buffer.alloc(2_000_000);
  for (const path of ["/new", "/kept"]) await assert.rejects(lock(zk, path, { data }), { code: "REQUEST_TOO_LARGE" });
  await zk.sync();
  assert.deepEqual((await zk.children("/")).sort(), ["kept", "zookeeper"]);
});

test("a permit on a new name creates each of its nodes once", async (t) => {
  const [zk] = (await started(t, 1)).clients;
  const createWithStat = (path, data, options) => zk.createWithStat(path, data, { ...options, parents: false });
  const unaided = altered(zk, { createWithStat });
  for (const take of [acquirePermit, tryAcquirePermit])
    assert.equal((await take(unaided, `/${take.name}`, { permits: 2 })).held, true);
});

test("a permit's wait is cancelled while its containers are still unanswered", async (t) => {
  const [zk] = (await started(t, 1)).clients;
  for (const take of [acquirePermit, tryAcquirePermit]) {
    const [stop, answered] = [new AbortController(), deferred()];
    const create = async (path, data, options) => {
      stop.abort();
      await answered.promise;
      return zk.create(path, data, options);
    };
    const taking = take(altered(zk, { create }), `/${take.name}`, { permits: 2, signal: stop.signal });
    const outcome = tracked(assert.rejects(taking, { name: "AbortError" }));

    await once(stop.signal, "abort");
    await nextTurn();

    assert.equal(outcome.settled, true);
    answered.resolve();
    await outcome.promise;
  }
});
