import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { withSocketPath } from "@pocketzoo/transport";
import { lockDirectory } from "../src/lock/lock.ts";
import { scratch } from "./harness.ts";

const LOCKED = { code: "DATA_DIR_LOCKED" };

function contender(t, directory) {
  const script = join(import.meta.dirname, "lock-holder.ts");
  const child = spawn(process.execPath, ["--import", "tsx", script, directory], { stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const kill = () => {
    child.kill("SIGKILL");
    return exited;
  };
  t.after(kill);
  async function ask(command) {
    child.stdin.write(`${command}\n`);
    return (await lines.next()).value;
  }
  return { child, ask, kill };
}

function longDirectory() {
  const directory = join(scratch(), "é".repeat(100), "x".repeat(200));
  mkdirSync(directory, { recursive: true });
  return directory;
}

for (const [kind, make] of Object.entries({ short: scratch, long: longDirectory })) {
  test(`a ${kind} path is locked under any name until its release, which leaves nothing`, async () => {
    const directory = make();
    const alias = join(scratch(), "alias");
    symlinkSync(directory, alias);
    const lock = await lockDirectory(directory);
    await assert.rejects(lockDirectory(directory), LOCKED);
    await assert.rejects(lockDirectory(alias), LOCKED);
    lock.release();
    (await lockDirectory(alias)).release();
    assert.deepEqual(readdirSync(directory), []);
  });

  test(`a paused holder keeps a ${kind} path, and a killed one frees it at once`, async (t) => {
    const directory = make();
    const holder = contender(t, directory);
    assert.equal(await holder.ask("lock"), "done");
    holder.child.kill("SIGSTOP");
    // More than the holder's backlog of connections takes.
    for (let tries = 0; tries < 600; tries++) await assert.rejects(lockDirectory(directory), LOCKED);
    await holder.kill();
    const lock = await lockDirectory(directory);
    lock.forgetEndedHolders();
    lock.release();
    assert.deepEqual(readdirSync(directory), []);
  });
}

test("a killed holder is reported with its notes, unless it released the lock or held another directory", async (t) => {
  async function endedHolders(commands, move = (directory) => directory) {
    const directory = scratch();
    const holder = contender(t, directory);
    for (const command of commands) assert.equal(await holder.ask(command), "done");
    await holder.kill();
    const lock = await lockDirectory(move(directory));
    lock.release();
    return lock.endedHolders.map(({ notes }) => notes);
  }
  const elsewhere = (directory) => {
    const other = scratch();
    for (const name of readdirSync(directory)) renameSync(join(directory, name), join(other, name));
    return other;
  };
  assert.deepEqual(await endedHolders(["lock", "note"]), [["a note"]]);
  assert.deepEqual(await endedHolders(["lock", "note", "release"]), []);
  assert.deepEqual(await endedHolders(["lock"], elsewhere), []);
});

test("a holder's death is told to every later holder until one forgets it, whoever loses a race meanwhile", async (t) => {
  const directory = scratch();
  const [first, second] = [contender(t, directory), contender(t, directory)];
  for (const command of ["lock", "note"]) assert.equal(await first.ask(command), "done");
  await first.kill();
  // Its name sorts last, so a contender meets the dead socket first.
  const rival = createServer().listen(join(directory, "lock-z"));
  await assert.rejects(lockDirectory(directory), LOCKED);
  rival.close();
  assert.equal(await second.ask("lock"), "done");
  await second.kill();
  (await lockDirectory(directory)).release();

  const lock = await lockDirectory(directory);
  assert.deepEqual(lock.endedHolders.map(({ notes }) => notes).sort(), [[], ["a note"]]);
  lock.forgetEndedHolders();
  lock.release();
  assert.deepEqual(readdirSync(directory), []);
});

test("long paths that differ only at their ends have locks of their own", async () => {
  const parent = longDirectory();
  const directories = ["a", "b"].map((name) => mkdirSync(join(parent, name), { recursive: true }));
  const locks = await Promise.all(directories.map(lockDirectory));
  for (const directory of directories) await assert.rejects(lockDirectory(directory), LOCKED);
  for (const lock of locks) lock.release();
});

test("a temporary directory that cannot shorten a long path is named as the cause", async () => {
  const path = join(longDirectory(), "socket");
  for (const [temporary, problem] of [
    [longDirectory(), "is too long as well"],
    [join(scratch(), "missing"), "cannot hold one (ENOENT)"],
  ]) {
    await assert.rejects(withSocketPath(path, assert.fail, temporary), ({ message }) =>
      message.includes(`${temporary} ${problem}. Set TMPDIR`),
    );
  }
});

test("of processes that race for a lock, at most one wins, and the losers leave it free", async (t) => {
  const directory = scratch();
  const contenders = [1, 2, 3].map(() => contender(t, directory));
  for (let round = 0; round < 200; round++) {
    const answers = await Promise.all(contenders.map(({ ask }) => ask("lock")));
    const winner = answers.indexOf("done");
    for (const [index, answer] of answers.entries()) if (index !== winner) assert.equal(answer, LOCKED.code);
    if (winner === -1) continue;
    await assert.rejects(lockDirectory(directory), LOCKED);
    await contenders[winner].ask("release");
  }
  (await lockDirectory(directory)).release();
});
