import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { connect, digestAclEntry } from "@pocketzoo/client";
import { freePorts, startZooKeeper } from "../support/zookeeper.ts";
import { clientSuite } from "./suite.ts";
import { deferred, SASL_USERS, tcpTarget } from "./target.ts";

clientSuite("on Apache ZooKeeper", async () => tcpTarget(await startZooKeeper({ saslUsers: SASL_USERS })));

test("on an Apache ensemble the client reconfigures, fails over, and reads without a quorum", async (t) => {
  const { servers, members, connectString, close } = await startZooKeeper({
    size: 3,
    config: { reconfigEnabled: true, localSessionsEnabled: true, localSessionsUpgradingEnabled: true },
    properties: {
      "readonlymode.enabled": true,
      "zookeeper.DigestAuthenticationProvider.superDigest": digestAclEntry("super", "pw").id,
    },
  });
  t.after(close);
  const zk = await connect(connectString, { auth: [{ scheme: "digest", credential: "super:pw" }] });
  t.after(() => zk.close());
  const { session } = zk;
  await zk.create("/mine", "", { ephemeral: true });

  const changed = deferred();
  await zk.getConfig({ watch: changed.resolve });
  await assert.rejects(zk.reconfig({ members, fromVersion: 5n }), { code: "BAD_VERSION" });
  const observer = `server.4=127.0.0.1:${(await freePorts(3)).join(":").replace(/:(\d+)$/, ":observer;127.0.0.1:$1")}`;
  assert.match(String((await zk.reconfig({ joining: [observer] })).data), /server\.4=.*observer/);
  assert.deepEqual(await changed.promise, { type: "dataChanged", path: "/zookeeper/config" });

  const [own, second, last] = servers.toSorted((a) => (a.address === zk.serverName ? -1 : 0));
  await Promise.all([once(zk, "connected"), own.kill()]);
  assert.equal(zk.session, session);
  await zk.close();

  await second.kill();
  const reader = await connect(last.address, { readOnly: true, connectTimeoutMs: 30_000 });
  t.after(() => reader.close());
  while (!reader.readOnly) await once(reader, "connected");
  assert.ok((await reader.children("/")).includes("zookeeper"));
  await assert.rejects(reader.create("/no"), { code: "NOT_READ_ONLY" });
});

test("the client speaks TLS to Apache ZooKeeper and is known by its certificate", async (t) => {
  const directory = await mkdtemp(join(tmpdir(), "certificates-"));
  t.after(() => rm(directory, { recursive: true }));
  const request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=tester";
  execFileSync("openssl", [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], {
    cwd: directory,
    stdio: "pipe",
  });
  const [key, cert] = await Promise.all(["key.pem", "cert.pem"].map((name) => readFile(join(directory, name))));
  await writeFile(join(directory, "both.pem"), Buffer.concat([key, cert]));
  const [secureClientPort] = await freePorts(1);
  const { close } = await startZooKeeper({
    config: {
      secureClientPort,
      secureClientPortAddress: "127.0.0.1",
      serverCnxnFactory: "org.apache.zookeeper.server.NettyServerCnxnFactory",
      "ssl.keyStore.location": join(directory, "both.pem"),
      "ssl.trustStore.location": join(directory, "cert.pem"),
    },
  });
  t.after(close);

  const address = `127.0.0.1:${secureClientPort}`;
  const zk = await connect(address, { tls: { key, cert, ca: cert } });
  t.after(() => zk.close());
  assert.ok((await zk.whoAmI()).some(({ scheme, id }) => scheme === "x509" && id === "CN=tester"));
  await zk.close();
  await assert.rejects(connect(address, { tls: { key, cert }, connectTimeoutMs: 1500 }), /self-signed certificate/);
});
