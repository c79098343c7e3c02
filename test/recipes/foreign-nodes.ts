import assert from "node:assert/strict";
import { once } from "node:events";
import { baseName } from "@pocketzoo/client";
import * as recipes from "@pocketzoo/recipes";
import { type Story, tracked } from "../client/target.ts";
import { altered } from "../support/altered.ts";

const { acquirePermit, campaign, lock, readLock, tryAcquirePermit, tryLock, withLock, writeLock } = recipes;
const ONE = { permits: 1 };
const SEQUENTIAL = { ephemeral: true, sequential: true, parents: true };

const WAITING = {
  lock,
  readLock,
  writeLock,
  lockAll: (zk, path) => recipes.lockAll(zk, [path]),
  acquirePermit: (zk, path) => acquirePermit(zk, path, ONE),
};
const ALL = {
  ...WAITING,
  tryLock,
  tryReadLock: recipes.tryReadLock,
  tryWriteLock: recipes.tryWriteLock,
  tryAcquirePermit: (zk, path) => tryAcquirePermit(zk, path, ONE),
  campaign,
};

const naming = (path: string) => (error) =>
  error instanceof recipes.ForeignNodeError && error.path === path && error.message.includes(path);

export function foreignNodeStories(story: Story) {
  story("every recipe refuses an unknown child by name, and leaves nothing beside it", async ({ zk, populated }) => {
    for (const name of ["5c1d0e", "order-0000000007", "a-lock-12", "a-lock-0000000000.pocketzoo-hand-over"]) {
      const foreign = await zk.create(`/path/${name}`, "", { parents: true });
      for (const take of Object.values(ALL)) await assert.rejects(take(zk, "/path"), naming(foreign));
      await populated("/path", 1);
      await zk.delete(foreign);
    }
    for (const child of ["leases", "locks"]) {
      const foreign = await zk.create(`/${child}/${child}/unknown`, "", { parents: true });
      await assert.rejects(acquirePermit(zk, `/${child}`, ONE), naming(foreign));
    }
  });

  story("a Curator recipe that would not wait for ours is refused", async ({ zk }) => {
    const pairs = [
      [tryLock, "__WRIT__"],
      [tryLock, "latch-"],
      [readLock, "lock-"],
      [campaign, "__READ__"],
    ] as const;
    for (const [index, [take, kind]] of pairs.entries()) {
      const foreign = await zk.create(`/path-${index}/_c_1b4e28ba-${kind}`, "", SEQUENTIAL);
      await assert.rejects(take(zk, `/path-${index}`), naming(foreign));
    }
  });

  for (const length of [1, 100]) {
    story(`a child that appears behind ${length} waiters is refused by each`, async ({ zk, client, populated }) => {
      const holder = await lock(zk, "/lock");
      const other = await client();
      const refusals = Array.from({ length }, () => assert.rejects(lock(other, "/lock"), naming("/lock/late")));
      await populated("/lock", length + 1);
      await other.sync();
      await zk.multi([
        { type: "create", path: "/lock/late" },
        { type: "delete", path: holder.path },
      ]);
      await Promise.all(refusals);
    });
  }

  story("a child that appears beside a semaphore's waiter is refused", async ({ zk, populated }) => {
    const holder = await acquirePermit(zk, "/s", ONE);
    const refusal = assert.rejects(acquirePermit(zk, "/s", ONE), naming("/s/late"));
    await populated("/s/leases", 2);
    await Promise.all([zk.create("/s/late"), holder.release(), refusal]);
  });

  story("a child that appears beside a holder ends its grant", async ({ zk, until }) => {
    const hold = async ([name, take]) => {
      const { signal } = await take(zk, `/${name}`);
      await until(() => zk.checkWatches(`/${name}`));
      await Promise.all([once(signal, "abort"), zk.create(`/${name}/late`)]);
      assert.equal(signal.reason.code, "LOCK_LOST");
      assert.ok(naming(`/${name}/late`)(signal.reason.cause));
    };
    await Promise.all(Object.entries(WAITING).map(hold));
  });

  story("a leader steps down for a foreign child, and leads again once it is gone", async ({ zk }) => {
    const candidate = await campaign(zk, "/election");
    const term = await candidate.elected();
    const [[failure]] = await Promise.all([once(candidate, "failure"), zk.create("/election/late")]);
    assert.deepEqual([naming("/election/late")(failure), term.held], [true, false]);
    await zk.delete("/election/late");
    assert.ok((await candidate.elected()).token > term.token);
  });

  story("a candidate's name sorts rightly among selectors that arrive as it joins", async ({ zk }) => {
    const selectors: string[] = [];
    const arrive = async () => selectors.push(baseName(await zk.create("/election/_c_1b4e-lock-", "", SEQUENTIAL)));
    async function createWithStat(...details) {
      while (details[2].sequential && selectors.length < 2) await arrive();
      return zk.createWithStat(...details);
    }
    await campaign(altered(zk, { createWithStat }), "/election");
    await arrive();

    const selectorOrder = (await zk.children("/election")).map((name) => name.split("lock-").at(-1)).sort();
    assert.equal(selectorOrder.length, 4);
    assert.match(selectorOrder[2], /__lock__/);
  });

  story("a holder of release 0.1.0 excludes ours, and its release passes the lock on", async ({ zk, populated }) => {
    for (const kind of ["lock-", "__WRIT__", "__READ__", "latch-"]) {
      const old = await zk.create(`/lock/1x2y3z-${kind}`, "", SEQUENTIAL);
      const waiters = tracked(Promise.all(Array.from({ length: 70 }, () => withLock(zk, "/lock", () => {}))));
      await populated("/lock", 71);
      assert.equal(waiters.settled, false);
      const marker = `${old}.pocketzoo-hand-over`;
      await zk.multi([
        { type: "create", path: marker },
        { type: "delete", path: marker },
        { type: "delete", path: old },
      ]);
      await waiters.promise;
    }
  });
}
