import assert from "node:assert/strict";
import { Opcode } from "@pocketzoo/protocol";
import { consume, enqueue } from "@pocketzoo/recipes";
import type { Story } from "../client/target.ts";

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
