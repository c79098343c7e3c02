/** What the host process does to its peer, and what must not happen to the host. */
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { connect } from "@pocketzoo/client";
import { startPeer } from "@pocketzoo/peer";
import { closing, recordingLogger, scratchDirectory } from "../support/peers.ts";

const LIBRARY = new URL("../../dist/index.js", import.meta.url).href;
/** Longer than the tests' patience, so a session that ends has not timed out. */
const LASTING = { sessionTimeoutMs: 120_000 };
const hasCommand = (name) => spawnSync(name, ["--version"]).error === undefined;

/** Runs `main(pocketzoo, argument)` in a process of its own, and resolves with what it returns. The process lives on. */
async function application(t, main, argument, wrapper = []) {
  const source = `const result = await (${main})(await import("${LIBRARY}"), ${JSON.stringify(argument)});
    console.log(JSON.stringify(result ?? null));
    process.stdin.on("data", () => process.exit());`;
  const [command, ...args] = [...wrapper, process.execPath, "--input-type=module", "-e", source];
  const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(child, "exit");
  t.after(() => child.kill("SIGKILL") && ended);
  const { value } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  assert.ok(value, "the application ended early");
  const end = (how) => (how === "exit" ? child.stdin.write("\n") : child.kill(how)) && ended;
  return { result: JSON.parse(value), end };
}

async function openSessions({ startPeer, connect }, { dataDir, options }) {
  const peer = await startPeer({ dataDir, clientPort: 0 });
  const address = `127.0.0.1:${peer.clientPort}`;
  const clients = { remote: await connect(address, options) };
  for (const name of ["local", "kept"]) clients[name] = await peer.connect(options);
  for (const [name, client] of Object.entries(clients)) await client.create(`/${name}`, "", { ephemeral: true });
  await clients.kept.close({ keepSession: true });
}

async function survivors(t, dataDir) {
  const zk = await (await closing(t, startPeer({ dataDir }))).connect();
  await zk.sync("/");
  return (await zk.children("/")).filter((name) => name !== "zookeeper").sort();
}

for (const how of ["exit", "SIGKILL"]) {
  test(`after ${how}, the in-process sessions that were not kept end at the next start`, async (t) => {
    const dataDir = scratchDirectory();
    const host = await application(t, openSessions, { dataDir, options: LASTING });
    await host.end(how);
    assert.deepEqual(await survivors(t, dataDir), ["kept", "remote"]);
  });
}

test("a session that has moved to another process outlives the one that opened it", async (t) => {
  const dataDir = scratchDirectory();
  const openAndBlock = async ({ startPeer }, { dataDir, options }) => {
    const peer = await startPeer({ dataDir, clientPort: 0 });
    const zk = await peer.connect(options);
    await zk.create("/moved", "", { ephemeral: true });
    setTimeout(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0));
    return { port: peer.clientPort, id: `${zk.session.id}`, password: [...zk.session.password] };
  };
  const host = await application(t, openAndBlock, { dataDir, options: LASTING });
  const { port, id, password } = host.result;
  await closing(
    t,
    connect(`127.0.0.1:${port}`, { ...LASTING, session: { id: BigInt(id), password: Uint8Array.from(password) } }),
  );
  await host.end("SIGKILL");
  assert.deepEqual(await survivors(t, dataDir), ["moved"]);
});

test("a copy of a directory proves nothing about the sessions of its original", async (t) => {
  const [dataDir, copy] = [scratchDirectory(), join(scratchDirectory(), "copy")];
  await (await application(t, openSessions, { dataDir, options: LASTING })).end("SIGKILL");
  assert.equal(spawnSync("cp", ["-a", dataDir, copy]).status, 0);
  assert.deepEqual(await survivors(t, copy), ["kept", "local", "remote"]);
});

test("a logger and listeners that throw end neither the process nor the peer", async (t) => {
  const main = async ({ startPeer }) => {
    const warnings = [];
    process.removeAllListeners("warning").on("warning", ({ message }) => warnings.push(message));
    const logger = Object.fromEntries(["debug", "info", "warn", "error"].map((level) => [level, () => null.log]));
    const peer = await startPeer({ memory: true, logger });
    peer.on("close", () => null.close);
    await (await peer.connect()).create("/written");
    await peer.close();
    await new Promise(setImmediate);
    return warnings.join(" ");
  };
  assert.match((await application(t, main)).result, /The logger threw.*A listener for "close" threw/);
});

test("a peer outlasts a shortage of file descriptors, and loses nothing", async (t) => {
  const dataDir = scratchDirectory();
  const main = async ({ startPeer }, { dataDir }) => {
    const { closeSync, openSync } = process.getBuiltinModule("node:fs");
    const peer = await startPeer({ dataDir, failureTimeoutMs: 100 });
    const zk = await peer.connect({ sessionTimeoutMs: 120_000 });
    const taken = [];
    try {
      for (;;) taken.push(openSync(process.execPath));
    } catch {}
    // The log needs a new segment before these are all written, and the peer then gives up leading.
    const writes = Promise.all(Array.from({ length: 40 }, () => zk.set("/", Buffer.alloc(1_000_000))));
    while (peer.role === "leading") await process.getBuiltinModule("node:events").once(peer, "role");
    for (const descriptor of taken) closeSync(descriptor);
    await writes;
  };
  const host = await application(t, main, { dataDir }, ["sh", "-c", 'ulimit -n 200 && exec "$@"', "sh"]);
  await host.end("SIGKILL");
  const zk = await (await closing(t, startPeer({ dataDir }))).connect();
  assert.equal((await zk.exists("/")).version, 40);
});

async function fillAndDelete({ startPeer }, options) {
  const zk = await (await startPeer(options)).connect({ sessionTimeoutMs: 120_000 });
  let count = 0;
  let code = "";
  while (!code)
    await zk.create(`/${count}`, Buffer.alloc(500_000)).then(
      () => count++,
      (error) => (code = error.code),
    );
  for (let round = 0; round < 3 * count; round++) await zk.set(`/${round % count}`, Buffer.alloc(500_000, round));
  for (let node = 0; node < count; node++) await zk.delete(`/${node}`);
  await zk.create("/again", Buffer.alloc(500_000));
  return { code, isSubstantial: count > 10 };
}

const REFUSED = { code: "QUOTA_EXCEEDED", isSubstantial: true };

test("the tree stops growing before its process runs out of memory", { skip: !hasCommand("prlimit") }, async (t) => {
  const wrapper = ["prlimit", `--data=${600 * 2 ** 20}`];
  assert.deepEqual((await application(t, fillAndDelete, { dataDir: scratchDirectory() }, wrapper)).result, REFUSED);
});

const canMount = spawnSync("unshare", ["--map-root-user", "--mount", "true"]).status === 0;

test("the tree stops growing before its disk is full", { skip: !canMount }, async (t) => {
  const dataDir = scratchDirectory();
  const mount = `mount -t tmpfs -o size=40m tmpfs ${dataDir} && exec "$@"`;
  const wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"];
  assert.deepEqual((await application(t, fillAndDelete, { dataDir }, wrapper)).result, REFUSED);
});

test("limits.treeBytesMax sets the bound, and the log says why a write was refused", async (t) => {
  const { logger, logged } = recordingLogger();
  const zk = await (await closing(t, startPeer({ memory: true, logger, limits: { treeBytesMax: 2 ** 20 } }))).connect();
  await zk.create("/fits", Buffer.alloc(600_000));
  await assert.rejects(zk.create("/too-much", Buffer.alloc(600_000)), { code: "QUOTA_EXCEEDED" });
  await logged(/peer 1's memory allows 1048576/);
});
