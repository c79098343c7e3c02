import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { promisify } from "node:util";
import { connect } from "@pocketzoo/client";
import { startPeer } from "@pocketzoo/peer";
import zookeeper from "node-zookeeper-client";
import { Network } from "../support/network.ts";
import { closing, PATIENTLY } from "../support/peers.ts";
import { reserveAddresses } from "../support/ports.ts";
import { ProcessEnsemble, startProcesses } from "../support/process-ensemble.ts";
import { RecordedLoad } from "../support/recorded-load.ts";
import { until } from "../support/until.ts";

const IN_FLIGHT = 50;
/** Only a closed link ends a leader's term, so a busy machine causes no election. */
const UNHURRIED = { failureTimeoutMs: 30_000 };

test("every acknowledged write outlives kill -9 of the leader, and then of all three", async (t) => {
  const ensemble = await startProcesses(t, 3);
  const load = await closing(t, RecordedLoad.start(ensemble.connectString, { pauseMsMax: 0 }));
  await load.progress(200);

  await (await ensemble.leader()).kill();
  await load.progress(200);
  await ensemble.start();
  await ensemble.kill();
  await ensemble.start();
  await load.progress(200);

  await load.verify();
  assert.equal(load.expiries, 0);
});

const CLIENTS = {
  async "our client"(address) {
    const client = await connect(address, { sessionTimeoutMs: 30_000 });
    return { create: (path) => client.create(path, "", { sequential: true }), close: () => client.close() };
  },
  async "node-zookeeper-client"(address) {
    const client = zookeeper.createClient(address, { sessionTimeout: 30_000, retries: 0 });
    client.connect();
    await once(client, "connected");
    const create = (path) => promisify(client.create).call(client, path, zookeeper.CreateMode.PERSISTENT_SEQUENTIAL);
    return { create, close: () => client.close() };
  },
};

/** A client of a follower. The peers keep their data in memory, so no election waits for a disk. */
async function writeThroughFollower(t, open) {
  const network = new Network();
  const ensemble = await ProcessEnsemble.behind(network, 3, { ...UNHURRIED, dataDir: undefined, memory: true });
  t.after(() => ensemble.close().finally(() => network.close()));
  await ensemble.start();
  const leader = await ensemble.leader();
  const [follower] = ensemble.others(leader);
  const reader = await closing(t, connect(follower.clientAddress, { sessionTimeoutMs: 30_000 }));
  await reader.create("/log");
  const writer = await open(follower.clientAddress);
  const names = [];
  return {
    network,
    leader,
    follower,
    names,
    async append() {
      const index = names.length;
      names.push(`${index}-${`${index}`.padStart(10, "0")}`);
      assert.equal(await writer.create(`/log/${index}-`), `/log/${names[index]}`);
    },
    async verify(writes: Promise<unknown>[]) {
      await Promise.all(writes).finally(() => writer.close());
      assert.deepEqual((await reader.children("/log")).sort(), names.toSorted());
      await reader.close();
    },
  };
}

for (const [name, open] of Object.entries(CLIENTS)) {
  test(`${name}'s writes in flight on a follower outlive the leader, once each and in order`, async (t) => {
    const { leader, names, append, verify } = await writeThroughFollower(t, open);
    let goal = Infinity;
    const lanes = Array.from({ length: IN_FLIGHT }, async () => {
      while (names.length < goal) await append();
    });
    await until("writes flow", () => names.length > 4 * IN_FLIGHT);

    await leader.kill();
    goal = names.length + 4 * IN_FLIGHT;

    await verify(lanes);
  });

  test(`${name}'s writes that never reached the dead leader are sent to the next`, async (t) => {
    const { network, leader, follower, append, verify } = await writeThroughFollower(t, open);
    network.cut([follower.id], [leader.id]);
    const writes = Array.from({ length: IN_FLIGHT }, append);
    await until("all are in flight", async () => (await follower.metrics()).pendingRequests >= IN_FLIGHT);

    await leader.kill();

    await verify(writes);
    assert.ok((await follower.metrics()).resubmissions > 0);
  });
}

test("a paused peer keeps its directory, and a killed one frees it at once", async (t) => {
  const [holder] = (await startProcesses(t, 1)).peers;

  holder.pause();
  await assert.rejects(startPeer({ dataDir: holder.options.dataDir }), { code: "DATA_DIR_LOCKED" });
  await holder.kill();

  await (await closing(t, startPeer(holder.options))).ready();
});

test("a full disk stops its peer, but neither its process nor the ensemble", async (t) => {
  const ensemble = await startProcesses(t, 3, UNHURRIED);
  const [victim, healthy] = ensemble.others(await ensemble.leader());
  await victim.stop();
  victim.wrapper = ["sh", "-c", 'ulimit -f 2048 && exec "$@"', "sh"];
  await ensemble.start();
  const client = await closing(t, connect(healthy.clientAddress, { sessionTimeoutMs: 60_000 }));

  for (let version = 0; version < 10; version++) await client.set("/", Buffer.alloc(300_000), { version });

  const failure = await until("the peer has stopped", () => victim.failure);
  assert.equal(failure.code, "DISK");
  assert.match(failure.message, /EFBIG.*free space/);
  await assert.rejects(victim.status(), failure);
  await victim.stop();

  victim.wrapper = [];
  await ensemble.start();
  const reader = await closing(t, connect(victim.clientAddress));
  await reader.sync();
  assert.equal((await reader.exists("/")).version, 10);
});

test("a process ends by itself once its peer is closed, with clients connected and no quorum", async (t) => {
  const ensemble = await startProcesses(t, 3);
  const [last, frozen, dead] = ensemble.peers;
  await closing(t, connect(last.clientAddress));
  frozen.pause();
  await dead.kill();

  await last.stop();

  assert.equal(last.failure, undefined);
});

test("one ensemble mixes MessagePorts and TCP", async (t) => {
  const peers = await reserveAddresses(3);
  const ensemble = new ProcessEnsemble();
  t.after(() => ensemble.close());
  const remote = await ensemble.add({ id: 3, peers });
  // These two listen where nobody dials, so they reach each other by a port or not at all.
  const listenHost = process.platform === "linux" ? "127.0.0.2" : "::1";
  const local = await Promise.all([1, 2].map((id) => closing(t, startPeer({ id, peers, listenHost, memory: true }))));
  await ensemble.start();
  await Promise.all(local.map((peer) => peer.ready(PATIENTLY)));
  await (await closing(t, connect(remote.clientAddress))).create("/a", "over TCP");

  await remote.kill();
  const client = await local[0].connect();
  await client.set("/a", `${(await client.get("/a")).data}, by port`);
  await ensemble.start();
  await local[1].close();
  await client.set("/a", `${(await client.get("/a")).data}, over TCP again`);

  const reader = await closing(t, connect(remote.clientAddress));
  assert.equal(`${(await reader.get("/a")).data}`, "over TCP, by port, over TCP again");
});
