import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { promisify } from "node:util";
import { startTestEnsemble } from "@pocketzoo/testing";
import zookeeper from "node-zookeeper-client";

const { ACL, CreateMode, Event, Exception, Id, Permission } = zookeeper;

async function ensembleFor(t, size) {
  const ensemble = await startTestEnsemble({ size });
  const clients = [];
  t.after(async () => {
    for (const client of clients) client.close();
    await ensemble.close();
  });
  async function open(connectString = ensemble.connectString) {
    const client = zookeeper.createClient(connectString, { sessionTimeout: 10_000, spinDelay: 20 });
    clients.push(client);
    client.connect();
    await once(client, "connected");
    return { client, call: (method, ...args) => promisify(client[method]).call(client, ...args) };
  }
  return { ensemble, open };
}

/** Resolves once the watch is set, with the promise of its event. */
async function watch({ call }, method, path) {
  let reply = Promise.resolve();
  const event = new Promise((watcher) => {
    reply = call(method, path, watcher);
  });
  await reply;
  return { event };
}

test("node-zookeeper-client reads, writes, watches and commits transactions", async (t) => {
  const zk = await (await ensembleFor(t, 1)).open();
  await zk.call("mkdirp", "/app/jobs");
  const children = await watch(zk, "getChildren", "/app/jobs");
  const path = await zk.call("create", "/app/jobs/job-", Buffer.from("one"), CreateMode.EPHEMERAL_SEQUENTIAL);
  assert.equal(path, "/app/jobs/job-0000000000");
  assert.equal((await children.event).type, Event.NODE_CHILDREN_CHANGED);
  assert.deepEqual((await zk.call("exists", path)).ephemeralOwner, zk.client.getSessionId());
  await assert.rejects(zk.call("setData", path, Buffer.from("two"), 5), { code: Exception.BAD_VERSION });

  const commit = (transaction) => promisify(transaction.commit).call(transaction);
  await commit(zk.client.transaction().setData(path, Buffer.from("two")).check(path, 1).create("/app/done"));
  await assert.rejects(commit(zk.client.transaction().remove("/app/done").check(path, 5)), {
    code: Exception.BAD_VERSION,
  });
  assert.equal(`${await zk.call("getData", path)}`, "two");
  assert.deepEqual((await zk.call("getChildren", "/app")).sort(), ["done", "jobs"]);
});

test("node-zookeeper-client authenticates, and is held to ACLs", async (t) => {
  const { open } = await ensembleFor(t, 1);
  const [owner, stranger] = [await open(), await open()];
  owner.client.addAuthInfo("digest", Buffer.from("ann:first"));
  await owner.call("create", "/private", Buffer.from("secret"), [new ACL(Permission.ALL, new Id("auth", ""))]);
  assert.match((await owner.call("getACL", "/private"))[0].id.id, /^ann:/);
  await assert.rejects(stranger.call("getData", "/private"), { code: Exception.NO_AUTH });
});

test("node-zookeeper-client keeps its session and watches across a restart, and learns of expiry", async (t) => {
  const { ensemble, open } = await ensembleFor(t, 3);
  const { id, clientPort } = await ensemble.leader();
  const zk = await open(`127.0.0.1:${clientPort}`);
  await zk.call("create", "/mine", CreateMode.EPHEMERAL);
  const { event } = await watch(zk, "getData", "/mine");

  await ensemble.stop(id);
  const other = await ensemble.connect();
  await other.set("/mine", "while away");
  await ensemble.restart(id);
  assert.equal((await event).type, Event.NODE_DATA_CHANGED);

  const expired = once(zk.client, "expired");
  await ensemble.expireSession(zk.client.getSessionId().readBigInt64BE());
  await expired;
  await other.sync();
  assert.equal(await other.exists("/mine"), null);
});
