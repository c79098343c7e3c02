import assert from "node:assert/strict";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as recipes from "@pocketzoo/recipes";
import { type Story, tracked } from "../client/target.ts";

const { acquirePermit, lock, lockAll, readLock, tryAcquirePermit, tryLock, withLocks, withPermit, writeLock } = recipes;

export function lockKindStories(story: Story) {
  story("readers share, a writer waits for all of them, and later readers wait for it", async ({ zk, populated }) => {
    const [first, second] = [await readLock(zk, "/rw"), await readLock(zk, "/rw")];
    assert.equal(await recipes.tryWriteLock(zk, "/rw"), null);
    const writer = tracked(writeLock(zk, "/rw"));
    await populated("/rw", 3);
    const late = tracked(Promise.all([readLock(zk, "/rw"), readLock(zk, "/rw")]));
    await populated("/rw", 5);

    await second.release();
    assert.equal(await recipes.tryReadLock(zk, "/rw"), null);
    assert.equal(writer.settled, false);
    await first.release();
    const writing = await writer.promise;
    assert.equal(late.settled, false);
    await writing.release();
    assert.ok((await late.promise).every((grant) => grant.held && grant.token > writing.token));
  });

  story("a writer never overlaps anyone under churn, and an upgrade fails clearly", async ({ zk, client }) => {
    const inside = { readers: 0, writers: 0 };
    const visit = async (kind: "readers" | "writers") => {
      inside[kind]++;
      await nextTurn();
      assert.ok(inside.writers === 0 || (inside.writers === 1 && inside.readers === 0));
      inside[kind]--;
    };
    const churn = async (_: unknown, offset: number) => {
      const own = await client();
      for (let round = offset; round < offset + 12; round++) {
        if (round % 3 === 0) await recipes.withWriteLock(own, "/rw", () => visit("writers"));
        else await recipes.withReadLock(own, "/rw", () => visit("readers"));
      }
    };
    await Promise.all(Array.from({ length: 5 }, churn));
    await assert.rejects(
      recipes.withReadLock(zk, "/rw", () => writeLock(zk, "/rw")),
      { code: "LOCK_REENTRY" },
    );
  });

  story(
    "a semaphore admits its number, and frees a waiter whichever holder leaves",
    async ({ zk, faulty, populated }) => {
      const options = { permits: 2 };
      const dying = await faulty();
      const [oldest, newest] = [await acquirePermit(dying.zk, "/s", options), await acquirePermit(zk, "/s", options)];
      assert.equal(await tryAcquirePermit(zk, "/s", options), null);
      const waiting = tracked(acquirePermit(zk, "/s", options));
      await populated("/s/leases", 3);
      assert.equal(waiting.settled, false);
      await dying.expire();
      assert.deepEqual([oldest.held, newest.held, (await waiting.promise).held], [false, true, true]);

      const stop = new AbortController();
      const quitters = [1, 2].map(() => acquirePermit(zk, "/s", { ...options, signal: stop.signal }));
      await Promise.all([populated("/s/locks", 2), populated("/s/leases", 3)]);
      stop.abort();
      await Promise.all(quitters.map((quitter) => assert.rejects(quitter, { name: "AbortError" })));
      await Promise.all([populated("/s/locks", 0), populated("/s/leases", 2)]);
    },
  );

  story("permits are never over-issued, and cannot all be awaited by their own holder", async ({ zk }) => {
    let holders = 0;
    const use = async () => {
      assert.ok(++holders <= 3);
      await Promise.all([zk.sync(), zk.set("/", "")]);
      holders--;
    };
    await Promise.all(Array.from({ length: 20 }, () => withPermit(zk, "/s", use, { permits: 3 })));
    const nest = () => withPermit(zk, "/s", nest, { permits: 3 });
    await assert.rejects(nest(), { code: "LOCK_REENTRY" });
    await assert.rejects(acquirePermit(zk, "/s", { permits: 0 }), { code: "INVALID_OPTION" });
  });

  story("several locks named in opposite orders do not deadlock", async ({ client }) => {
    const tokens: bigint[] = [];
    const transfer = async (paths: string[]) => {
      const zk = await client();
      for (let round = 0; round < 8; round++)
        await withLocks(zk, paths, (grant) => tokens.push(grant.tokens.get("/b")));
    };
    await Promise.all([transfer(["/a", "/b"]), transfer(["/b", "/a", "/b"]), transfer(["/c", "/b"])]);
    assert.equal(tokens.filter((token, i) => token > (tokens[i - 1] ?? 0n)).length, 24);
  });

  story("a task under several locks is told of a deletion that only the release finds", async ({ zk }) => {
    const deleting = withLocks(zk, ["/a", "/b"], async () => {
      const [name] = await zk.children("/b");
      void zk.delete(`/b/${name}`);
    });
    await assert.rejects(deleting, { code: "LOCK_LOST", message: /its node was deleted/ });
  });

  story("several locks are lost together, and given back when the wait is cancelled", async ({ zk, populated }) => {
    const joint = await lockAll(zk, ["/a", "/b"]);
    await joint.commit([{ type: "create", path: "/done" }]);
    await zk.delete(`/b/${await populated("/b", 1)}`);
    assert.deepEqual([joint.held, joint.signal.reason.code], [false, "LOCK_LOST"]);
    await populated("/a", 0);

    await lock(zk, "/b");
    const stop = new AbortController();
    const waiting = lockAll(zk, ["/a", "/b"], stop);
    await populated("/b", 2);
    stop.abort();
    await assert.rejects(waiting, { name: "AbortError" });
    assert.notEqual(await tryLock(zk, "/a"), null);
  });
}
