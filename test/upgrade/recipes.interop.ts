/** The recipes of release 0.2.0 and of this one on the same paths, as during a deploy. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { closing } from "../support/peers.ts";
import { until } from "../support/until.ts";
import { present, previous } from "./release.ts";

const { library: old } = previous;
const { library: current } = present;
const HOUR_MS = 3_600_000;

const names = (count: number) => Array.from({ length: count }, (_, at) => `${at}`);

async function clients(t) {
  const peer = await closing(t, current.startPeer({ memory: true, clientPort: 0 }));
  const connect = (library) => closing(t, library.connect(`127.0.0.1:${peer.clientPort}`));
  return { oldZk: await connect(old), zk: await connect(current), connect };
}

test("old consumers and new workers share items from both, and each is done once", async (t) => {
  const { oldZk, zk } = await clients(t);
  const items = names(400);
  await Promise.all(
    items.map((item, at) => (at % 2 ? old.enqueue(oldZk, "/q", item) : current.enqueue(zk, "/q", item))),
  );
  const consumer = await old.consume(oldZk, "/q");
  const held = await consumer.take();
  const done = { old: [`${held.data}`], current: [] };
  const drain = async () => {
    for (;;) {
      const delivery = await consumer.take();
      done.old.push(`${delivery.data}`);
      await delivery.ack();
    }
  };
  const draining = assert.rejects(drain(), { code: "RECIPE_CLOSED" });
  await current.processQueue(zk, "/q", ({ data }) => done.current.push(`${data}`), { concurrency: 2 });
  await until("one item is left", async () => (await zk.children("/q/items")).length === 1);
  await Promise.all([held.ack(), consumer.close(), draining]);
  await zk.sync();
  assert.ok(done.current.length > 0);
  assert.deepEqual([[...done.old, ...done.current].sort(), await zk.countDescendants("/q")], [items.sort(), 2]);
});

test("old consumers see no item that is keyed, delayed or backing off, and the same ids for others", async (t) => {
  const { oldZk, zk } = await clients(t);
  await old.enqueue(oldZk, "/q", "failing");
  const worker = await current.processQueue(zk, "/q", () => assert.fail(), { backoffMs: HOUR_MS });
  await once(worker, "failure");
  await worker.close();
  await current.enqueue(zk, "/q", "keyed", { key: "k" });
  await current.enqueue(zk, "/q", "delayed", { delayMs: HOUR_MS });
  const { id } = await current.enqueue(zk, "/q", "plain");
  await zk.sync();
  const consumer = await old.consume(oldZk, "/q");
  assert.deepEqual([consumer.size, (await consumer.take()).id], [1, id]);
});

test("the largest item that the old release takes is counted, acknowledged, or dies", async (t) => {
  const { oldZk, zk } = await clients(t);
  let bytes = 2 ** 20;
  const addLargest = async () => {
    while (await old.enqueue(oldZk, "/q", Buffer.alloc(bytes)).catch(({ code }) => code === "REQUEST_TOO_LARGE"))
      bytes--;
  };
  await addLargest();
  await zk.sync();
  const consumer = await current.consume(zk, "/q");
  await (await consumer.take()).release();
  const delivery = await consumer.take();
  assert.deepEqual([delivery.data.length, delivery.attempt], [bytes, 2]);
  await delivery.ack();

  await addLargest();
  await zk.sync();
  await current.processQueue(zk, "/q", () => assert.fail(), { attemptsMax: 3, backoffMs: 0 });
  await until("the item is dead", async () => (await zk.children("/q/items")).length === 0);
  const [{ data, attempts }] = await current.deadItems(zk, "/q");
  assert.deepEqual([data.length, attempts], [bytes, 3]);
});

test("a job passes from old replicas to new ones and back, with no run lost or repeated", async (t) => {
  const { oldZk, zk } = await clients(t);
  const dues: number[] = [];
  const task = ({ due }) => dues.push(due.getTime());
  for (const [library, client] of [
    [old, oldZk],
    [current, zk],
    [old, oldZk],
    [current, zk],
  ]) {
    const job = await library.schedule(client, "/job", { everyMs: 20, missed: "all" }, task);
    for (let run = 0; run < 5; run++) await once(job, "completed");
    await job.close();
  }
  assert.deepEqual(
    dues,
    Array.from(dues.keys(), (at) => dues[0] + 20 * at),
  );
});

test("an edit that comes with the upgrade runs no past time, if the old record shows it", async (t) => {
  const { zk } = await clients(t);
  const due = "2020-01-06T09:00:00.000Z";
  await zk.create("/job", JSON.stringify({ doneThrough: due, lastRun: { due, attempt: 1 } }));
  const job = await current.schedule(zk, "/job", { cron: "30 9 29 2 *" }, () => {});
  await until("the record has the new timing", async () => (await job.state()).timing);
  assert.deepEqual((await job.state()).lastRun.due, new Date(due));
});

test("each release reads and updates the other's settings", async (t) => {
  const { oldZk, zk } = await clients(t);
  const former = await old.liveConfig(oldZk, "/config", { fallback: {} });
  await former.set({ seats: 1 });
  const addSeat = ({ seats }) => ({ seats: seats + 1 });
  await (await current.liveConfig(zk, "/config")).update(addSeat);
  assert.deepEqual(await former.update(addSeat), { seats: 3 });
});

for (const count of [16, 32, 8]) {
  test(`old members with 16 partitions and new ones with ${count} leave none that they all name idle`, async (t) => {
    const { connect } = await clients(t);
    const grants = new Map();
    const overlaps: string[] = [];
    const work = ({ partition, grant }) => {
      if (grants.get(partition)?.held) overlaps.push(partition);
      grants.set(partition, grant);
    };
    const join = async (library, count: number) =>
      library.shareWork(await connect(library), "/work", { partitions: names(count), work });
    const shares = [await join(old, 16), await join(current, count), await join(old, 16), await join(current, count)];
    const isCovered = () => names(count).every((name) => grants.get(name)?.held);
    const isEven = () => count !== 16 || shares.every(({ partitions }) => partitions.length === 4);
    await until("the partitions are shared", () => isCovered() && isEven() && shares[3].partitions.length > 0);
    await Promise.all([shares[0].close(), shares[2].close()]);
    await until("the new members have them all", () => isCovered() && shares[1].partitions.length === count / 2);
    assert.deepEqual(overlaps, []);
  });
}
