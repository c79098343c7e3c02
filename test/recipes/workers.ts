import assert from "node:assert/strict";
import { once } from "node:events";
import { Opcode } from "@pocketzoo/protocol";
import { consume, deadItems, enqueue, processQueue, requeue } from "@pocketzoo/recipes";
import { deferred, type Story, tracked } from "../client/target.ts";
import { altered } from "../support/altered.ts";

function fail(): never {
  throw new Error("No such address.");
}

/** Leaves the queue's first items as a process would that died with them. */
async function interrupt(zk, count: number) {
  const consumer = await consume(zk, "/q");
  const deliveries = await Promise.all(Array.from({ length: count }, () => consumer.take()));
  await Promise.all([consumer.close(), ...deliveries.map((each) => each.release())]);
}

export function workerStories(story: Story) {
  story("workers run each item once, and no more at a time than they may", async ({ zk, client, populated }) => {
    const items = Array.from({ length: 200 }, (_, at) => String(at));
    const [done, peaks] = [[], [0, 0]];
    await Promise.all(items.map((item) => enqueue(zk, "/q", item)));
    const start = async (at: number) => {
      let running = 0;
      const task = async ({ data }) => {
        peaks[at] = Math.max(peaks[at], ++running);
        await zk.sync();
        done.push(`${data}`);
        running--;
      };
      return processQueue(await client(), "/q", task, { concurrency: 5 });
    };
    await Promise.all([start(0), start(1)]);
    await populated("/q/items", 0);
    assert.deepEqual([done.sort(), Math.max(...peaks)], [items.sort(), 5]);
  });

  story("a failing item backs off while others pass, dies, and can be requeued", async ({ zk, until, populated }) => {
    const { id } = await enqueue(zk, "/q", "bad", { key: "k", priority: 3 });
    await enqueue(zk, "/q", "good");
    const [log, claimedAtMs, failures] = [[], [], []];
    const task = async ({ data, attempt, path }) => {
      log.push(`${data} ${attempt}`);
      if (`${data}` === "good") return;
      claimedAtMs.push((await zk.exists(path)).ctime);
      data.fill(0);
      fail();
    };
    const worker = await processQueue(zk, "/q", task, { attemptsMax: 3, backoffMs: 60 });
    worker.on("failure", (error) => failures.push(error));
    const [dead] = await until(async () => (await deadItems(zk, "/q")).length > 0 && deadItems(zk, "/q"));
    await worker.close();
    assert.deepEqual([log, failures.length], [["bad 1", "good 1", "bad 2", "bad 3"], 3]);
    assert.ok(claimedAtMs[1] - claimedAtMs[0] >= 60 && claimedAtMs[2] - claimedAtMs[1] >= 120);
    assert.deepEqual([dead.id, `${dead.data}`, dead.attempts, dead.error], [id, "bad", 3, "Error: No such address."]);

    const successor = await enqueue(zk, "/q", "successor", { key: "k" });
    assert.deepEqual([successor.isNew, await requeue(zk, "/q", id)], [true, { id: successor.id, isNew: false }]);
    const consumer = await consume(zk, "/q");
    await (await consumer.take()).ack();
    assert.deepEqual(await requeue(zk, "/q", id), { id, isNew: true });
    await assert.rejects(requeue(zk, "/q", id), { code: "NO_NODE", message: /no dead item/ });
    const delivery = await consumer.take();
    assert.deepEqual([delivery.id, delivery.attempt, delivery.priority, `${delivery.data}`], [id, 1, 3, "bad"]);
    await delivery.ack();
    await populated("/q/keys", 0);
  });

  story("a task's own ack commits its writes, and a refused one fails the attempt", async ({ zk, populated }) => {
    for (const path of ["/done", "/none/done"]) await enqueue(zk, "/q", path);
    const task = ({ data, ack }) => ack([{ type: "create", path: `${data}` }]);
    await processQueue(zk, "/q", task, { attemptsMax: 2, backoffMs: 1 });
    await populated("/q/dead", 1);
    const [{ data, attempts, error }] = await deadItems(zk, "/q");
    assert.deepEqual([`${data}`, attempts, await zk.children("/q/items")], ["/none/done", 2, []]);
    assert.match(error, /NoNodeError/);
    assert.ok(await zk.exists("/done"));
  });

  story("a task that times out cannot ack, and keeps its slot until it returns", async ({ zk, populated }) => {
    for (const item of ["slow", "next"]) await enqueue(zk, "/q", item);
    const [deliveries, finish] = [[], deferred()];
    const task = (delivery) => (deliveries.push(delivery) === 1 ? finish.promise : undefined);
    const worker = await processQueue(zk, "/q", task, { timeoutMs: 50, attemptsMax: 1 });
    const [[error]] = await Promise.all([once(worker, "failure"), populated("/q/dead", 1)]);
    assert.deepEqual([error.code, deliveries[0].signal.reason, deliveries.length], ["TASK_TIMEOUT", error, 1]);
    await assert.rejects(deliveries[0].ack(), error);
    finish.resolve();
    await populated("/q/items", 0);
    assert.equal(deliveries.length, 2);
  });

  story("interrupted items retry one at a time, and on their last attempt alone", async ({ zk, populated }) => {
    for (const attemptsMax of [3, 2]) {
      await Promise.all(Array.from({ length: 12 }, () => enqueue(zk, "/q", "")));
      await interrupt(zk, 4);
      const running = new Set<{ attempt: number }>();
      const company: number[] = [];
      const task = async (delivery) => {
        const attempts = [...running.add(delivery)].map(({ attempt }) => attempt);
        if (attempts.includes(2)) company.push(attempts.filter((each) => each === 2 || attemptsMax === 2).length);
        await zk.sync();
        running.delete(delivery);
      };
      const worker = await processQueue(zk, "/q", task, { concurrency: 8, attemptsMax });
      await populated("/q/items", 0);
      await worker.close();
      assert.ok(company.length >= 4);
      assert.deepEqual([Math.max(...company), await deadItems(zk, "/q")], [1, []]);
    }
  });

  story("an interrupted item that hangs holds up the others for only a minute", async ({ zk, populated }) => {
    for (const item of ["hangs", "next"]) await enqueue(zk, "/q", item);
    await interrupt(zk, 2);
    const minuteTimer = deferred<() => void>();
    const setTimer = (delayMs, task) => {
      if (delayMs === 60_000) minuteTimer.resolve(task);
      return zk.runtime.setTimer(delayMs, task);
    };
    const task = ({ data }) => (`${data}` === "hangs" ? deferred().promise : undefined);
    const timed = altered(zk, { runtime: { ...zk.runtime, setTimer } });
    await processQueue(timed, "/q", task, { concurrency: 2, attemptsMax: 2 });
    const fire = await minuteTimer.promise;
    await populated("/q/items", 2);
    fire();
    await populated("/q/items", 1);
  });

  story("an item whose last attempt died with its process is dead", async ({ zk, faulty, populated }) => {
    await enqueue(zk, "/q", "killer");
    const doomed = await faulty();
    const started = deferred();
    const task = ({ signal }) => {
      started.resolve();
      return once(signal, "abort");
    };
    await processQueue(doomed.zk, "/q", task, { attemptsMax: 1 });
    await started.promise;
    await doomed.expire();
    await populated("/q/dead", 1);
    const [{ attempts, error }] = await deadItems(zk, "/q");
    assert.deepEqual([attempts, /^TaskInterruptedError/.test(error)], [1, true]);
  });

  story("an item dies although a crash has left its copy among the dead", async ({ zk, until }) => {
    const { id } = await enqueue(zk, "/q", "job");
    await zk.create(`/q/dead/${id}`, '[1,""]\njob', { parents: true });
    const failures: string[] = [];
    const worker = await processQueue(zk, "/q", fail, { attemptsMax: 1 });
    worker.on("failure", ({ code }) => code && failures.push(code));
    await until(async () => failures.length > 0 || (await zk.children("/q/items")).length === 0);
    assert.deepEqual([failures, (await deadItems(zk, "/q")).map(({ data }) => `${data}`)], [[], ["job"]]);
  });

  story("close() waits for a running task, and after its limit says so and lets the item go", async ({ zk }) => {
    for (const closeTimeoutMs of [20_000, 10]) {
      await enqueue(zk, "/q", "");
      const [started, finish, failures] = [deferred<AbortSignal>(), deferred(), []];
      const task = ({ signal }) => {
        started.resolve(signal);
        return finish.promise;
      };
      const worker = await processQueue(zk, "/q", task, { closeTimeoutMs });
      worker.on("failure", ({ code }) => failures.push(code));
      const signal = await started.promise;
      const closing = tracked(worker.close());
      if (closeTimeoutMs > 10) {
        await zk.sync();
        assert.deepEqual([closing.settled, signal.aborted], [false, false]);
        finish.resolve();
      }
      await closing.promise;
      const left = [(await zk.children("/q/items")).length, await zk.children("/q/claims"), failures];
      assert.deepEqual(left, closeTimeoutMs > 10 ? [0, [], []] : [1, [], ["TASK_TIMEOUT"]]);
    }
  });

  for (const version of [0, 1]) {
    story(`an item that close() hands back unstarted is as it was, after ${version} interruptions`, async ({ zk }) => {
      const { id } = await enqueue(zk, "/q", "job");
      if (version > 0) await interrupt(zk, 1);
      const closed = deferred();
      const multi = (operations) => {
        if (operations[0]?.type === "set") queueMicrotask(() => closed.resolve(worker.close()));
        return zk.multi(operations);
      };
      const worker = await processQueue(altered(zk, { multi }), "/q", assert.fail);
      await closed.promise;
      assert.deepEqual([await zk.children("/q/items"), await zk.children("/q/claims")], [[id], []]);
      const { attempt, data } = await (await consume(zk, "/q")).take();
      assert.deepEqual([attempt, `${data}`], [version + 1, "job"]);
    });
  }

  for (const part of ["request", "reply"] as const) {
    story(`a lost ${part} neither drops nor doubles a failed attempt`, async ({ faulty, populated }) => {
      const { zk, wire } = await faulty();
      await enqueue(zk, "/q", "");
      const attempts: number[] = [];
      const task = ({ attempt }) => {
        attempts.push(attempt);
        void wire.lose(part, Opcode.multi);
        fail();
      };
      await processQueue(zk, "/q", task, { attemptsMax: 2, backoffMs: 0 });
      await populated("/q/dead", 1);
      assert.deepEqual([attempts, await zk.children("/q/items")], [[1, 2], []]);
    });
  }

  story("the largest item that enqueue takes can fail and die", async ({ client, populated }) => {
    const zk = await client({ requestBytesMax: 50_000 });
    let bytes = 50_000;
    const isTaken = () => enqueue(zk, "/q", Buffer.alloc(bytes)).then(Boolean, () => false);
    while (!(await isTaken())) bytes -= 20;
    await processQueue(zk, "/q", fail, { attemptsMax: 2, backoffMs: 0 });
    await populated("/q/dead", 1);
    assert.equal((await deadItems(zk, "/q"))[0].data.length, bytes);
  });
}
