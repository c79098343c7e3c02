import assert from "node:assert/strict";
import { connect, NoNodeError } from "@pocketzoo/client";
import type { Story } from "./target.ts";

export function nodeStories(story: Story) {
  story("a node is created, read, changed and deleted", async ({ zk }) => {
    const created = await zk.createWithStat("/a", "é");
    assert.deepEqual(await zk.get("/a"), { data: Buffer.from("é"), stat: created.stat });
    const stat = await zk.set("/a", Uint8Array.of(0, 255), { version: 0 });
    assert.deepEqual([stat.version, stat.dataLength, stat.czxid], [1, 2, created.stat.czxid]);
    assert.ok(stat.mzxid > stat.czxid);
    assert.deepEqual(await zk.exists("/a"), stat);
    await zk.delete("/a", { version: 1 });
    assert.equal(await zk.exists("/a"), null);
  });

  story("failures are typed and name the caller's path", async ({ zk }) => {
    await zk.create("/a/b", "", { parents: true, ephemeral: true });
    await assert.rejects(zk.get("/none"), (error) => error instanceof NoNodeError && error.path === "/none");
    await assert.rejects(zk.create("/a"), { code: "NODE_EXISTS", name: "NodeExistsError" });
    await assert.rejects(zk.set("/a", "", { version: 7 }), { code: "BAD_VERSION" });
    await assert.rejects(zk.delete("/a"), { code: "NOT_EMPTY" });
    await assert.rejects(zk.create("/a/b/c"), { code: "NO_CHILDREN_FOR_EPHEMERALS" });
  });

  story("bad input is refused before it is sent, and later requests are unharmed", async ({ faulty }) => {
    const { zk, wire } = await faulty();
    const refusals = [
      ...["a", "/a/", "/a//b", "/..", "/\0", undefined].map((path) => [zk.get(path), "BAD_ARGUMENTS"]),
      [zk.exists("a", { watch() {} }), "BAD_ARGUMENTS"],
      [zk.exists("/a", { watch: true }), "INVALID_OPTION"],
      [zk.set("/", { json: 1 }), "INVALID_OPTION"],
      [zk.set("/", "", { version: Number.NaN }), "INVALID_OPTION"],
      [zk.create("/a", "", { ephemeral: true, ttlMs: 5 }), "INVALID_OPTION"],
      [zk.multi([{ type: "rename", path: "/a" }]), "INVALID_OPTION"],
      [zk.set("/", Buffer.alloc(1_048_570)), "REQUEST_TOO_LARGE"],
      [zk.set("/", "é".repeat(600_000)), "REQUEST_TOO_LARGE"],
    ];
    await Promise.all(refusals.map(([request, code]) => assert.rejects(request, { code })));
    assert.deepEqual(wire.sent, []);
    const data = Buffer.alloc(1_000_000, 7);
    await zk.set("/", data);
    assert.deepEqual((await zk.get("/")).data, data);
  });

  story("sequential names rise, and may follow a slash", async ({ zk }) => {
    assert.equal(await zk.create("/job-", "", { sequential: true }), "/job-0000000000");
    assert.equal(await zk.create("/", "", { sequential: true, ephemeral: true }), "/0000000001");
    await zk.create("/größe");
    const { children, stat } = await zk.childrenWithStat("/");
    assert.deepEqual([children.sort(), stat.numChildren], [["0000000001", "größe", "job-0000000000"], 3]);
    assert.deepEqual(await zk.getEphemerals(), ["/0000000001"]);
    assert.deepEqual(await zk.getEphemerals("/job"), []);
  });

  story("containers and TTL nodes go by themselves", async ({ zk, until }) => {
    await zk.create("/box", "", { container: true });
    await zk.delete(await zk.create("/box/inner/x", "", { parents: "container" }));
    assert.match(await zk.create("/brief-", "", { ttlMs: 1, sequential: true }), /^\/brief-\d{10}$/);
    await until(async () => (await zk.children("/")).length === 0);
  });

  story("parents are made as needed, a missing chroot included", async ({ zk, client, chroot }) => {
    const inner = await client({ chroot: `${chroot}/x/y` });
    await Promise.all(["/a/b/1", "/a/b/2", "/a/3"].map((path) => inner.create(path, "", { parents: true })));
    await zk.sync();
    assert.equal(await zk.countDescendants("/x"), 6);
  });

  story("a recursive delete takes a wide and deep tree, if the version matches", async ({ zk }) => {
    await zk.create(`/top${"/d".repeat(30)}`, "", { parents: true });
    await Promise.all(Array.from({ length: 1200 }, (_, i) => zk.create(`/top/d/${i}`)));
    await assert.rejects(zk.delete("/top", { recursive: true, version: 3 }), { code: "BAD_VERSION" });
    assert.equal(await zk.countDescendants("/top"), 1230);
    await zk.delete("/top", { recursive: true });
    assert.deepEqual(await zk.children("/"), []);
    await assert.rejects(zk.delete("/top", { recursive: true }), { code: "NO_NODE" });
  });

  story("a multi applies whole or not at all", async ({ zk }) => {
    const results = await zk.multi([
      { type: "create", path: "/a", data: "1" },
      { type: "create", path: "/a/s", sequential: true },
      { type: "create", path: "/box", container: true },
      { type: "create", path: "/ttl", ttlMs: 60_000 },
      { type: "set", path: "/a", data: "2", version: 0 },
      { type: "check", path: "/a", version: 1 },
      { type: "delete", path: "/ttl" },
    ]);
    const paths = results.map(({ path }) => path);
    assert.deepEqual(paths, ["/a", "/a/s0000000000", "/box", "/ttl", "/a", "/a", "/ttl"]);
    assert.equal(results[4].stat.version, 1);

    const failing = zk.multi([
      { type: "set", path: "/a", data: "3" },
      { type: "delete", path: "/none" },
      { type: "create", path: "/b" },
    ]);
    await assert.rejects(failing, { code: "NO_NODE", path: "/none", operationIndex: 1 });
    const [data, missing, listing] = await zk.multiRead([
      { type: "get", path: "/a" },
      { type: "get", path: "/b" },
      { type: "children", path: "/a" },
    ]);
    assert.deepEqual([String(data.data), missing.error.code, listing.children], ["2", "NO_NODE", ["s0000000000"]]);
  });

  story("pipelined requests run in order", async ({ zk }) => {
    const reads = Array.from({ length: 2000 }, (_, i) => Promise.all([zk.set("/", String(i)), zk.get("/")]));
    for (const [i, [, { data }]] of (await Promise.all(reads)).entries()) assert.equal(String(data), String(i));
  });

  story("the configuration is readable from inside a chroot", async ({ zk }) => {
    assert.match(String((await zk.getConfig()).data), /^$|version=[\da-f]+$/);
  });

  story("a connect string may carry the chroot", async ({ t, zk, target, chroot }) => {
    if (target.connectString === undefined) return t.skip("there is no TCP address");
    const other = await connect(target.connectString + chroot);
    await other.create("/seen");
    await other.close();
    await zk.sync();
    assert.deepEqual(await zk.children("/"), ["seen"]);
  });
}
