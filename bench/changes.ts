/** Feeds and caches, over TCP to three peer processes. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, createConnection, createServer, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { type Client, connect } from "@pocketzoo/client";
import { cacheTree, type NodeCache } from "@pocketzoo/recipes";
import { Cluster, HOST, type Member, SESSION_TIMEOUT_MS } from "./harness/cluster.ts";
import { prepareLoad, WRITES } from "./harness/load.ts";
import { during, inLanes, inTurns, pick, type Running, throughout, timeMs, times } from "./harness/measure.ts";
import { createRoot, VALUE } from "./harness/nodes.ts";
import type { Benchmark, Group } from "./harness/run.ts";
import { type Scope, shared } from "./harness/scope.ts";
import { POCKETZOO } from "./harness/servers.ts";
import { scaled, settings } from "./harness/settings.ts";

const NODES_PER_MULTI = 1000;
const BLIP_MS = 200;
/** The writer shares a thread with the cache, so the row says what rate it reached. */
const WRITES_PER_MS = 28;

const sharedCluster = shared((scope) => Cluster.start(scope, POCKETZOO));

/** Resolves with the root and its children's paths. */
async function createTree(zk: Client, size: number): Promise<{ root: string; paths: string[] }> {
  const root = await createRoot(zk);
  const paths = times(size, (index) => `${root}/node-${index}`);
  await inLanes(Math.ceil(size / NODES_PER_MULTI), 4, (index) => {
    const some = paths.slice(index * NODES_PER_MULTI, (index + 1) * NODES_PER_MULTI);
    return zk.multi(some.map((path) => ({ type: "create", path, data: VALUE })));
  });
  return { root, paths };
}

/** Resolves once the cache shows a write that follows all others. */
async function catchUp(cache: NodeCache, writer: Client): Promise<void> {
  const { version } = await writer.set(cache.path, VALUE);
  while (cache.get()?.stat.version !== version) await once(cache, "changed");
}

/** Proxies that count the bytes sent to clients, and can cut them off. */
class MeteredNetwork {
  bytes = 0;
  #isDown = false;
  readonly #sockets: Socket[] = [];

