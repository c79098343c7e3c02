import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { cpSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startPeer } from "@pocketzoo/peer";
import { startReplica } from "@pocketzoo/replication";
import { exits, json } from "../../packages/cli/test/command.ts";
import { checkedFiles, flipBit } from "../support/damage.ts";
import { closing, PATIENTLY } from "../support/peers.ts";
import { reserveAddresses } from "../support/ports.ts";
import { fingerprint, scratch } from "./support.ts";

/** The machine of replica-program.mjs, but with a "roll" that is deterministic. */
async function startList(t, options, version = 1) {
  const state = { list: [] };
  const machine = {
    version,
    apply: (command) => (command === "roll" ? 4 : state.list.push(command)),
    snapshot: () => state.list,
    restore: (values) => void Object.assign(state, { list: [...values] }),
  };
  return Object.assign(await closing(t, startReplica({ ...options, machine })), { state });
}

/** Replica 1 is on `dataDir`, and the other two on empty directories. */
async function startThree(t, dataDir, version = 1) {
  const peers = await reserveAddresses(3);
  const replicas = await Promise.all(
    [dataDir, scratch(), scratch()].map((each, at) => startList(t, { id: at + 1, peers, dataDir: each }, version)),
  );
  await Promise.all(replicas.map((replica) => replica.ready(PATIENTLY)));
  return replicas;
}

/** Each replica must hold `list`, and go on from it. */
async function assertGoOnFrom(replicas, list) {
  assert.equal(await replicas.at(-1).submit("next"), list.length + 1);
  for (const replica of replicas) {
    await replica.sync();
    assert.deepEqual(replica.state.list, [...list, "next"]);
  }
}

async function killAfter(t, dataDir, ...commands) {
  const child = fork(new URL("replica-program.mjs", import.meta.url), [dataDir, ...commands], { execArgv: [] });
  t.after(() => child.kill("SIGKILL"));
  const exited = once(child, "exit");
  assert.equal((await Promise.race([once(child, "message"), exited]))[0], "submitted");
  child.kill("SIGKILL");
  await exited;
}

/** A directory with "a" and "b" in its snapshot, and three more commands in its log. */
async function killedAfterSnapshot(t) {
  const dataDir = scratch();
  const replica = await startList(t, { dataDir });
  await Promise.all([replica.submit("a"), replica.submit("b")]);
  await replica.close();
  await killAfter(t, dataDir, "c", "d", "e");
  return dataDir;
}

const countsIn = ({ version, values, commands, nodes, sessions }) => [version, values, commands, nodes, sessions];
const counts = (version, values, commands) => countsIn({ version, values, commands });

test("a running replica's backup verifies, and founds three new replicas at its version", async (t) => {
  const [dataDir, restored, file] = [scratch(), scratch(), join(scratch(), "backup")];
  const [replica] = await startThree(t, dataDir, 2);
  const list = ["text", new Map([[1n, new Date(5)]]), { set: new Set([2]) }];
  for (const command of list) await replica.submit(command);

  const summary = await json(["backup", dataDir, file]);
  await replica.submit("too late");

  assert.deepEqual(countsIn(summary), counts(2, 0, 3));
  assert.deepEqual({ ...(await json(["verify", file])), isComplete: true }, summary);
  assert.deepEqual(countsIn(await json(["restore", file, restored])), counts(2, 0, 3));
  const replicas = await startThree(t, restored, 3);
  await assertGoOnFrom(replicas, list);
  assert.equal(replicas[2].version, 2);
});

test("a file from replica.backup() verifies and restores", async (t) => {
  const [restored, file] = [scratch(), join(scratch(), "backup")];
  const replica = await startList(t, { memory: true });
  await replica.submit("a");
  await replica.backup(file);

  assert.deepEqual(countsIn(await json(["verify", file])), counts(1, 1, 0));
  await exits(0, ["restore", file, restored]);
  await assertGoOnFrom([await startList(t, { dataDir: restored })], ["a"]);
});

