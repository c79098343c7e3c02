import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { nodeRuntime } from "@pocketzoo/client";
import { startPeer } from "@pocketzoo/peer";
import {
  campaign,
  enterBarrier,
  lock,
  tryLock,
  withLock,
  withPermit,
  withReadLock,
  withWriteLock,
} from "@pocketzoo/recipes";
import { deferred } from "../client/target.ts";
import { Random } from "../history/random.ts";
import { altered } from "../support/altered.ts";

const times = <Result>(length: number, make: (index: number) => Result) => Array.from({ length }, (_, i) => make(i));

/** Its clients count the names in all their listings. */
async function started(t) {
  const peer = await startPeer({ memory: true });
  t.after(() => peer.close());
  const listed = { nameCount: 0 };
  async function connect(overrides = {}) {
    const zk = await peer.connect();
    async function childrenWithStat(...details) {
      const result = await zk.childrenWithStat(...details);
      listed.nameCount += result.children.length;
      return result;
    }
    return altered(zk, { childrenWithStat, ...overrides });
  }
  return { peer, connect, listed };
}

const WAITERS = 1000;
const WAYS = {
  withLock,
  withReadLock,
  withWriteLock,
  withPermit: (zk, path, task) => withPermit(zk, path, task, { permits: 3 }),
};

for (const [name, take] of Object.entries(WAYS)) {
  for (const clientCount of [1, WAITERS]) {
    test(`${WAITERS} calls of ${name} on ${clientCount} clients do not each list the queue`, async (t) => {
      const { connect, listed } = await started(t);
      const clients = await Promise.all(times(clientCount, () => connect()));
      const order: number[] = [];

      await Promise.all(times(WAITERS, (i) => take(clients[i % clientCount], "/queue", () => order.push(i))));

      assert.equal(order.length, WAITERS);
      if (clientCount === 1 && name !== "withReadLock") assert.deepEqual(order, [...order.keys()]);
      // A listing for each would make it half the square.
      assert.ok(listed.nameCount < WAITERS ** 2 / 20, `${listed.nameCount} names`);
    });
  }
}

test("waiters do not each list the queue while their server is slow", async (t) => {
  const { connect, listed } = await started(t);
  const holder = await lock(await connect(), "/queue");
  const { promise: isAnswering, resolve: answer } = deferred();
  const clients = await Promise.all(
    times(400, async () => {
      const zk = await connect();
      const late =
        (method) =>
        (...details) =>
          isAnswering.then(() => zk[method](...details));
      return altered(zk, { childrenWithStat: late("childrenWithStat"), exists: late("exists") });
    }),
  );

  const served = clients.map((zk) => withLock(zk, "/queue", () => {}));
  await sleep(600);
  answer();
  await holder.release();

  await Promise.all(served);
  // The first 64 ask while the queue is still short.
  assert.ok(listed.nameCount < 400 * 100, `${listed.nameCount} names`);
});

test("members that reach a barrier together do not each list it", async (t) => {
  const { connect, listed } = await started(t);
  const clients = await Promise.all(times(WAITERS, () => connect()));

  await Promise.all(clients.map((zk) => enterBarrier(zk, "/step", { size: WAITERS })));

  assert.ok(listed.nameCount >= WAITERS && listed.nameCount < WAITERS ** 2 / 20, `${listed.nameCount} names`);
});

test("waiters that give up one by one do not each make the next list the queue", async (t) => {
  const { connect, listed } = await started(t);
  const zk = await connect();
  await lock(zk, "/queue");
  const stops = times(400, () => new AbortController());
  const waits = stops.map(({ signal }) => assert.rejects(lock(zk, "/queue", { signal })));
  assert.equal(await tryLock(zk, "/queue"), null);
  listed.nameCount = 0;

  for (const stop of stops) {
    stop.abort();
    await zk.sync();
  }

  await Promise.all(waits);
  assert.ok(listed.nameCount < 400 ** 2 / 20, `${listed.nameCount} names`);
});

test("a long queue of readers, writers and quitters from several processes is served in order", async (t) => {
  const { connect } = await started(t);
  for (let seed = 1; seed <= 6; seed++) {
    const random = new Random(seed);
    const runtimes = times(random.pick([1, 2, 30]), () => ({ ...nodeRuntime }));
    const clients = await Promise.all(times(30, () => connect({ runtime: random.pick(runtimes) })));
    const holders = new Set<{ isWriter: boolean }>();
    const lastTokens = { any: 0n, writer: 0n };
    const stops = times(300, () => new AbortController());
    let servedCount = 0;

    async function visit({ signal }: AbortController) {
      const own = { isWriter: random.chance(0.6) };
      const task = async ({ token }) => {
        for (const other of holders) assert.ok(!own.isWriter && !other.isWriter, `seed ${seed}: two holders`);
        assert.ok(token > (own.isWriter ? lastTokens.any : lastTokens.writer), `seed ${seed}: out of order`);
        if (token > lastTokens.any) lastTokens.any = token;
        if (own.isWriter) lastTokens.writer = token;
        holders.add(own);
        servedCount++;
        if (random.chance(0.3)) random.pick(stops).abort("gave up");
        await nextTurn();
        holders.delete(own);
      };
      const take = own.isWriter ? withWriteLock : withReadLock;
      await take(random.pick(clients), "/queue", task, { signal }).catch((error) => assert.equal(error, "gave up"));
      if (random.chance(0.1)) await visit(new AbortController());
    }
    await Promise.all(stops.map(visit));

    assert.ok(servedCount > 200);
  }
});

test("a client whose listing is never answered does not hold up another", async (t) => {
  const { connect } = await started(t);
  const asked = deferred();
  const stuck = await connect({ childrenWithStat: () => new Promise(() => asked.resolve()) });
  const stop = new AbortController();
  await lock(await connect(), "/queue");
  // Only a long queue's listings are shared.
  const waiting = Promise.all(times(70, () => assert.rejects(lock(stuck, "/queue", { signal: stop.signal }))));
  await asked.promise;
  await stuck.sync();

  assert.equal(await tryLock(await connect(), "/queue"), null);

  stop.abort();
  await waiting;
});

test("the same path on two ensembles is two queues", async (t) => {
  const clients = [await (await started(t)).connect(), await (await started(t)).connect()];
  await lock(clients[0], "/queue");
  const grants = await Promise.all(clients.map((zk) => tryLock(zk, "/queue")));
  assert.deepEqual(grants.map(Boolean), [false, true]);
});

test("timers run during a loop of calls that need no reply", async (t) => {
  const zk = await (await started(t)).peer.connect();
  const candidate = await campaign(zk, "/election");
  await candidate.elected();
  const signal = AbortSignal.abort();
  const calls = [() => candidate.elected(), () => assert.rejects(lock(zk, "/lock", { signal }))];
  for (const call of calls) {
    let hasFired = false;
    setTimeout(() => {
      hasFired = true;
    });
    for (let count = 0; count < 1000; count++) await call();
    assert.ok(hasFired, `${call}`);
  }
});
