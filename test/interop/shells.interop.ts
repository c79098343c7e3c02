/** ZooKeeper's own command-line clients. */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { soloPeer } from "./support/peers.ts";
import { startProgram } from "./support/program.ts";

const LIMIT = { timeout: 60_000 };

/** Returns all that zkCli.sh printed for these commands. */
async function zkCli(port, commands, javaFlags = "") {
  const env = { ...process.env, CLIENT_JVMFLAGS: javaFlags };
  const running = promisify(execFile)("/usr/share/zookeeper/bin/zkCli.sh", ["-server", `127.0.0.1:${port}`], { env });
  running.child.stdin.end([...commands, "quit", ""].join("\n"));
  const { stdout, stderr } = await running;
  return stdout + stderr;
}

test("zkCli.sh works the tree, watches, ACLs and quotas", LIMIT, async (t) => {
  const { peer, port } = await soloPeer(t, { enforceQuota: true });
  const output = await zkCli(port, [
    "create /app one",
    "create -s -e /app/job- two",
    "create -c /box",
    "create -t 3600000 /lapsing",
    "addWatch /app",
    "set -v 0 /app three",
    "get -s /app",
    "ls /app",
    "setquota -N 2 /app",
    "create /app/surplus",
    "listquota /app",
    "addauth digest ann:first",
    "setAcl /lapsing auth::cdrwa",
    "getAcl /lapsing",
    "deleteall /box",
  ]);
  const expected = [
    /^three$/m,
    /^dataVersion = 1$/m,
    /^\[job-0000000000\]$/m,
    /type:NodeDataChanged path:\/app/,
    /Quota has exceeded : \/app\/surplus/,
    /count=2,bytes=8/,
    /'digest,'ann:/,
  ];
  for (const pattern of expected) assert.match(output, pattern);
  assert.deepEqual((await (await peer.connect()).children("/")).sort(), ["app", "lapsing", "zookeeper"]);
});

test("zkCli.sh logs in with SASL from a JAAS file", LIMIT, async (t) => {
  const { port } = await soloPeer(t, { saslUsers: { ann: "pässwörd" }, requireAuthentication: true });
  const directory = await mkdtemp(join(tmpdir(), "jaas-"));
  t.after(() => rm(directory, { recursive: true }));
  const file = join(directory, "jaas.conf");
  const module = "org.apache.zookeeper.server.auth.DigestLoginModule";
  await writeFile(file, `Client { ${module} required username="ann" password="pässwörd"; };`);
  assert.match(await zkCli(port, ["whoami"], `-Djava.security.auth.login.config=${file}`), /^sasl: ann$/m);
});

test("the C client's cli_mt creates, writes, reads, lists and deletes", LIMIT, async (t) => {
  const { peer, port } = await soloPeer(t);
  const zk = await peer.connect();
  await zk.create("/app/old", "from Node", { parents: true });
  const events = (await zk.watch("/app", { recursive: true }))[Symbol.asyncIterator]();
  // It reports on stderr, and takes whatever one read returns as one command.
  const cli = startProgram(t, "sh", ["-c", `exec /usr/lib/zookeeper/bin/cli_mt 127.0.0.1:${port} 2>&1`]);
  await cli.until(/Got a new session id/);

  const changes = [
    ["create +e /app/new", "created", "/app/new"],
    ["set /app/new from-C", "dataChanged", "/app/new"],
  ];
  for (const [command, type, path] of changes) {
    cli.say(command);
    const { value } = await events.next();
    assert.deepEqual([value.type, value.path], [type, path]);
  }
  assert.equal(`${(await zk.get("/app/new")).data}`, "from-C");
  cli.say("get /app/old");
  await cli.until(/from Node/);
  cli.say("ls /app");
  await cli.until(/^\tnew$/);
  cli.say("delete /app/old");
  assert.equal((await events.next()).value.type, "deleted");
  cli.say("quit");
  assert.equal((await events.next()).value.path, "/app/new");
});
