import assert from "node:assert/strict";
import { Opcode } from "@pocketzoo/protocol";
import { counter, enterBarrier, lowerBarrier, passBarrier, raiseBarrier, uniqueId } from "@pocketzoo/recipes";
import { type Story, tracked } from "../client/target.ts";

export function coordinationStories(story: Story) {
  story("a barrier holds until it is lowered, however briefly", async ({ zk, client, until }) => {
    const waiter = await client();
    await passBarrier(waiter, "/gate");
    await raiseBarrier(zk, "/gate");
    await raiseBarrier(zk, "/gate");
    const passing = tracked(passBarrier(waiter, "/gate"));
    await until(() => waiter.checkWatches("/gate"));
    assert.equal(passing.settled, false);
    await Promise.all([lowerBarrier(zk, "/gate"), raiseBarrier(zk, "/gate")]);
    await passing.promise;
    assert.equal(await waiter.checkWatches("/gate"), false);
  });

  story("a double barrier keeps its members in step, round after round", async ({ client, populated }) => {
    const [size, rounds] = [4, 4];
    const arrived = Array(rounds).fill(0);
    const finished = Array(rounds).fill(0);
    const member = async () => {
      const zk = await client();
      for (let i = 0; i < rounds; i++) {
        arrived[i]++;
        const round = await enterBarrier(zk, "/step", { size });
        assert.equal(arrived[i], size);
        await zk.sync();
        finished[i]++;
        await round.leave();
        assert.equal(finished[i], size);
      }
    };
    await Promise.all(Array.from({ length: size }, member));
    await populated("/step", 0);
  });

  story(
    "a member that gave up is not counted, and one that died is not waited for",
    async ({ zk, faulty, populated }) => {
      const stop = new AbortController();
      const quitting = enterBarrier(zk, "/step", { size: 2, signal: stop.signal });
      await populated("/step", 1);
      stop.abort();
      await assert.rejects(quitting, { name: "AbortError" });
      const entering = tracked(enterBarrier(zk, "/step", { size: 2 }));
      await populated("/step", 1);
      const dying = await faulty();
      assert.equal(entering.settled, false);

      dying.wire.lose("reply", Opcode.multi);
      const doomed = await enterBarrier(dying.zk, "/step", { size: 2 });
      const leaving = tracked((await entering.promise).leave());
      await populated("/step", 1);
      assert.equal(leaving.settled, false);
      await Promise.all([dying.expire(), leaving.promise]);
      assert.equal(doomed.signal.aborted, true);
    },
  );

  story("members that arrive together cost one start, and a few requests each", async ({ faulty }) => {
    const size = 40;
    const { zk, wire } = await faulty();
    await zk.create("/step");

    const rounds = await Promise.all(Array.from({ length: size }, () => enterBarrier(zk, "/step", { size })));

    assert.equal(wire.count(Opcode.multi), 1);
    assert.ok(wire.count(Opcode.exists) <= 3 * size, `${wire.count(Opcode.exists)} stats`);
    await Promise.all(rounds.map((round) => round.leave()));
  });

  story("when the latest arrival goes before it has started a round, another does", async (stage) => {
    const { zk, faulty, populated, until } = stage;
    await Promise.all([1, 2].map(() => enterBarrier(zk, "/step", { size: 2 })));
    const { zk: early, wire } = await faulty();
    const entering = tracked(Promise.all([1, 2].map(() => enterBarrier(early, "/step", { size: 2 }))));
    await wire.lose("reply", Opcode.create2, { isolate: true });
    await populated("/step", 4);
    const latest = await zk.create("/step/x-member-", "", { ephemeral: true, sequential: true });
    wire.heal();
    await until(() => early.checkWatches(latest));
    assert.equal(entering.settled, false);

    await zk.delete(latest);

    await Promise.all((await entering.promise).map((round) => round.leave()));
  });

  story("rounds that overlap each start full, and each waits only for its own members", async ({ zk, populated }) => {
    const enter = () => enterBarrier(zk, "/step", { size: 3 });
    const [first, second] = [await Promise.all([enter(), enter(), enter()]), [enter(), enter(), enter()]];
    const surplus = tracked(enter());

    await Promise.all((await Promise.all(second)).map((round) => round.leave()));
    const leaving = tracked(Promise.all(first.slice(1).map((round) => round.leave())));
    await populated("/step", 2);
    assert.equal(leaving.settled, false);
    await Promise.all([first[0].leave(), leaving.promise]);

    assert.equal(surplus.settled, false);
    await Promise.all([enter(), enter(), surplus.promise]);
  });

  story("a round starts and ends past the end of the sequence numbers", async ({ zk, populated }) => {
    const stuck = await zk.create("/step/x-member-2147483647", "", { ephemeral: true, parents: true });
    const round = await enterBarrier(zk, "/step", { size: 2 });
    await zk.create("/step/y-member-2147483647", "", { ephemeral: true });
    const leaving = tracked(round.leave());
    await populated("/step", 2);
    assert.equal(leaving.settled, false);

    await zk.delete(stuck);

    await leaving.promise;
  });

  story("additions through one client never conflict, even through several objects", async ({ faulty }) => {
    const { zk, wire } = await faulty();

    await Promise.all(Array.from({ length: 30 }, () => counter(zk, "/hits").add()));

    assert.deepEqual([await counter(zk, "/hits").get(), wire.count(Opcode.multi)], [30, 30]);
  });

  story("a counter counts each addition once, whatever is lost", async ({ zk, faulty, populated }) => {
    const add = async (part: "request" | "reply") => {
      const own = await faulty();
      const hits = counter(own.zk, "/stats/hits");
      own.wire.lose(part, Opcode.multi);
      return Promise.all(Array.from({ length: 10 }, () => hits.add()));
    };
    const sums = (await Promise.all([add("reply"), add("request"), add("reply")])).flat();
    const hits = counter(zk, "/stats/hits");
    assert.deepEqual([new Set(sums).size, await hits.get()], [30, 30]);
    assert.deepEqual([await hits.compareAndSet(29, 0), await hits.compareAndSet(30, -5)], [false, true]);
    assert.equal(await hits.add(-1), -6);
    await assert.rejects(hits.add(0.5), { code: "INVALID_OPTION" });
    await populated("/stats/hits", 0);
  });

  story("an addition whose reply and session are both lost says so, and is not repeated", async ({ faulty }) => {
    const { zk, wire, expire } = await faulty();
    const hits = counter(zk, "/hits");
    const adding = assert.rejects(hits.add(), { code: "OUTCOME_UNKNOWN" });
    await wire.lose("reply", Opcode.multi, { isolate: true });
    await Promise.all([expire(), adding]);
    assert.equal(await hits.get(), 1);
  });

  story("ids are unique and rise", async ({ zk, faulty }) => {
    const other = await faulty();
    other.wire.lose("reply", Opcode.setData);
    const ids = await Promise.all(Array.from({ length: 40 }, (_, i) => uniqueId(i % 2 ? zk : other.zk, "/orders")));
    const later = await uniqueId(zk, "/orders");
    assert.equal(new Set(ids.filter((id) => id < later)).size, 40);
  });
}
