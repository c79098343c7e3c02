import assert from "node:assert/strict";
import { once } from "node:events";
import { Opcode } from "@pocketzoo/protocol";
import { consume, deadItems, enqueue, holders, processQueue } from "@pocketzoo/recipes";
import { deferred, type Story } from "../client/target.ts";
import { altered } from "../support/altered.ts";

/** Adds `count` items, and returns a client whose reads of them resolve in one turn, as a claim in one commit needs. */
async function readingTogether(zk, count: number) {
  await Promise.all(Array.from({ length: count }, () => enqueue(zk, "/q", "")));
  const reads = [];
  const allRead = deferred<unknown>();
  const get = async (...details) => {
    const read = zk.get(...details);
    if (reads.push(read) === count) allRead.resolve(Promise.all(reads));
    await allRead.promise;
    return read;
  };
  return altered(zk, { get });
}

/** Adds `count` items, which a worker claims in one commit. It claims no others. */
async function claimTogether(zk, count: number) {
  const [deliveries, started] = [[], deferred()];
  const task = (delivery) => {
    if (deliveries.push(delivery) === count) started.resolve();
    return once(delivery.signal, "abort");
  };
  const worker = await processQueue(await readingTogether(zk, count), "/q", task, { concurrency: count });
  await started.promise;
  void worker.close();
  assert.equal(new Set(deliveries.map(({ token }) => token)).size, 1);
  return deliveries;
}

