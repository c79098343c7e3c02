import assert from "node:assert/strict";
import { test } from "node:test";
import { BadVersionError, NoNodeError, NotEmptyError } from "@pocketzoo/protocol";
import { MemoryTree } from "../src/index.ts";

test("a memory tree follows ZooKeeper's rules", () => {
  const tree = new MemoryTree({ now: () => 42 });
  tree.create("/jobs");
  const path = tree.create("/jobs/job-", "one", { sequential: true });
  assert.deepEqual(tree.children("/jobs"), ["job-0000000000"]);
  assert.equal(tree.set(path, "two", { version: 0 }).mtime, 42);
  assert.equal(tree.get(path).data.toString(), "two");
  assert.throws(() => tree.set(path, "three", { version: 0 }), BadVersionError);
  assert.throws(() => tree.delete("/jobs"), NotEmptyError);
  tree.delete(path);
  assert.equal(tree.exists(path), undefined);
  assert.throws(() => tree.get(path), NoNodeError);
});

test("listeners hear changes in order, even when one writes or throws", () => {
  const tree = new MemoryTree();
  const heard = [];
  tree.watch("/a", ({ type }) => {
    if (type === "created") tree.create("/a/b");
    if (type === "dataChanged") throw new Error("from a listener");
  });
  const stop = tree.watch("/", ({ type, path }) => heard.push(`${type} ${path}`), { recursive: true });
  assert.equal(tree.create("/a"), "/a");
  assert.throws(() => tree.set("/a", "x"), /from a listener/);
  stop();
  tree.delete("/a/b");
  assert.deepEqual(heard, ["created /a", "created /a/b", "dataChanged /a"]);
});

test("an argument of the wrong type is refused, and leaves the tree usable", () => {
  const tree = new MemoryTree();
  for (const data of [5, {}, null]) assert.throws(() => tree.create("/a", data), { code: "INVALID_OPTION" });
  for (const path of [5, {}, undefined]) assert.throws(() => tree.create(path), { code: "BAD_ARGUMENTS" });
  assert.equal(tree.create("/a", "fine"), "/a");
});
