import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { newAuthority } from "../../../test/support/certificates.ts";
import { reserveAddresses, reservePort } from "../../../test/support/ports.ts";
import { until } from "../../../test/support/until.ts";
import { exits, folder, json, start, useZnodes } from "./command.ts";

async function serve(t, { lines = [], files = {}, args = [] } = {}) {
  const port = await reservePort();
  const text = ["dataDir=data", `clientPort=${port}`, "clientPortAddress=127.0.0.1", ...lines].join("\n");
  const cwd = folder({ "zoo.cfg": text, ...files });
  const peer = start(["serve", "zoo.cfg", ...args], { cwd });
  t.after(() => peer.stop("SIGKILL"));
  await peer.prints("stderr", /Started/);
  const server = `127.0.0.1:${port}`;
  return { ...peer, cwd, server, env: { POCKETZOO_SERVER: server } };
}

describe("the command", { concurrency: 3 }, () => {
  test("explains itself, and refuses bad arguments", async () => {
    assert.match((await exits(0, ["--help"])).stdout, /members promote/);
    assert.match((await exits(0, ["members", "add", "--help"])).stdout, /members add ID SERVER/);
    assert.match((await json(["--version"])).version, /^\d+\.\d+/);
    assert.equal((await json(["serve", "--check"])).clientHost, "127.0.0.1");
    await Promise.all([["nonsense"], ["get"], ["ls", "--nonsense"]].map((args) => exits(2, args)));
    await exits(3, ["ls", "--timeout", "50", "-s", `127.0.0.1:${await reservePort()}`]);
  });

  test("words its remedies in flags and in the paths that were given", async (t) => {
    const peer = await serve(t);
    await exits(0, ["create", "-p", "/a/b"], peer);
    await exits(0, ["backup", "data", "copy"], peer);
    await exits(0, ["restore", "copy", "restored"], peer);
    for (const [code, line, message] of [
      [4, "create /none/a", /add -p/],
      [5, "rm /a", /add -r/],
      [2, "status --sever x", /There is no option --sever\. \(See/],
      [2, "set /a -1", /goes after "--"/],
      [2, "backup data copy", /add --force/],
      [2, "restore copy restored", /add --force/],
      [2, ["backup", "data", "pass force: true/copy"], /Cannot write pass force: true\/copy/],
      [2, "backup data none/copy", /Cannot write none\/copy \(ENOENT\)/],
      [2, "backup copy other", /copy is a file/],
      [2, "restore copy copy", /copy is a file/],
      [2, "import copy other", /copy is a file/],
    ] as const) {
      assert.match((await exits(code, typeof line === "string" ? line.split(" ") : line, peer)).stderr, message);
    }
  });

  test("reads and writes znodes", async (t) => useZnodes((await serve(t)).server));

  test("shows znodes as text, and gives exact bytes on request", async (t) => {
    const peer = await serve(t);
    const input = Buffer.from("a\u001b[2J\u009b\r\tb\n");
    await exits(0, ["create", "/x\u202e", "--file", "-"], { ...peer, input });
    assert.equal((await exits(0, ["get", "/x\u202e"], peer)).stdout, "a\\u001b[2J\\u009b\\u000d\tb\n");
    assert.equal((await exits(0, ["ls"], peer)).stdout, "x\\u202e\nzookeeper\n");
    assert.deepEqual((await exits(0, ["get", "/x\u202e", "--raw"], peer)).bytes, input);
  });

  test("holds an ephemeral znode, serves HTTP and stops cleanly", async (t) => {
    const peer = await serve(t, { args: ["--http", "0", "--json"] });
    const [, port] = await peer.prints("stderr", /"httpPort":(\d+)/);
    const holder = start(["create", "--ephemeral", "/held"], peer);
    await holder.prints("stdout", /held/);
    await exits(0, ["stat", "/held"], peer);
    assert.equal((await holder.stop()).code, 0);
    await exits(4, ["stat", "/held"], peer);
    assert.equal((await fetch(`http://127.0.0.1:${port}/ready`)).status, 200);
    await exits(1, ["serve", "zoo.cfg"], peer);
    assert.equal((await peer.stop()).code, 0);
  });

  test("logs in by TLS and SASL, and prints no secret", async (t) => {
    const { key, cert, ca } = newAuthority().issue("127.0.0.1", "hunter2");
    const port = await reservePort();
    const peer = await serve(t, {
      files: {
        "key.pem": key + cert,
        "ca.pem": ca,
        jaas: 'Server { a.DigestLoginModule required user_a="hunter2"; };',
      },
      lines: [
        `secureClientPort=${port}\nsecureClientPortAddress=127.0.0.1\nssl.trustStore.location=ca.pem`,
        "ssl.keyStore.location=key.pem\nssl.keyStore.password=hunter2",
        "java.security.auth.login.config=jaas\nsessionRequireClientSASLAuth=true",
      ],
    });
    const options = { cwd: peer.cwd, env: { POCKETZOO_KEY_PASSWORD: "hunter2" } };
    const tls = ["-s", `127.0.0.1:${port}`, "--ca", "ca.pem", "--cert", "key.pem"];
    assert.deepEqual(await json(["ls", ...tls, "--sasl", "a:hunter2"], options), ["zookeeper"]);
    await until("it is healthy", async () => (await start(["status", ...tls], options).ended).code === 0);
    await exits(6, ["ls", "--sasl", "a:wrong"], peer);
    assert.doesNotMatch((await exits(0, ["serve", "--check", "zoo.cfg"], peer)).stdout, /hunter2|BEGIN/);
  });

  test("backs up, restores, recovers and verifies, and overwrites only when forced", async (t) => {
    const peer = await serve(t);
    await exits(0, ["create", "/kept", "v"], peer);
    const { nodes } = await json(["backup", "data", "copy"], peer);
    await exits(2, ["backup", "data", "copy"], peer);
    assert.equal((await json(["verify", "copy"], peer)).nodes, nodes);
    writeFileSync(join(peer.cwd, "torn"), readFileSync(join(peer.cwd, "copy")).subarray(0, -3));
    await exits(7, ["verify", "torn"], peer);
    await peer.stop();
    await exits(2, ["restore", "copy", "data"], peer);
    assert.equal((await json(["restore", "copy", "data", "--force"], peer)).nodes, nodes);
    await exits(2, ["recover", "data"], peer);
    await exits(0, ["recover", "data", "--force"], peer);
    const dataDir = join(peer.cwd, "data");
    const snapshot = (await json(["verify", dataDir])).files.find((path) => path.includes("snapshot-"));
    const restored = await serve(t, { lines: [`dataDir=${dataDir}`] });
    assert.equal((await json(["get", "/kept"], restored)).data, "v");
    await restored.stop();
    writeFileSync(snapshot, readFileSync(snapshot).subarray(0, -3));
    await exits(7, ["verify", dataDir]);
  });

  test("changes the members, and tells how the quorum stands", async (t) => {
    const addresses = await reserveAddresses(3);
    const digest = createHash("sha1").update("super:pw").digest("base64");
    const line = (id) => `${addresses[id]}:1${id === 3 ? ":observer" : ""}`;
    const join = (id, ids) =>
      serve(t, {
        files: { "data/myid": `${id}` },
        lines: [
          `syncLimit=5\nreconfigEnabled=true\nDigestAuthenticationProvider.superDigest=super:${digest}`,
          ...ids.map((each) => `server.${each}=${line(each)}`),
        ],
      });
    const [one, two] = await Promise.all([join(1, [1, 2]), join(2, [1, 2])]);
    const reaches = (code, ...args) => until(args[0], async () => (await start(args, one).ended).code === code);
    const auth = ["--auth", "digest:super:pw"];
    await exits(6, ["members", "add", "3", line(3)], one);
    assert.equal((await json(["members", "list"], one)).members[0].address, addresses[1]);
    await exits(7, ["safe-to-stop"], one);
    const three = await join(3, [1, 2, 3]);
    await exits(0, ["members", "add", "3", line(3), ...auth], one);
    await reaches(0, "status");
    assert.equal((await json(["members", "promote", "3", ...auth], one)).members[2].role, "voter");
    await reaches(0, "safe-to-stop");
    await three.stop();
    await reaches(7, "status");
    assert.equal((await json(["members", "remove", "3", ...auth], one)).members.length, 2);
    await two.stop();
    await reaches(3, "status");
    assert.match((await exits(3, ["status"], one)).stdout, /No quorum: 2 of 2 .* Peer 2/);
  });
});
