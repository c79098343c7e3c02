import assert from "node:assert/strict";
import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { importZooKeeper } from "@pocketzoo/cli/data";
import { connect, OPEN_ACL } from "@pocketzoo/client";
import { startEnsemble, startPeer } from "@pocketzoo/peer";
import { Random } from "../history/random.ts";
import { startZooKeeper } from "../support/zookeeper.ts";
import { dump, fingerprint, OWNER, OWNER_ACL, populate, scratch } from "./support.ts";

const REFUSALS = ["NO_NODE", "NODE_EXISTS", "NOT_EMPTY", "BAD_VERSION", "NO_CHILDREN_FOR_EPHEMERALS"];

/** One session's worth of changes to a few contested paths. */
async function churn(connectString, random) {
  const client = await connect(connectString, OWNER);
  const path = () => `/p${random.int(0, 9)}${random.pick(["", "/a", "/b", "/a/x"])}`;
  const data = () => random.bytes(random.int(0, 40));
  const acl = () => [...OWNER_ACL, { permissions: 1, scheme: "ip", id: `10.0.0.${random.int(0, 255)}` }];
  const changes = [
    () => client.create(path(), data(), { acl: random.chance(0.5) ? acl() : OPEN_ACL }),
    () => client.create(path(), data(), { ephemeral: random.chance(0.3) }),
    () => client.create("/jobs/j-", data(), { sequential: true, ephemeral: random.chance(0.5), acl: acl() }),
    () => client.create("/jobs/t-", data(), { sequential: true, ttlMs: 86_400_000 }),
    () => client.delete(path()),
    () => client.set(path(), data()),
    () => client.setAcl(path(), acl()),
    () =>
      client.multi([
        { type: "create", path: "/jobs/m-", sequential: true },
        { type: "set", path: path(), data: data() },
        { type: random.pick(["check", "delete"]), path: path() },
      ]),
  ];
  const attempt = () =>
    random
      .pick(changes)()
      .catch((error) => assert.ok(REFUSALS.includes(error.code), error));
  for (let round = 0; round < 10; round++) await Promise.all(Array.from({ length: 25 }, attempt));
  await client.close();
}

for (const [size, compression] of [
  [1, ""],
  [1, "gz"],
  [3, "snappy"],
]) {
  test(`${size} of Debian's ZooKeeper under load, with ${compression || "plain"} snapshots, imports equal`, async (t) => {
    const zookeeper = await startZooKeeper({
      size,
      config: { snapCount: 500, preAllocSize: 64, forceSync: "no" },
      properties: { "zookeeper.snapshot.compression.method": compression },
    });
    t.after(() => zookeeper.close());
    const [{ address, dataDir: sourceDir }] = zookeeper.servers;
    const client = await connect(address, OWNER);
    await populate(client);
    await Promise.all(
      [1, 2, 3, 4].map(async (seed) => {
        const random = new Random(seed);
        for (let sessions = 0; sessions < 6; sessions++) await churn(zookeeper.connectString, random);
      }),
    );
    await client.sync();
    const expected = await dump(client);
    const probe = await client.createWithStat("/zookeeper/probe");
    await client.close();
    await Promise.all(zookeeper.servers.map((server) => server.kill()));

    // Each snapshot is fuzzy in its own way, and all must lead to the same tree.
    const copy = scratch();
    cpSync(join(sourceDir, "version-2"), copy, { recursive: true });
    const zxidOf = (name) => Number.parseInt(name.split(".")[1], 16);
    const snapshots = readdirSync(copy).filter((name) => name.startsWith("snapshot."));
    assert.ok(snapshots.length > 4);
    for (const name of snapshots.sort((a, b) => zxidOf(b) - zxidOf(a))) {
      assert.ok(name.endsWith(compression));
      const dataDir = scratch();
      const summary = await importZooKeeper({ dataDir, sourceDir: copy });
      assert.ok(summary.snapshot === join(copy, name) || name === snapshots[0], summary.skippedSnapshots.join());
      await using peer = await startPeer({ dataDir });
      assert.deepEqual(await dump(await peer.connect(OWNER)), expected, `from ${name}`);
      rmSync(join(copy, name));
    }

    const before = fingerprint(sourceDir);
    const dataDir = scratch();
    await importZooKeeper({ dataDir: join(dataDir, "peer-1"), sourceDir });
    assert.deepEqual(fingerprint(sourceDir), before);
    await using ensemble = await startEnsemble({ dataDir });
    const ours = await ensemble.peers[2].connect(OWNER);
    assert.deepEqual(await dump(ours), expected);
    const next = await ours.createWithStat("/jobs/j-", "", { sequential: true });
    const { cversion, numChildren } = expected.get("/jobs").stat;
    assert.equal(Number(next.path.slice(-10)), (cversion + numChildren) / 2);
    assert.ok(next.stat.czxid > probe.stat.czxid);
    t.diagnostic(`${expected.size} nodes, ${snapshots.length} snapshots`);
  });
}