  /** Resolves with the proxy's address. */
  async proxy(scope: Scope, { port }: Member): Promise<string> {
    const server = createServer({ noDelay: true }, (client) => {
      if (this.#isDown) return void client.destroy();
      const peer = createConnection({ host: HOST, port, noDelay: true });
      this.#sockets.push(client);
      pipeline(client, peer, client, () => peer.destroy());
      peer.on("data", (bytes) => {
        this.bytes += bytes.length;
      });
    });
    await once(server.listen(0, HOST), "listening");
    scope.defer(() => server.close());
    return `${HOST}:${(server.address() as AddressInfo).port}`;
  }

  async blip(meanwhile: () => Promise<unknown>): Promise<void> {
    this.#isDown = true;
    for (const socket of this.#sockets.splice(0)) socket.destroy();
    await Promise.all([delay(BLIP_MS), meanwhile()]);
    this.#isDown = false;
  }
}

const blip: Benchmark = async (scope) => {
  const [cluster, network, size] = [await sharedCluster(), new MeteredNetwork(), scaled(50_000)];
  const writer = await scope.own(cluster.connect());
  const { root, paths } = await createTree(writer, size);
  const addresses = await Promise.all(cluster.members.map((member) => network.proxy(scope, member)));
  const reader = await scope.own(connect(addresses.join(), { sessionTimeoutMs: SESSION_TIMEOUT_MS }));
  const cache = await scope.own(cacheTree(reader, root));
  const loadBytes = network.bytes;
  const changed = paths.slice(0, scaled(BLIP_MS));
  await network.blip(() => Promise.all(changed.map((path) => writer.set(path, VALUE))));
  await catchUp(cache, writer);
  for (const path of changed) assert.equal(cache.get(path)?.stat.version, 1);
  const bytes = network.bytes - loadBytes;
  const note = `${bytes} of ${loadBytes} bytes, with ${changed.length} writes missed`;
  return [
    { name: `blip, ${size} nodes`, unit: "% load", ours: { value: (100 * bytes) / loadBytes }, valueMax: 1, note },
  ];
};

/** Resolves with how many it made. */
async function writeSteadily(zk: Client, paths: readonly string[], running: Running): Promise<number> {
  let count = 0;
  for (const startMs = performance.now(); running(); await delay(5)) {
    const due = Math.floor((performance.now() - startMs) * WRITES_PER_MS) - count;
    await Promise.all(times(due, () => zk.set(pick(paths, 7919 * count++), VALUE)));
  }
  return count;
}

const convergence: Benchmark = async (scope) => {
  const [cluster, size] = [await Cluster.start(scope, POCKETZOO), scaled(500_000)];
  const [writer, reader] = [await scope.own(cluster.connect()), await scope.own(cluster.connect())];
  const { root, paths } = await createTree(writer, size);
  await reader.sync();
  let cache!: NodeCache;
  let elapsedMs = 0;
  const converge = async (): Promise<void> => {
    elapsedMs = await timeMs(async () => {
      cache = await scope.own(cacheTree(reader, root));
      await catchUp(cache, writer);
    });
  };
  const count = await throughout(converge, (running) => writeSteadily(writer, paths, running));
  await catchUp(cache, writer);
  const seen = paths.reduce((sum, path) => sum + (cache.get(path)?.stat.version ?? NaN), 0);
  assert.equal(seen, count, "the cache shows every write");
  const note = `under ${Math.round((1000 * count) / elapsedMs)} writes/s`;
  return [{ name: `convergence, ${size} nodes`, unit: "ms", ours: { value: elapsedMs }, note }];
};

/** It reads from the history, since writers on the same cores would set the pace. */
const delivery: Benchmark = async (scope) => {
  const [cluster, rounds] = [await sharedCluster(), scaled(100)];
  const zk = await scope.own(cluster.connect());
  const { root, paths } = await createTree(zk, NODES_PER_MULTI);
  const from = (await zk.set(root, VALUE)).mzxid;
  await inLanes(rounds, 4, () => zk.multi(paths.map((path) => ({ type: "set", path, data: VALUE }))));
  const total = rounds * paths.length;
  const replay = async (): Promise<void> => {
    let count = 0;
    for await (const { reset, changes } of await zk.changes(root, { from })) {
      assert.ok(!reset, "the history holds them all");
      for (const { stat } of changes) assert.equal(stat?.version, 1 + Math.floor(count++ / paths.length));
      if (count === total) break;
    }
  };
  await replay();
  const [ours] = await inTurns([replay], async () => ({ value: (1000 * total) / (await timeMs(replay)) }));
  return [{ name: "one feed", unit: "changes/s", ours, valueMin: 200_000 }];
};

const quietFeeds: Benchmark = async (scope) => {
  const [cluster, size] = [await sharedCluster(), scaled(1000)];
  const readers = await Promise.all(cluster.members.map((member) => scope.own(member.connect())));
  const roots = await inLanes(size, 100, () => createRoot(pick(readers, 0)));
  const load = await prepareLoad(scope, cluster.members, WRITES);
  await load(during(settings.seconds));
  const [without, beside] = await inTurns([0, size], async (count) => {
    const feeds = await inLanes(count, 100, (index) => pick(readers, index).changes(pick(roots, index)));
    const reading = feeds.map(async (feed) => {
      for await (const { reset, changes } of feed) assert.ok(reset || changes.length === 0);
    });
    const figure = await load(during(settings.seconds));
    for (const feed of feeds) feed.close();
    await Promise.all(reading);
    return figure;
  });
  const value = 100 * (1 - (beside?.value ?? NaN) / without.value);
  const note = `of ${Math.round(without.value)} writes/s`;
  return [{ name: `cost of ${size} quiet feeds`, unit: "%", ours: { value }, valueMax: 10, note }];
};

export const changes: Group = { benchmarks: { blip, delivery, "quiet-feeds": quietFeeds, convergence } };
