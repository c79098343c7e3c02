import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { digestAclEntry, NoAuthError, NotReadOnlyError, QuotaExceededError } from "@pocketzoo/client";
import { startPeer } from "@pocketzoo/peer";
import { startTestEnsemble } from "@pocketzoo/testing";
import { reserveAddresses } from "../support/ports.ts";
import { soloPeer, tcpClient } from "./support/peers.ts";
import { ask, RawConnection } from "./support/raw.ts";

function deletion(zk, path) {
  return new Promise((watch, reject) => zk.exists(path, { watch }).then((stat) => stat ?? watch(), reject));
}

test("the sweep takes emptied containers and lapsed TTL nodes, and leaves the rest", async (t) => {
  const zk = await tcpClient(t, (await soloPeer(t, { sweepIntervalMs: 100 })).port);
  await zk.create("/unused", "", { container: true });
  await zk.create("/lasting", "", { ttlMs: 3_600_000 });
  await zk.multi([
    { type: "create", path: "/parent", ttlMs: 1 },
    { type: "create", path: "/parent/child" },
  ]);
  await zk.create("/emptied/nested/child", "", { parents: "container" });
  await zk.create("/brief", "", { ttlMs: 1 });
  await zk.delete("/emptied/nested/child");

  await deletion(zk, "/brief");
  await deletion(zk, "/emptied");
  assert.deepEqual((await zk.children("/")).sort(), ["lasting", "parent", "unused", "zookeeper"]);
});

test("a quota counts its subtree, and its hard limits refuse growth", async (t) => {
  const zk = await tcpClient(t, (await soloPeer(t, { enforceQuota: true })).port);
  const quota = "/zookeeper/quota/app";
  await zk.create("/app", "12");
  await zk.create(`${quota}/zookeeper_limits`, "count=-1,bytes=-1=;byteHardLimit=10;countHardLimit=2", {
    parents: true,
  });
  await zk.create(`${quota}/zookeeper_stats`, "count=0,bytes=0");
  await zk.create("/app/one", "345");

  await assert.rejects(zk.create("/app/two"), QuotaExceededError);
  await assert.rejects(zk.set("/app/one", "123456789"), QuotaExceededError);
  assert.equal(`${(await zk.get(`${quota}/zookeeper_stats`)).data}`, "count=2,bytes=5");
  await zk.delete("/app/one");
  await zk.create("/app/two", "12345678");
});

test("without a quorum, a read-only peer serves reads to clients that ask, until the quorum is back", async (t) => {
  const ensemble = await startTestEnsemble({ size: 2, readOnlyMode: true });
  t.after(() => ensemble.close());
  const { clientPort } = ensemble.peer(1);
  const writer = await ensemble.connect({ peer: 1 });
  await writer.create("/known", "before");
  await writer.close();
  await ensemble.stop(2);

  const zk = await tcpClient(t, clientPort, { readOnly: true });
  assert.equal(zk.readOnly, true);
  assert.equal(await ask(clientPort, "isro"), "ro");
  assert.match(await ask(clientPort, "srvr"), /^Mode: read-only$/m);
  assert.equal(`${(await zk.get("/known")).data}`, "before");
  await assert.rejects(zk.set("/known", "never"), NotReadOnlyError);
  await assert.rejects(zk.sync(), NotReadOnlyError);
  assert.equal(await new RawConnection(clientPort).greet({ readOnly: false }), undefined);

  const reconnected = once(zk, "connected");
  await ensemble.restart(2);
  await reconnected;
  assert.equal(await ask(clientPort, "isro"), "rw");
  assert.equal((await zk.set("/known", "after")).version, 1);
});

test("reconfig replaces voters, the leader among them, while every write lands exactly once", async (t) => {
  const addresses = await reserveAddresses(5);
  const address = (id) => addresses[id];
  const line = (id, role) => `server.${id}=${address(id)}:0:${role}`;
  const superDigest = digestAclEntry("root", "secret").id;
  const founders = { 1: address(1), 2: address(2), 3: address(3) };
  const peers = await Promise.all(
    [1, 2, 3, 4, 5].map((id) => {
      const members = id <= 3 ? founders : { ...founders, [id]: { address: address(id), role: "observer" } };
      return startPeer({ id, peers: members, memory: true, clientPort: 0, superDigest });
    }),
  );
  t.after(() => Promise.all(peers.map((peer) => peer.close())));
  await Promise.all(peers.map((peer) => peer.ready()));
  const leader = peers.find(({ role }) => role === "leading");
  const [staying, demoted] = peers.slice(0, 3).filter((peer) => peer !== leader);
  const admin = await tcpClient(t, staying.clientPort, { auth: [{ scheme: "digest", credential: "root:secret" }] });
  const zk = await tcpClient(t, staying.clientPort);
  await assert.rejects(zk.reconfig({ leaving: [leader.id] }), NoAuthError);

  await zk.create("/count");
  let isLoading = true;
  let written = 0;
  const load = Array.from({ length: 32 }, async () => {
    while (isLoading) {
      await zk.set("/count", "");
      written++;
    }
  });
  const members = [
    line(staying.id, "participant"),
    line(demoted.id, "observer"),
    line(4, "participant"),
    line(5, "participant"),
  ];
  try {
    await admin.reconfig({ joining: [line(4, "observer"), line(5, "participant")] });
    const { data } = await admin.reconfig({ members });
    assert.deepEqual(`${data}`.split("\n").slice(0, -1), members.sort());
  } finally {
    isLoading = false;
    await Promise.all(load);
  }

  await Promise.all([leader.close(), demoted.close()]);
  const newcomer = await tcpClient(t, peers[4].clientPort);
  assert.equal((await newcomer.set("/count", "")).version, written + 1);
});
