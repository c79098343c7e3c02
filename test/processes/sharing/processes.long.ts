import assert from "node:assert/strict";
import { fork, spawn } from "node:child_process";
import { on, once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { joinEnsemble } from "@pocketzoo/peer";
import { withLock } from "@pocketzoo/recipes";
import { closing, PATIENTLY, scratchDirectory, startGroup } from "../../support/peers.ts";
import { PATIENCE_MS, until } from "../../support/until.ts";

/** Longer than any test waits, so a session that ends was closed. */
const LONG_SESSION_MS = 2 * PATIENCE_MS;

async function startCaller(t, name, options, sessionTimeoutMs = LONG_SESSION_MS, start = "joinEnsemble") {
  const args = [name, JSON.stringify(options), `${sessionTimeoutMs}`, start];
  const child = fork(join(import.meta.dirname, "caller.mjs"), args, { execArgv: [] });
  t.after(() => child.kill("SIGKILL"));
  const exited = once(child, "exit");
  const messages = on(child, "message", { close: ["exit"] });
  const next = async () => {
    const { value } = await messages.next();
    assert.ok(value, `${name} has ended`);
    return value[0].result;
  };
  await next();
  const ask = (...command) => {
    child.send(command);
    return next();
  };
  return { name, child, exited, next, ask };
}

test("however the host ends, one sibling takes over, the others keep their locks, and the host's are freed", async (t) => {
  for (const end of ["kill", "exit", "close"]) {
    const options = { dataDir: scratchDirectory() };
    const host = await startCaller(t, "host", options);
    const siblings = await Promise.all(["a", "b"].map((name) => startCaller(t, name, options)));
    const peer = await closing(t, joinEnsemble(options));
    const zk = await peer.connect({ sessionTimeoutMs: LONG_SESSION_MS });
    const { session } = zk;

    for (const sibling of siblings) await sibling.ask("expectTakeover");
    const resumed = once(zk, "connected");
    if (end === "kill") host.child.kill("SIGKILL");
    else host.child.send([end]);
    await Promise.all([host.exited, resumed]);

    await until("the host's lock is free", async () => (await zk.children("/locks/host").catch(() => [])).length === 0);
    for (const sibling of siblings) await sibling.ask("write");
    assert.equal(zk.session, session);
    assert.equal((await zk.children("/")).filter((name) => name.startsWith("write-")).length, 2);
    assert.equal(readdirSync(options.dataDir).filter((name) => name.endsWith(".attach")).length, 1);
  }
});

test("a dead host's lock is freed although its successor closes before it has a quorum", async (t) => {
  const { peers, addresses, start, dataDirOf } = await startGroup(t, 2);
  await peers[0].close();
  const options = { id: 1, peers: addresses, dataDir: dataDirOf(1) };
  const host = await startCaller(t, "host", options, LONG_SESSION_MS, "startPeer");
  host.child.kill("SIGKILL");
  await Promise.all([host.exited, peers[1].close()]);
  await (await start(1)).close();

  const [peer] = await Promise.all([start(1), start(2)]);

  const zk = await peer.connect({ connectTimeoutMs: PATIENCE_MS });
  await until("the host's lock is free", async () => (await zk.children("/locks/host").catch(() => [])).length === 0);
  await until("the proof is gone", () => !readdirSync(options.dataDir).some((name) => name.endsWith(".ended")));
});

test("of callers that start at once one hosts, and the last survivor still has its lock", async (t) => {
  const options = { dataDir: join(scratchDirectory(), "deep".repeat(30)) };
  let callers = await Promise.all(["a", "b", "c", "d"].map((name) => startCaller(t, name, options)));

  while (callers.length > 0) {
    const hosts = await until("one hosts", async () => {
      const answers = await Promise.all(callers.map((caller) => caller.ask("isHost")));
      return answers.includes(true) && callers.filter((_, index) => answers[index]);
    });
    assert.equal(hosts.length, 1);
    for (const caller of callers) await caller.ask("write");
    for (const caller of callers) await caller.ask("expectTakeover");
    hosts[0].child.kill("SIGKILL");
    await hosts[0].exited;
    callers = callers.filter((caller) => caller !== hosts[0]);
  }
});

test("a blocked host holds up nobody, and a blocked sibling keeps its lock and its lease", async (t) => {
  const sessionTimeoutMs = 3000;
  const options = { dataDir: scratchDirectory() };
  const host = await startCaller(t, "host", options);
  await host.ask("block", join(scratchDirectory(), "never"));
  const zk = await (await closing(t, joinEnsemble(options))).connect({ sessionTimeoutMs });

  await withLock(zk, "/locks/sibling", async (grant) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1.2 * sessionTimeoutMs);

    assert.ok(grant.held);
    await grant.commit([{ type: "create", path: "/written" }]);
  });
});

test("while the host is stopped, a sibling's status names it, and is the peer's again once it resumes", async (t) => {
  const options = { dataDir: scratchDirectory() };
  const { child } = await startCaller(t, "host", options);
  const peer = await closing(t, joinEnsemble(options));

  child.kill("SIGSTOP");

  const { isReady, problem } = await until("it shows", () => peer.status().then((status) => status.problem && status));
  assert.equal(isReady, false);
  assert.match(problem, new RegExp(`^Process ${child.pid}, which hosts the peer in .*, has not answered`));
  child.kill("SIGCONT");
  await until("it answers again", async () => (await peer.status()).role === "leading");
});

test("a hung sibling's lease has run out before its session ends", async (t) => {
  const [options, go] = [{ dataDir: scratchDirectory(), maxStallMs: 500 }, join(scratchDirectory(), "go")];
  const zk = await (await closing(t, joinEnsemble(options))).connect({ connectTimeoutMs: PATIENCE_MS });
  const sibling = await startCaller(t, "sibling", options, 2000);

  await sibling.ask("block", go);
  await until("its lock is free", async () => (await zk.children("/locks/sibling").catch(() => [])).length === 0);
  writeFileSync(go, "");

  assert.ok((await sibling.next()) <= 0);
});

test("a program that node --watch restarts finds its data", async (t) => {
  const [program, dataDir] = [join(scratchDirectory(), "app.mjs"), scratchDirectory()];
  const edit = (name) =>
    writeFileSync(
      program,
      `import { joinEnsemble } from ${JSON.stringify(import.meta.resolve("../../../dist/index.js"))};
      const peer = await joinEnsemble({ dataDir: ${JSON.stringify(dataDir)} });
      const zk = await peer.connect({ connectTimeoutMs: ${PATIENTLY.timeoutMs} });
      if (!(await zk.exists("/${name}"))) await zk.create("/${name}");
      console.log("nodes:", (await zk.children("/")).sort().join());`,
    );
  edit("first");
  const child = spawn(process.execPath, ["--no-warnings", "--watch", program], {
    env: {},
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => child.kill());
  const lines = [];
  createInterface(child.stdout).on("line", (line) => lines.push(line));
  await until("it runs", () => lines.includes("nodes: first,zookeeper"));

  edit("second");

  await until("it runs again", () => lines.includes("nodes: first,second,zookeeper"));
});
