import assert from "node:assert/strict";
import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { baseName, Permission } from "@pocketzoo/client";
import { Opcode } from "@pocketzoo/protocol";
import { lock, tryLock, withLock } from "@pocketzoo/recipes";
import { type Story, tracked } from "../client/target.ts";
import type { Wire } from "../client/wire.ts";
import { altered } from "../support/altered.ts";
import { renewalOf } from "../support/leases.ts";

async function collectGarbage() {
  await nextTurn();
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
}

/** A waiter reads its own node once, and a blocker's each time it starts to watch one. */
function reads(wire: Wire) {
  return wire.count(Opcode.getData);
}

export function mutexStories(story: Story) {
  story("contenders hold the mutex one at a time, with rising tokens", async ({ client, populated }) => {
    let holders = 0;
    let lastToken = 0n;
    const contend = async () => {
      const zk = await client();
      for (let round = 0; round < 15; round++) {
        await withLock(zk, "/lock", async (grant) => {
          assert.deepEqual([++holders, grant.held, grant.token > lastToken], [1, true, true]);
          lastToken = grant.token;
          await nextTurn();
          holders--;
        });
      }
    };
    await Promise.all(Array.from({ length: 6 }, contend));
    await populated("/lock", 0);
  });

  story("waiters are served in order, with about one listing each", async ({ faulty, populated }) => {
    const { zk, wire } = await faulty();
    const first = await lock(zk, "/lock");
    const order: number[] = [];
    const waiters = Array.from({ length: 20 }, (_, i) => withLock(zk, "/lock", () => order.push(i)));
    await populated("/lock", 21);
    await first.release();
    await Promise.all(waiters);
    assert.deepEqual(order, [...waiters.keys()]);
    assert.ok(wire.count(Opcode.getChildren2) <= 24);
  });

  story("a waiter does not keep the listing of its queue", async ({ zk, faulty, until }) => {
    const holder = await lock(zk, "/lock");
    const { zk: waiter, wire } = await faulty();
    const listings: WeakRef<string[]>[] = [];
    const childrenWithStat = waiter.childrenWithStat.bind(waiter);
    waiter.childrenWithStat = async (path, options) => {
      const result = await childrenWithStat(path, options);
      listings.push(new WeakRef(result.children));
      return result;
    };
    const waiting = lock(waiter, "/lock");
    await until(() => reads(wire) === 2);

    await collectGarbage();

    assert.deepEqual(
      listings.map((listing) => listing.deref()),
      [undefined],
    );
    await holder.release();
    await waiting;
  });

  story("a grant's signal is Node's own, whenever it is first read", async ({ zk }) => {
    const [early, late] = [await lock(zk, "/early"), await lock(zk, "/late")];
    const { signal } = early;
    const derived = AbortSignal.any([signal]);

    await Promise.all([early.release(), late.release()]);

    assert.equal(early.signal, signal);
    assert.equal(derived.reason.code, "LOCK_RELEASED");
    assert.equal(AbortSignal.any([late.signal]).reason.code, "LOCK_RELEASED");
  });

  story("a release from inside the grant's own listener waits for the node too", async ({ faulty }) => {
    const { zk, wire } = await faulty();
    const grant = await lock(zk, "/lock");
    let inner: ReturnType<typeof tracked>;
    grant.signal.addEventListener("abort", () => {
      inner = tracked(grant.release());
    });

    await Promise.all([wire.lose("request", Opcode.delete, { isolate: true }), void grant.release()]);

    assert.equal(inner.settled, false);
    wire.heal();
    await inner.promise;
    assert.equal(await zk.exists(grant.path), null);
  });

  story("a grant's node has Curator's name, and its czxid is the token", async ({ zk }) => {
    const grant = await lock(zk, "/lock", { data: "me" });
    const { data, stat } = await zk.get(grant.path);
    assert.match(baseName(grant.path), /-lock-\d{10}$/);
    assert.deepEqual([String(data), stat.czxid], ["me", grant.token]);
    assert.equal(await tryLock(zk, "/lock"), null);
    assert.equal((await zk.children("/lock")).length, 1);

    const released = grant.release();
    assert.deepEqual([grant.held, grant.signal.reason.code], [false, "LOCK_RELEASED"]);
    await Promise.all([released, grant.release()]);
    assert.equal((await tryLock(zk, "/lock"))?.held, true);
  });

  story("Curator's and kazoo's nodes are blockers", async ({ zk }) => {
    await zk.create("/lock");
    for (const prefix of ["_c_1b4e28ba-2fa1-lock-", "5c1d0e__lock__"]) {
      const foreign = await zk.create(`/lock/${prefix}`, "", { ephemeral: true, sequential: true });
      assert.equal(await tryLock(zk, "/lock"), null);
      const waiting = lock(zk, "/lock");
      await zk.delete(foreign);
      await (await waiting).release();
    }
  });

  story("past the end of the sequence numbers, the older node goes first", async ({ zk }) => {
    for (const name of ["a-lock-2147483647", "b-lock--2147483648", "c-lock--000000001", "d-lock-2147483000"]) {
      await zk.create(`/lock/${name}`, "", { parents: true });
      assert.equal(await tryLock(zk, "/lock"), null, name);
      await zk.delete(`/lock/${name}`);
    }
  });

  story("a waiter that gives up leaves nothing, and does not pass on a turn it never had", async (stage) => {
    const { zk, faulty, populated, until } = stage;
    const holder = await lock(zk, "/lock");
    const [quitter, patient] = [await faulty(), await faulty()];
    const stop = new AbortController();
    const quitting = lock(quitter.zk, "/lock", stop);
    await populated("/lock", 2);
    const waiting = tracked(lock(patient.zk, "/lock"));
    await until(() => reads(patient.wire) === 2);

    stop.abort(new Error("too slow"));
    await assert.rejects(quitting, /too slow/);
    await populated("/lock", 2);
    await until(() => reads(patient.wire) === 3);
    // That read has been sent, but its watch must be set before the change.
    await patient.zk.sync();
    await zk.set(holder.path, "a change is not a departure");
    await until(() => reads(patient.wire) === 4);
    assert.equal(waiting.settled, false);
    await holder.release();
    assert.equal((await waiting.promise).held, true);
  });

  story("a cancelled wait takes its watches off the server", async ({ zk, faulty, populated, until }) => {
    const holder = await lock(zk, "/lock");
    const { zk: quitter, wire } = await faulty();
    const stop = new AbortController();
    const quitting = assert.rejects(lock(quitter, "/lock", stop), { name: "AbortError" });
    await until(() => reads(wire) === 2);
    stop.abort();
    await quitting;
    await populated("/lock", 1);
    await quitter.sync();
    assert.equal(await quitter.removeWatches(holder.path), false);
  });

  for (const part of ["request", "reply"] as const) {
    story(`a lost create ${part} leaves one node, and a lost delete ${part} none`, async ({ faulty }) => {
      const { zk, wire } = await faulty();
      await zk.create("/lock");
      const [grant] = await Promise.all([lock(zk, "/lock"), wire.lose(part, Opcode.create2)]);
      assert.deepEqual(await zk.children("/lock"), [baseName(grant.path)]);
      await Promise.all([wire.lose(part, Opcode.delete), grant.release()]);
      assert.deepEqual(await zk.children("/lock"), []);
    });
  }

  story("a wait cancelled while its create is unanswered leaves no orphan", async ({ zk, faulty, populated }) => {
    const { zk: quitter, wire } = await faulty();
    await zk.create("/lock");
    const stop = new AbortController();
    const quitting = lock(quitter, "/lock", stop);
    await wire.lose("reply", Opcode.create2, { isolate: true });
    stop.abort();
    await assert.rejects(quitting, { name: "AbortError" });
    await populated("/lock", 1);
    wire.heal();
    await populated("/lock", 0);
  });

  story("a holder that is cut off knows before anyone else gets the lock", async ({ zk, faulty }) => {
    const cutOff = await faulty({ sessionTimeoutMs: 1500 });
    const scoped = withLock(cutOff.zk, "/lock", async (grant) => {
      cutOff.wire.isolate();
      const next = await lock(zk, "/lock");
      assert.deepEqual([grant.held, grant.signal.reason.code, next.token > grant.token], [false, "LOCK_LOST", true]);
    });
    await assert.rejects(scoped, (error) => error.code === "LOCK_LOST" && error.cause === undefined);
  });

  story("a grant outlasts a reconnection, and its lease is renewed after it", async ({ faulty, until }) => {
    const { zk, wire } = await faulty();
    const grant = await lock(zk, "/lock");
    wire.cut();
    await once(zk, "connected");
    await zk.sync();
    await until(renewalOf(zk.session));
    assert.equal(grant.held, true);
  });

  story(
    "a clock that jumps ends the grant at once and for good, and its node goes",
    async ({ t, target, faulty, populated }) => {
      if (target.connectString === undefined) return t.skip("in-process, the peer's worker reads the clocks");
      const { zk, clock } = await faulty();
      const grant = await lock(zk, "/lock");
      clock.aheadMs = zk.session.timeoutMs;
      assert.equal(grant.held, false);
      assert.match(grant.signal.reason.message, /the wall clock stepped forward/);
      clock.aheadMs = 0;
      assert.equal(grant.held, false);
      await populated("/lock", 0);
    },
  );

  story("a waiter joins the queue again after its session expires", async ({ zk, faulty, populated }) => {
    const holder = await lock(zk, "/lock");
    const waiter = await faulty();
    const waiting = lock(waiter.zk, "/lock");
    await populated("/lock", 2);
    await waiter.expire();
    await holder.release();
    assert.equal((await waiter.zk.exists((await waiting).path))?.ephemeralOwner, waiter.zk.session.id);
  });

  story("writes through a grant commit only while its node exists", async ({ zk }) => {
    const grant = await lock(zk, "/lock");
    assert.deepEqual(await grant.commit([{ type: "create", path: "/a" }]), [{ type: "create", path: "/a" }]);
    await assert.rejects(grant.commit([{ type: "create", path: "/a" }]), { code: "NODE_EXISTS", operationIndex: 0 });
    const deleting = zk.delete(grant.path);
    await assert.rejects(grant.commit([{ type: "delete", path: "/a" }]), { code: "LOCK_LOST" });
    await deleting;
    assert.deepEqual([grant.held, (await zk.exists("/a")) !== null], [false, true]);
  });

  story("a holder hears that its node was deleted, however brief it is and whatever it reads", async (stage) => {
    const { zk, until } = stage;
    const deleting = withLock(zk, "/lock", ({ path }) => void zk.delete(path));
    await assert.rejects(deleting, { code: "LOCK_LOST", message: /its node was deleted/ });

    const polled = await lock(zk, "/lock");
    await zk.delete(polled.path);
    await until(() => !polled.held);

    const { path, signal } = await lock(zk, "/lock");
    await Promise.all([once(signal, "abort"), zk.delete(path)]);
    assert.deepEqual([polled.signal.reason.code, signal.reason.code], ["LOCK_LOST", "LOCK_LOST"]);
  });

  story("a brief task that fails after its node was deleted is told of the loss", async ({ zk }) => {
    const cause = new Error("the task's own");
    const failing = withLock(zk, "/lock", ({ path }) => {
      void zk.delete(path);
      throw cause;
    });
    await assert.rejects(failing, { code: "LOCK_LOST", cause });
  });

  story("a node that is deleted as it joins does not take another's for its own", async ({ zk, client }) => {
    const other = await client();
    await other.create("/lock/other-lock-", "", { ephemeral: true, sequential: true, parents: true });
    let replaced: Promise<unknown> | undefined;
    function createWithStat(...details) {
      const created = zk.createWithStat(...details);
      replaced ??= created.then(({ path }) => zk.delete(path));
      return created;
    }
    const exists = (path: string) => replaced.then(() => zk.exists(path));

    assert.equal(await tryLock(altered(zk, { createWithStat, exists }), "/lock"), null);
  });

  story("taking a lock inside its own withLock fails at once", async ({ zk }) => {
    await withLock(zk, "/lock", async () => {
      await nextTurn();
      await assert.rejects(
        withLock(zk, "/other", () => lock(zk, "/lock")),
        { code: "LOCK_REENTRY" },
      );
      assert.equal(await tryLock(zk, "/lock"), null);
    });
    const failing = withLock(zk, "/lock", () => Promise.reject(new Error("the task's own")));
    await assert.rejects(failing, /the task's own/);
    assert.equal(await withLock(zk, "/lock", () => 7), 7);
  });

  story(
    "closing the client ends grants and waits; a real refusal is not retried",
    async ({ zk, client, populated }) => {
      const leaving = await client();
      const grant = await lock(leaving, "/lock");
      const waiting = assert.rejects(lock(leaving, "/lock"), { code: "CLIENT_CLOSED" });
      await populated("/lock", 2);
      const closing = leaving.close();
      assert.equal(grant.held, false);
      await Promise.all([waiting, closing, grant.release()]);

      await zk.create("/closed", "", { acl: [{ permissions: Permission.read, scheme: "world", id: "anyone" }] });
      await assert.rejects(lock(zk, "/closed"), { code: "NO_AUTH" });
      await assert.rejects(lock(zk, "lock"), { code: "BAD_ARGUMENTS" });
    },
  );
}
