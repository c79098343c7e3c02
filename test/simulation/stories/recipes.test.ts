import assert from "node:assert/strict";
import { test } from "node:test";
import { lock, rateLimiter, tryLock, withLock } from "@pocketzoo/recipes";
import { tracked } from "../../client/target.ts";
import { altered } from "../../support/altered.ts";
import { Story } from "./story.ts";

test("a failed multi changes nothing and fires no watch, whatever its nodes are called", async () => {
  for (const [seed, suffix] of [".pocketzoo-hand-over", ".first", "-lock-0000000009"].entries()) {
    const story = await Story.begin({ voters: 3 }, seed + 1);
    const [owner, other] = [await story.client(story.leader), await story.client(story.followers[0])];
    const grant = await story.finish(lock(owner, "/lock"));
    const waiting = tracked(lock(other, "/lock"));
    await story.until(() => story.machines.every(({ logic }) => logic.tree.children("/lock")?.length === 2));
    const names = await story.finish(other.children("/lock"));
    const marker = grant.path + suffix;
    const events = [];
    const watch = (event) => events.push(event);
    await story.finish(
      Promise.all([
        other.children("/lock", { watch }),
        other.exists(grant.path, { watch }),
        other.exists(marker, { watch }),
      ]),
    );
    const release = [
      { type: "create", path: marker },
      { type: "delete", path: marker },
      { type: "delete", path: grant.path },
    ];

    for (let count = 1; count <= release.length; count++) {
      const failing = owner.multi([...release.slice(0, count), { type: "check", path: "/lock", version: 99 }]);
      await story.finish(assert.rejects(failing, { code: "BAD_VERSION" }));
    }
    await story.world.run(3000);

    assert.deepEqual([names.length, events, grant.held, waiting.settled], [2, [], true, false]);
    for (const { logic } of story.machines) assert.deepEqual(logic.tree.children("/lock").toSorted(), names.toSorted());
  }
});

test("a listing from a peer that is further ahead grants nothing before the waiter's own peer has caught up", async () => {
  const story = await Story.begin({ voters: 3 });
  const [lagging] = story.followers;
  const [holder, behind] = [await story.client(story.leader), await story.client(lagging)];
  const ahead = altered(await story.client(story.leader), { runtime: behind.runtime });
  await story.finish(holder.create("/value", "old"));
  const grant = await story.finish(lock(holder, "/lock"));
  const stop = new AbortController();
  story.world.watch(lock(ahead, "/lock", { signal: stop.signal }).catch(() => {}));
  await story.world.run(200);
  let isStaged = false;
  /** Between the waiter's create and its listing, the lock is released unknown to its peer, and another client lists. */
  async function createWithStat(...details) {
    const created = await behind.createWithStat(...details);
    story.separate([lagging]);
    stop.abort();
    await Promise.all([holder.set("/value", "new"), grant.release()]);
    await ahead.sync();
    await tryLock(ahead, "/lock");
    isStaged = true;
    return created;
  }

  const seen = withLock(altered(behind, { createWithStat }), "/lock", () => story.read(lagging, "/value"));
  await story.until(() => isStaged);
  await story.world.run(50);
  story.heal();

  assert.equal(await story.finish(seen), "new");
});

test("ten clients that each take one permit after another get most of the rate", async () => {
  const story = await Story.begin({ voters: 3 });
  const stop = new AbortController();
  let count = 0;
  const takeAll = async (zk) => {
    const limiter = rateLimiter(zk, "/limit", { rate: 1000, perMs: 1000 });
    for (; ; count++) await limiter.take({ signal: stop.signal });
  };
  for (let index = 0; index < 10; index++) takeAll(await story.client(story.machines[index % 3])).catch(() => {});
  await story.world.run(4000);
  count = 0;

  await story.world.run(2000);

  stop.abort();
  assert.ok(count > 1200 && count <= 2000, `${count} permits in two simulated seconds`);
});
