import assert from "node:assert/strict";
import { test } from "node:test";
import { digestAclEntry, Permission } from "@pocketzoo/client";
import { Opcode, Reader, Writer } from "@pocketzoo/protocol";
import { closing, startGroup, tcpClient } from "../../../test/support/peers.ts";
import { until } from "../../../test/support/until.ts";
import { AuditLog } from "../src/clients/audit-log.ts";
import { startPeer } from "../src/index.ts";

const summary = ({ operation, path, mode, result, error }) =>
  [operation, path, mode, result, error].filter(Boolean).join(" ");

test("each change is recorded with its author, final path and result, and with no data or hash", async (t) => {
  const records = [];
  const peer = await closing(t, startPeer({ memory: true, clientPort: 0, audit: (record) => records.push(record) }));
  const zk = await tcpClient(t, peer);
  await zk.addAuth("digest", "ann:password");

  await zk.create("/a", "private");
  await assert.rejects(zk.create("/a"), { code: "NODE_EXISTS" });
  await zk.get("/a");
  await zk.sync();
  await zk.setAcl("/a", [digestAclEntry("ann", "password")]);
  await zk.multi([
    { type: "set", path: "/a", data: "private" },
    { type: "check", path: "/a", version: 1 },
    { type: "create", path: "/a/c", container: true },
    { type: "create", path: "/a/n-", sequential: true, ephemeral: true },
  ]);
  await assert.rejects(zk.multi([{ type: "delete", path: "/none" }]), { code: "NO_NODE" });
  await zk.delete("/a/c");
  const { id } = zk.session;
  await peer.close();

  assert.deepEqual(records.map(summary), [
    "create /a persistent success",
    "create /a persistent failure NODE_EXISTS",
    "setAcl /a success",
    "setData /a success",
    "create /a/c container success",
    "create /a/n-0000000001 ephemeralSequential success",
    "multi failure NO_NODE",
    "delete /a/c success",
  ]);
  const { sessionId, ip, identities, acl } = records[2];
  const ann = { scheme: "digest", id: "ann" };
  assert.deepEqual([sessionId, ip, identities], [id, "127.0.0.1", [{ scheme: "ip", id: "127.0.0.1" }, ann]]);
  assert.deepEqual(acl, [{ ...ann, permissions: Permission.all }]);
});

test("only the peer that a client talks to records, changes of membership too", async (t) => {
  const records = [];
  const { peers } = await startGroup(t, 2, { audit: (record) => records.push(record), clientPort: 0 });
  const zk = await tcpClient(t, peers[0]);
  await zk.create("/once");
  await assert.rejects(peers[0].addPeer(3, { address: (await peers[0].status()).members[0].address }));
  await peers[1].close();
  await peers[0].close();

  assert.deepEqual(records.map(summary), [
    "create /once persistent success",
    "reconfig /zookeeper/config failure BAD_ARGUMENTS",
  ]);
});

test("more records than the backlog holds all arrive, in order", async (t) => {
  const paths = [];
  const peer = await closing(t, startPeer({ memory: true, audit: ({ path }) => paths.push(path.slice(0, 4)) }));
  const zk = await peer.connect();
  const names = Array.from({ length: 100 }, (_, index) => `/${100 + index}`);

  await Promise.all(names.map((name) => zk.create(name + "x".repeat(200_000))));

  await until("every record has come", () => paths.length === names.length);
  assert.deepEqual(paths, names);
});

test("the backlog fills until it is taken, and an abandoned request is recorded once, as unknown", () => {
  const batches = [];
  const log = new AuditLog(Date.now, (batch) => batches.push(batch));
  const client = { sessionId: 1, identities: [{ scheme: "sasl", id: "x".repeat(2 ** 23) }], arrival: {} };
  const request = log.begin(client, Opcode.delete, new Reader(new Writer().string("/a").int(-1).take()));

  log.abandon();
  log.finish(request, 0);
  log.flush();

  assert.deepEqual(
    batches.flatMap(({ records }) => records.map(summary)),
    ["delete /a unknown"],
  );
  assert.equal(log.isFull, true);
  log.taken(batches[0].bytes);
  assert.equal(log.isFull, false);
});

test("a revocation is recorded with the session that it names, and so is one that is refused", async (t) => {
  const records = [];
  const peer = await closing(t, startPeer({ memory: true, audit: (record) => records.push(record) }));
  const [zk, stuck] = [await peer.connect(), await peer.connect()];
  const { id } = stuck.session;
  await assert.rejects(zk.revokeSession(id), { code: "NO_AUTH" });
  await peer.revokeSession(id);
  await peer.close();
  assert.deepEqual(
    records.map((record) => [summary(record), record.revokedSessionId]),
    [
      ["revokeSession failure NO_AUTH", id],
      ["revokeSession success", id],
    ],
  );
});