test("a killed replica's directory is read unchanged, and its backup has the snapshot and the log", async (t) => {
  const [dataDir, restored, file] = [await killedAfterSnapshot(t), scratch(), join(scratch(), "backup")];
  const before = fingerprint(dataDir);

  assert.match((await exits(0, ["verify", dataDir])).stdout, /^version +1\nvalues +2\ncommands +3\n/m);
  await exits(0, ["backup", dataDir, file]);
  assert.deepEqual(fingerprint(dataDir), before);

  await exits(0, ["restore", file, restored]);
  assert.deepEqual(countsIn(await json(["verify", restored])), counts(1, 2, 3));
  await assertGoOnFrom(await startThree(t, restored), [..."abcde"]);
});

test("one survivor of three founds the ensemble again", async (t) => {
  const dataDir = scratch();
  const old = await startThree(t, dataDir);
  for (const command of "abc") await old[0].submit(command);
  await Promise.all(old.map((replica) => replica.close()));

  const { values, commands } = await json(["recover", dataDir, "--force"]);

  assert.equal(values + commands, 3);
  await assertGoOnFrom(await startThree(t, dataDir), [..."abc"]);
});

test("damage to any of a replica's files, or to its backup, is reported and never copied", async (t) => {
  const [dataDir, file] = [await killedAfterSnapshot(t), join(scratch(), "backup")];
  await exits(0, ["backup", dataDir, file]);
  const files = checkedFiles(dataDir);
  assert.ok(["snapshot", "open log"].every((kind) => files.some((each) => each.kind === kind)));

  for (const { path, bytes } of [...files, { path: file, bytes: statSync(file).size }]) {
    flipBit(path, bytes >> 1);
    assert.ok((await exits(7, ["verify", path === file ? file : dataDir])).stdout.includes(path), path);
    const copy = path === file ? ["restore", file, scratch()] : ["backup", dataDir, join(scratch(), "backup")];
    assert.match((await exits(1, [...copy, "--json"])).stderr, /DATA_DAMAGED/);
    flipBit(path, bytes >> 1);
  }
});

test("after an apply that was not deterministic, only forgetting the outcomes lets the replicas go on", async (t) => {
  const [dataDir, copy] = [scratch(), scratch()];
  await killAfter(t, dataDir, "a", "roll", "b", "c");
  cpSync(dataDir, copy, { recursive: true, filter: (path) => !statSync(path).isSocket() });

  await exits(0, ["recover", copy, "--force"]);
  await assert.rejects(startList(t, { dataDir: copy }), { code: "PEER_FAILED", message: /--forget-outcomes/ });

  assert.match((await exits(2, ["recover", dataDir, "--forget-outcomes"])).stderr, /other outcomes.*add --force/);
  await exits(0, ["recover", dataDir, "--force", "--forget-outcomes"]);
  await assertGoOnFrom(await startThree(t, dataDir), [..."abc"]);
});

test("outcomes are not forgotten for a replica that runs, nor for a tree", async (t) => {
  const [running, tree] = [scratch(), scratch()];
  const replica = await startList(t, { dataDir: running });
  await replica.submit("a");
  const peer = await closing(t, startPeer({ dataDir: tree }));
  await (await peer.connect()).create("/a");
  await peer.close();
  const before = fingerprint(tree);
  const forget = (code, dataDir) => exits(code, ["recover", dataDir, "--force", "--forget-outcomes"]);

  assert.match((await forget(1, running)).stderr, /is in use.*Stop every replica/);
  assert.match((await forget(2, tree)).stderr, /holds a tree/);

  assert.deepEqual(fingerprint(tree), before);
  await assertGoOnFrom([replica], ["a"]);
});

test("a replica's directory is known as such, with or without a snapshot, and no peer serves it", async (t) => {
  const logOnly = scratch();
  await killAfter(t, logOnly, "a");
  assert.ok(checkedFiles(logOnly).every(({ kind }) => kind !== "snapshot"));

  for (const dataDir of [logOnly, await killedAfterSnapshot(t)]) {
    assert.equal((await json(["verify", dataDir])).version, 1);
    // A peer applies the end of the log only once it leads.
    const peer = closing(t, startPeer({ dataDir }));
    await assert.rejects(
      peer.then((started) => started.connect()),
      { code: "DATA_DIR_MISMATCH" },
    );
    await peer.then(
      (started) => started.close(),
      () => {},
    );
    const replica = await startList(t, { dataDir });
    await replica.sync();
    assert.equal(replica.state.list[0], "a");
  }
});
