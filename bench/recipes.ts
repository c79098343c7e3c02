/** Every recipe, as a job that runs on any ensemble. */
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import type { Client } from "@pocketzoo/client";
import {
  type Assignment,
  cacheChildren,
  cacheNode,
  cacheTree,
  campaign,
  consume,
  counter,
  discover,
  enqueue,
  enterBarrier,
  joinGroup,
  liveConfig,
  lowerBarrier,
  type NodeCache,
  observeLeader,
  passBarrier,
  raiseBarrier,
  register,
  schedule,
  shareWork,
  uniqueId,
  withLock,
  withLocks,
  withPermit,
  withReadLock,
  withWriteLock,
} from "@pocketzoo/recipes";
import { followerOf, startEmbedded } from "./harness/embedded.ts";
import { inLanes, pick, sample, times } from "./harness/measure.ts";
import { createChildren, VALUE } from "./harness/nodes.ts";
import type { Group } from "./harness/run.ts";
import { scaled } from "./harness/settings.ts";
import { mapValues, openSite, type Site, type Workload, workload } from "./harness/workload.ts";

const PERMITS = 4;
const WORKERS = 4;

/** A critical section that notices when it is overfull. Its holder reads a node and writes it back. */
function room(capacity: number, path: string): (zk: Client, places?: number) => Promise<void> {
  let taken = 0;
  return async (zk, places = 1) => {
    taken += places;
    assert.ok(taken <= capacity, "no more hold it than may");
    await zk.set(path, (await zk.get(path)).data);
    taken -= places;
  };
}

async function until(emitter: object, isTrue: () => boolean): Promise<void> {
  while (!isTrue()) await once(emitter as EventEmitter, "changed");
}

/** Each of `size` sessions takes one turn. */
function contest(prepare: (root: string, size: number) => (zk: Client, index: number) => Promise<unknown>): Workload {
  return workload(16, "contenders", async ({ root, clients }, size) => {
    const [contenders, turn] = [await clients(size), prepare(root, size)];
    return { run: () => Promise.all(contenders.map(turn)) };
  });
}

/** Opens one of something on each of `size` sessions. */
async function openEach<Item extends { close(): unknown }>(
  { scope, clients }: Site,
  size: number,
  open: (zk: Client) => Promise<Item>,
): Promise<Item[]> {
  return Promise.all((await clients(size)).map((zk) => scope.own(open(zk))));
}

function cacheLoad(open: (zk: Client, path: string) => Promise<NodeCache>, extraNodes: number): Workload {
  return workload(1000, "nodes", async ({ zk, root }, size) => {
    await createChildren(zk, root, size);
    return {
      async run() {
        const cache = await open(zk, root);
        assert.equal(cache.nodes.size, size + extraNodes);
        await cache.close();
      },
    };
  });
}