export function queueStories(story: Story) {
  story("items come by priority, then by arrival", async ({ zk }) => {
    for (const [data, priority] of [
      ["c", 100],
      ["a", 5],
      ["d", undefined],
      ["b", 5],
    ] as const) {
      await enqueue(zk, "/q", data, { priority });
    }
    const consumer = await consume(zk, "/q");
    let taken = "";
    while (taken.length < 4) {
      const delivery = await consumer.take();
      taken += delivery.data;
      await delivery.ack();
    }
    assert.deepEqual([taken, await zk.countDescendants("/q")], ["abcd", 2]);
    await assert.rejects(consumer.take({ signal: AbortSignal.timeout(10) }), { name: "TimeoutError" });
    await Promise.all([assert.rejects(consumer.take(), { code: "RECIPE_CLOSED" }), consumer.close()]);
    await assert.rejects(enqueue(zk, "/q", "", { priority: 1000 }), { code: "INVALID_OPTION" });
  });

  story("an item returns when its consumer dies, lets go, or fails to commit", async ({ zk, faulty }) => {
    await enqueue(zk, "/q", "job");
    const dying = await faulty();
    const doomed = await consume(dying.zk, "/q");
    const first = await doomed.take();
    await doomed.close();
    const consumer = await consume(zk, "/q");
    const [second] = await Promise.all([consumer.take(), dying.expire()]);
    assert.deepEqual([second.id, second.token > first.token], [first.id, true]);
    await assert.rejects(first.ack(), { code: "LOCK_LOST" });

    await second.release();
    await assert.rejects((await consumer.take()).ack([{ type: "delete", path: "/none" }]), { code: "NO_NODE" });
    await (await consumer.take()).ack([{ type: "create", path: "/done" }]);
    assert.deepEqual([await zk.children("/q/items"), (await zk.exists("/done")) !== null], [[], true]);
  });

  for (const part of ["request", "reply"] as const) {
    story(`a lost ${part} neither drops nor doubles an enqueue, a claim or an ack`, async ({ faulty, populated }) => {
      const { zk, wire } = await faulty();
      const consumer = await consume(zk, "/q");
      const losing = async (work) => (await Promise.all([wire.lose(part, Opcode.multi), work()]))[1];
      await losing(() => enqueue(zk, "/q", "job"));
      assert.equal((await zk.children("/q/items")).length, 1);
      const delivery = await losing(() => consumer.take());
      await losing(() => delivery.ack([{ type: "create", path: "/done" }]));
      await Promise.all([populated("/q", 2), populated("/q/items", 0), populated("/q/claims", 0)]);
    });
  }

  story("keyed, delayed and plain items share one order, and have the ids that enqueue gave", async ({ zk }) => {
    const options = [{ key: "a" }, {}, { delayMs: 3_600_000 }, { key: "b", priority: 1 }, {}];
    const added = [];
    for (const each of options) added.push(await enqueue(zk, "/q", "", each));
    const consumer = await consume(zk, "/q");
    for (const at of [3, 0, 1, 4]) assert.equal((await consumer.take()).id, added[at].id);
    await assert.rejects(consumer.take({ signal: AbortSignal.timeout(30) }), { name: "TimeoutError" });
    assert.equal(consumer.size, 5);
  });

  story("a key is held until its item is done, and a duplicate commits nothing", async ({ zk }) => {
    const add = (path: string) => enqueue(zk, "/q", path, { key: "order/17", commit: [{ type: "create", path }] });
    const { id } = await add("/first");
    assert.deepEqual([await add("/first"), await add("/second")], Array(2).fill({ id, isNew: false }));
    const delivery = await (await consume(zk, "/q")).take();
    assert.equal((await add("/second")).isNew, false);
    assert.equal(await zk.exists("/second"), null);
    await delivery.ack();
    await assert.rejects(add("/first"), { code: "NODE_EXISTS", path: "/first", operationIndex: 0 });
    await assert.rejects(add("/none/child"), { code: "NO_NODE", path: "/none/child", operationIndex: 0 });
    assert.equal((await add("/second")).isNew, true);
  });

  story("an item whose key an operator deleted does not free the next item's", async ({ zk }) => {
    const add = () => enqueue(zk, "/q", "", { key: "k" });
    await add();
    const consumer = await consume(zk, "/q");
    const first = await consumer.take();
    await zk.delete(`/q/keys/${await zk.children("/q/keys")}`, { recursive: true });
    const second = await add();
    await first.ack();
    assert.deepEqual([second.isNew, await add()], [true, { id: second.id, isNew: false }]);
    await (await consumer.take()).ack();
    assert.equal((await add()).isNew, true);
  });

  story("a delay goes by the leader's clock, whatever the clients' say", async ({ zk, faulty }) => {
    const [producer, consumer] = [await faulty(), await faulty()];
    producer.clock.aheadMs = -3_600_000;
    consumer.clock.aheadMs = 3_600_000;
    const taking = (await consume(consumer.zk, "/q")).take();
    const { mtime } = await zk.set("/", "");
    await enqueue(producer.zk, "/q", "", { delayMs: 200 });
    const { ctime } = await consumer.zk.exists((await taking).path);
    assert.ok(ctime >= mtime + 200);
  });

  story("enqueues of one turn share a commit, and learn their ids after its reply is lost", async ({ faulty }) => {
    const { zk, wire } = await faulty();
    const consumer = await consume(zk, "/q");
    const items = ["a", "b", "c"];
    const [, ...added] = await Promise.all([
      wire.lose("reply", Opcode.multi),
      ...items.map((x) => enqueue(zk, "/q", x)),
    ]);
    for (const [at, item] of items.entries()) {
      const { id, data } = await consumer.take();
      assert.deepEqual([id, `${data}`], [added[at].id, item]);
    }
    const outcomes = await Promise.allSettled(["d", 5, "e"].map((data) => enqueue(zk, "/q", data)));
    assert.deepEqual(
      outcomes.map(({ status }) => status),
      ["fulfilled", "rejected", "fulfilled"],
    );
  });

  story("an item returns when an operator deletes its holder's node", async ({ zk }) => {
    await enqueue(zk, "/q", "job");
    const consumer = await consume(zk, "/q");
    const first = await consumer.take();
    await zk.delete(first.path);
    assert.deepEqual([(await consumer.take()).attempt, first.held], [2, false]);
  });

  story("deliveries that were claimed together end each by itself", async ({ zk, populated }) => {
    const deliveries = await claimTogether(zk, 4);
    const consumer = await consume(zk, "/q");
    const [acked, released, committed, kept] = deliveries;
    await Promise.all([
      acked.ack(),
      released.release(),
      committed.release({ commit: [{ type: "create", path: "/a" }] }),
    ]);
    await assert.rejects(released.commit([{ type: "create", path: "/b" }]), { code: "LOCK_RELEASED" });
    await kept.commit([{ type: "delete", path: "/a" }]);
    assert.deepEqual(
      deliveries.map(({ held, signal }) => [held, signal.aborted]),
      deliveries.map((each) => [each === kept, each !== kept]),
    );
    const again = await Promise.all([consumer.take(), consumer.take()]);
    assert.deepEqual(
      again.map(({ id, attempt }) => [id, attempt]),
      [released, committed].map(({ id }) => [id, 2]),
    );
    assert.deepEqual(
      (await holders(zk, "/q")).map(({ path }) => path),
      [kept, ...again].map(({ path }) => path),
    );
    await Promise.all([kept, ...again].map((each) => each.ack()));
    await populated("/q/claims", 0);
  });

  story("deliveries that were claimed together are lost together, and cannot ack", async ({ zk }) => {
    const deliveries = await claimTogether(zk, 3);
    const consumer = await consume(zk, "/q");
    const heldAtFirstLoss = deferred<boolean>();
    deliveries[0].signal.addEventListener("abort", () => heldAtFirstLoss.resolve(deliveries[2].held));
    const [, outcome] = await Promise.allSettled([zk.delete(deliveries[0].path), deliveries[1].ack()]);
    assert.equal(outcome.reason.code, "LOCK_LOST");
    for (const _ of deliveries) assert.equal((await consumer.take()).attempt, 2);
    assert.ok(deliveries.every(({ held }) => !held));
    assert.equal(await heldAtFirstLoss.promise, false);
  });

  story("a lease that one task outlasts costs unstarted items no attempt", async ({ t, target, faulty, populated }) => {
    if (target.connectString === undefined) return t.skip("in-process, the peer's worker reads the clocks");
    const { zk, clock } = await faulty();
    const attempts: number[] = [];
    const task = ({ attempt }) => {
      attempts.push(attempt);
      clock.aheadMs = zk.session.timeoutMs;
    };
    await processQueue(await readingTogether(zk, 3), "/q", task, { concurrency: 3, attemptsMax: 1 });
    await Promise.all([populated("/q/items", 0), populated("/q/claims", 0)]);
    await zk.sync();
    assert.deepEqual([attempts, (await deadItems(zk, "/q")).length], [[1, 1, 1], 1]);
  });

  story("each delivery that take gives has a node and a token of its own", async ({ zk }) => {
    const consumer = await consume(await readingTogether(zk, 3), "/q");
    const [released, deleted, kept] = await Promise.all([consumer.take(), consumer.take(), consumer.take()]);
    assert.equal(new Set([released.token, deleted.token, kept.token]).size, 3);
    await released.release();
    assert.equal(await zk.exists(released.path), null);
    await zk.delete(deleted.path);
    await kept.ack();
  });

  story("a release whose reply is lost leaves the next holder's claim alone", async ({ zk, faulty }) => {
    const { zk: flaky, wire } = await faulty();
    const deliveries = await claimTogether(flaky, 2);
    const taking = (await consume(zk, "/q")).take();
    await Promise.all([wire.lose("reply", Opcode.multi), deliveries[0].release()]);
    await Promise.all([(await taking).ack(), deliveries[1].ack()]);
  });

  story("a take that is aborted during its claim uses no attempt, and spares the others", async ({ zk }) => {
    for (const item of ["a", "b"]) await enqueue(zk, "/q", item);
    const stop = new AbortController();
    const multi = (operations) => {
      stop.abort();
      return zk.multi(operations);
    };
    const consumer = await consume(altered(zk, { multi }), "/q");
    const [, spared] = await Promise.all([
      assert.rejects(consumer.take(stop), { name: "AbortError" }),
      consumer.take(),
    ]);
    const { data, attempt } = await consumer.take();
    assert.deepEqual([`${data}`, attempt, spared.held], ["a", 1, true]);
  });

  story("competing consumers get every item exactly once", async ({ zk, client }) => {
    const items = Array.from({ length: 60 }, (_, i) => String(i));
    const taken: string[] = [];
    const done = new AbortController();
    const work = async () => {
      const consumer = await consume(await client(), "/q");
      for (;;) {
        const delivery = await consumer.take(done);
        await delivery.ack();
        if (taken.push(String(delivery.data)) === items.length) done.abort();
      }
    };
    const workers = [work(), work(), work()].map((worker) => assert.rejects(worker, { name: "AbortError" }));
    await Promise.all([...workers, ...items.map((item) => enqueue(zk, "/q", item))]);
    assert.deepEqual(taken.sort(), items.sort());
  });
}
