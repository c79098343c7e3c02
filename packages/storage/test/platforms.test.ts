/** The branches for Windows and macOS, on real files, with those systems' refusals put into Node's calls. */
import assert from "node:assert/strict";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { Server } from "node:net";
import { basename, join } from "node:path";
import { test } from "node:test";
import { DirectoryDisk, Store } from "../src/index.ts";
import { lockDirectory } from "../src/lock/lock.ts";
import { appends, live, scratch, snapshot, start, zxidsOf } from "./harness.ts";

const failure = (code) => Object.assign(new Error(code), { code });

/** Each of `calls` is given the real function, and then its arguments. Returns the count of pauses so far. */
function pretend(t, platform, calls) {
  const actual = process.platform;
  Object.defineProperty(process, "platform", { value: platform });
  for (const [name, call] of Object.entries(calls)) {
    const real = fs[name];
    t.mock.method(fs, name, (...args) => call(real, ...args));
  }
  const { mock } = t.mock.method(Atomics, "wait", () => "timed-out");
  syncBuiltinESMExports();
  t.after(() => {
    Object.defineProperty(process, "platform", { value: actual });
    t.mock.restoreAll();
    syncBuiltinESMExports();
  });
  return () => mock.callCount();
}

const refusing =
  (code, isRefused = (_path) => true) =>
  (real, path, ...rest) => {
    if (isRefused(path)) throw failure(code);
    return real(path, ...rest);
  };

for (const code of ["EPERM", "EBUSY", "EACCES"]) {
  test(`on Windows, nothing is lost while a scanner makes two calls in three fail with ${code}`, (t) => {
    const disk = new DirectoryDisk(scratch());
    let calls = 0;
    const scanned = refusing(code, () => ++calls % 3 > 0);
    pretend(t, "win32", { openSync: scanned, renameSync: scanned, rmSync: scanned });
    live(disk, [...appends(1, 3), snapshot(3, ["state"], true), ...appends(4, 6)], 1);
    const recovery = start(disk);
    assert.deepEqual([recovery.chunks, zxidsOf(recovery)], [["state"], [4, 5, 6]]);
  });
}

for (const [platform, pauses] of [
  ["win32", 200],
  ["linux", 0],
]) {
  test(`on ${platform}, a lasting refusal is reported after ${pauses} pauses`, (t) => {
    const disk = new DirectoryDisk(scratch());
    const pauseCount = pretend(t, platform, { renameSync: refusing("EPERM") });
    assert.throws(() => start(disk), { code: "EPERM" });
    assert.equal(pauseCount(), pauses);
  });
}

test("on Windows, an old snapshot that another program keeps open stops nothing, and goes once it is closed", (t) => {
  const disk = new DirectoryDisk(scratch());
  const store = new Store(disk, start(disk).layout);
  t.after(() => store.close());
  store.write(snapshot(1, ["old"], true));
  const old = disk.list().find((name) => name.startsWith("snapshot"));
  let isOpen = true;
  const held = refusing("EPERM", (path) => isOpen && basename(path) === old);
  const pauseCount = pretend(t, "win32", { rmSync: held, statSync: held });

  store.write(snapshot(2, ["new"], true));
  assert.ok(store.fitToSpace());
  assert.ok(disk.measure([old]));
  assert.deepEqual([disk.list().includes(old), fs.existsSync(disk.locate(old)), pauseCount()], [false, true, 0]);

  isOpen = false;
  store.fitToSpace();
  assert.equal(fs.existsSync(disk.locate(old)), false);
});

test("on Windows, a renamed file is synced in place of its directory", (t) => {
  const disk = new DirectoryDisk(scratch());
  disk.create("draft").close();
  const synced = [];
  pretend(t, "win32", {
    fsyncSync: refusing("EPERM"),
    fdatasyncSync: (_real, descriptor) => synced.push(fs.fstatSync(descriptor).ino),
  });
  disk.rename("draft", "final");
  disk.syncNames();
  assert.deepEqual(synced, [fs.statSync(disk.locate("final")).ino]);
});

test("on Windows, a file that takes over the creation time of the one it replaces is not taken for a copy", (t) => {
  const disk = new DirectoryDisk(scratch());
  const birthByName = (real, path, options) =>
    Object.assign(real(path, options), { birthtimeNs: BigInt(basename(path).length) });
  pretend(t, "win32", { statSync: birthByName });
  disk.create("manifest.new").close();
  const identity = disk.identify("manifest.new");
  disk.rename("manifest.new", "manifest");
  assert.deepEqual(disk.identify("manifest"), identity);
});

test("on Windows, the lock's pipe has a name that fits, and that differs between deep directories", async (t) => {
  const deep = join(scratch(), "x".repeat(250));
  const pipes = [];
  t.mock.method(Server.prototype, "listen", function ({ path }) {
    pipes.push(path);
    setImmediate(() => this.emit("listening"));
    return this;
  });
  pretend(t, "win32", {});
  for (const name of ["a", "b"]) {
    fs.mkdirSync(join(deep, name), { recursive: true });
    (await lockDirectory(join(deep, name))).release();
  }
  assert.equal(new Set(pipes.filter((pipe) => pipe.length <= 256)).size, 2);
});

test("on macOS, a holder whose socket no longer answers keeps the directory until it lets go", async (t) => {
  const directory = scratch();
  let flocked: number | undefined;
  pretend(t, "darwin", {
    openSync(real, path, flags, mode) {
      if (!(flags & 0x20)) return real(path, flags, mode);
      if (flocked !== undefined) throw failure("EAGAIN");
      flocked = real(path, "r");
      return flocked;
    },
    closeSync(real, descriptor) {
      if (descriptor === flocked) flocked = undefined;
      real(descriptor);
    },
  });
  const lock = await lockDirectory(directory);
  for (const name of fs.readdirSync(directory)) fs.rmSync(join(directory, name));
  await assert.rejects(lockDirectory(directory), { code: "DATA_DIR_LOCKED" });
  lock.release();
  lock.release();
  (await lockDirectory(directory)).release();
});

for (const code of ["EACCES", "ERR_ACCESS_DENIED"]) {
  test(`a directory is made inside a parent that refuses reading with ${code}`, (t) => {
    const parent = scratch();
    pretend(t, "linux", { openSync: refusing(code, (path) => path === parent) });
    const disk = new DirectoryDisk(join(parent, "zoo"));
    disk.makeDirectories();
    live(disk, appends(1, 2));
    assert.deepEqual(zxidsOf(start(disk)), [1, 2]);
  });
}