export const RECIPES: Record<string, Workload> = {
  lock: contest((root) => {
    const visit = room(1, root);
    return (zk) => withLock(zk, root, () => visit(zk));
  }),

  "read-write-lock": contest((root, size) => {
    const visit = room(size, root);
    return (zk, index) =>
      index % 4 ? withReadLock(zk, root, () => visit(zk)) : withWriteLock(zk, root, () => visit(zk, size));
  }),

  semaphore: contest((root) => {
    const visit = room(PERMITS, root);
    return (zk) => withPermit(zk, root, () => visit(zk), { permits: PERMITS });
  }),

  "several-locks": workload(8, "paths", async ({ zk, root }, size) => {
    const paths = await createChildren(zk, root, size);
    return { run: () => withLocks(zk, paths, ({ tokens }) => assert.equal(tokens.size, size)) };
  }),

  election: contest((root) => {
    const visit = room(1, root);
    return async (zk) => {
      const candidate = await campaign(zk, root);
      await candidate.elected();
      await visit(zk);
      await candidate.close();
    };
  }),

  "leader-observer": workload(16, "observers", async (site, size) => {
    const observers = await openEach(site, size, (zk) => observeLeader(zk, site.root));
    return {
      async run() {
        const candidate = await campaign(site.zk, site.root);
        const { token } = await candidate.elected();
        await Promise.all(observers.map((observer) => until(observer, () => observer.leader?.token === token)));
        await candidate.close();
      },
    };
  }),

  barrier: workload(16, "waiters", async ({ zk, root, clients }, size) => {
    const [waiters, path] = [await clients(size), `${root}/barrier`];
    const catchUp = () => Promise.all(waiters.map((waiter) => waiter.sync()));
    return {
      async run() {
        await raiseBarrier(zk, path);
        await catchUp();
        let isRaised = true;
        const passing = waiters.map((waiter) => passBarrier(waiter, path).then(() => assert.ok(!isRaised)));
        const lowering = catchUp().then(() => {
          isRaised = false;
          return lowerBarrier(zk, path);
        });
        await Promise.all([...passing, lowering]);
      },
    };
  }),

  "double-barrier": contest((root, size) => {
    let leaving = 0;
    return async (zk) => {
      const round = await enterBarrier(zk, root, { size });
      leaving++;
      await round.leave();
      assert.equal(leaving % size, 0, "nobody is out before all are leaving");
    };
  }),

  counter: workload(16, "additions", async ({ zk, root, clients }, size) => {
    const counters = (await clients(WORKERS)).map((each) => counter(each, `${root}/count`));
    let added = 0;
    return {
      run: () => inLanes(size, WORKERS, () => pick(counters, added++).add()),
      check: async () => assert.equal(await counter(zk, `${root}/count`).get(), added),
    };
  }),

  "unique-id": workload(100, "ids", async ({ zk, root }, size) => ({
    run: async () => assert.equal(new Set(await Promise.all(times(size, () => uniqueId(zk, root)))).size, size),
  })),

  queue: workload(100, "items", async (site, size) => {
    const consumer = pick(await openEach(site, 1, (zk) => consume(zk, site.root)), 0);
    const take = async (): Promise<string> => {
      const delivery = await consumer.take();
      await delivery.ack();
      return delivery.data.toString();
    };
    return {
      async run() {
        await Promise.all(times(size, (index) => enqueue(site.zk, site.root, String(index))));
        assert.equal(new Set(await inLanes(size, WORKERS, take)).size, size);
      },
    };
  }),

  "live-config": workload(16, "readers", async (site, size) => {
    const open = (zk: Client) => liveConfig<number>(zk, `${site.root}/config`, { fallback: 0, coolDownMs: 0 });
    const [writer, readers] = [await site.scope.own(open(site.zk)), await openEach(site, size, open)];
    return {
      async run() {
        const value = await writer.update((previous) => previous + 1);
        await Promise.all(readers.map((reader) => until(reader, () => reader.value === value)));
      },
    };
  }),

  discovery: workload(16, "instances", async ({ scope, zk, root, clients }, size) => {
    const [directory, services] = [await scope.own(discover(zk, root)), await clients(size)];
    return {
      async run() {
        const registrations = await Promise.all(services.map((service, port) => register(service, root, { port })));
        await until(directory, () => directory.instances.length === size);
        await Promise.all(registrations.map((registration) => registration.close()));
        await until(directory, () => directory.instances.length === 0);
      },
    };
  }),

  group: workload(8, "members", async (site, size) => {
    const members = await openEach(site, size, (zk) => joinGroup(zk, site.root, null));
    const allCount = (count: number) =>
      Promise.all(members.map((each) => until(each, () => each.instances.length === count)));
    await allCount(size);
    return {
      async run() {
        const newcomer = await joinGroup(site.zk, site.root, null);
        await allCount(size + 1);
        await newcomer.close();
        await allCount(size);
      },
    };
  }),

  "share-work": workload(16, "partitions", async ({ root, clients }, size) => {
    const [workers, partitions] = [await clients(WORKERS), times(size, String)];
    return {
      async run() {
        const [served, changes] = [new Set<string>(), new EventEmitter()];
        const work = ({ partition, signal }: Assignment): unknown => {
          served.add(partition);
          changes.emit("changed");
          return signal.aborted || once(signal, "abort");
        };
        const shares = await Promise.all(workers.map((zk) => shareWork(zk, root, { partitions, work })));
        await until(changes, () => served.size === size);
        await Promise.all(shares.map((share) => share.close()));
      },
    };
  }),

  schedule: workload(16, "jobs", async ({ zk, root }, size) => ({
    run: () =>
      inLanes(size, size, async (index) => {
        const job = await schedule(zk, `${root}/job-${index}`, { everyMs: 1 }, () => zk.set(root, VALUE));
        const [run] = await once(job as unknown as EventEmitter, "completed");
        await job.close();
        assert.equal(run.error, undefined);
      }),
  })),

  "node-cache": workload(16, "caches", async (site, size) => {
    const caches = await openEach(site, size, (zk) => cacheNode(zk, site.root));
    return {
      async run() {
        const { version } = await site.zk.set(site.root, VALUE);
        await Promise.all(caches.map((cache) => until(cache, () => cache.get()?.stat.version === version)));
      },
    };
  }),

  "children-cache": cacheLoad(cacheChildren, 0),
  "tree-cache": cacheLoad(cacheTree, 1),
};

export const recipes: Group = {
  benchmarks: mapValues(RECIPES, ({ usualSize, counts, prepare }, name) => async (scope) => {
    const size = scaled(usualSize);
    const ensemble = await startEmbedded(scope);
    const job = await prepare(await openSite(scope, ensemble, followerOf(ensemble)), size);
    const row = await sample(job.run, 1, "jobs/s");
    await job.check?.();
    return [{ name: `${name}, ${size} ${counts}`, ...row }];
  }),
};
