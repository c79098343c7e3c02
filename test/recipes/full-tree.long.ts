import assert from "node:assert/strict";
import { test } from "node:test";
import { startPeer } from "@pocketzoo/peer";
import { deadItems, enqueue, processQueue, withLock } from "@pocketzoo/recipes";
import { closing } from "../support/peers.ts";
import { until } from "../support/until.ts";

/** Resolves with the number of items that filled the tree. */
async function fillQueue(zk): Promise<number> {
  let count = 0;
  const fill = async () => {
    for (; ; count++) await enqueue(zk, "/q", "");
  };
  await Promise.all(Array.from({ length: 100 }, () => assert.rejects(fill(), { code: "QUOTA_EXCEEDED" })));
  await assert.rejects(fill(), { code: "QUOTA_EXCEEDED" });
  return count;
}

test("a full tree still grants locks, and its queue can be retried and worked off", async (t) => {
  const peer = await closing(t, startPeer({ memory: true, limits: { treeBytesMax: 2 ** 20 } }));
  const zk = await peer.connect();
  const count = await fillQueue(zk);

  assert.equal(await withLock(zk, "/locks/new", () => "granted"), "granted");
  let doneCount = 0;
  const task = ({ id, attempt }) => {
    assert.ok(attempt > 1 && !id.endsWith("0000000000"));
    doneCount++;
  };
  await processQueue(zk, "/q", task, { concurrency: 50, attemptsMax: 2, backoffMs: 1000 });
  await until("the queue is empty", async () => (await zk.children("/q/items")).length === 0);
  assert.deepEqual([doneCount, (await deadItems(zk, "/q")).length], [count - 1, 1]);
});

test("every item of a full tree can die, and locks are still granted", async (t) => {
  const peer = await closing(t, startPeer({ memory: true, limits: { treeBytesMax: 2 ** 20 } }));
  const zk = await peer.connect();
  const count = await fillQueue(zk);
  const error = "x".repeat(1000);
  const worker = await processQueue(zk, "/q", () => assert.fail(error), { concurrency: 50, attemptsMax: 1 });
  const refusals = [];
  worker.on("failure", ({ code }) => code === "ERR_ASSERTION" || refusals.push(code));
  await until("the queue is empty", async () => refusals.length > 0 || (await zk.children("/q/items")).length === 0);
  await worker.close();
  const dead = await deadItems(zk, "/q");
  assert.deepEqual([refusals, dead.length, dead.at(-1).attempts, dead.at(-1).error], [[], count, 1, ""]);
  assert.equal(await withLock(zk, "/locks/new", () => "granted"), "granted");
});
