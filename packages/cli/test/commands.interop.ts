import assert from "node:assert/strict";
import { test } from "node:test";
import { startZooKeeper } from "../../../test/support/zookeeper.ts";
import { exits, folder, json, useZnodes } from "./command.ts";

test("the commands work against Apache ZooKeeper, and import its data", async (t) => {
  const zooKeeper = await startZooKeeper({ saslUsers: { ann: "pw" } });
  t.after(() => zooKeeper.close());
  const server = ["-s", zooKeeper.connectString];
  await useZnodes(zooKeeper.connectString);
  await exits(0, ["create", "/kept", "--sasl", "ann:pw", ...server]);
  const { health, peers } = await json(["status", ...server]);
  assert.deepEqual([health, peers[0].role, peers[0].lag], ["healthy", "leading", 0]);

  const [{ kill, dataDir }] = zooKeeper.servers;
  await kill();
  await exits(3, ["status", ...server]);
  const cwd = folder({
    "zoo.cfg": `dataDir=${dataDir}\nclientPort=${zooKeeper.servers[0].port}\nclientPortAddress=127.0.0.1`,
  });
  assert.match((await exits(1, ["serve", "zoo.cfg"], { cwd })).stderr, /pocketzoo import/);
  const imported = await json(["import", dataDir]);
  assert.equal((await json(["verify", dataDir])).nodes, imported.nodes);
  assert.ok(imported.transactions > 0);
});
