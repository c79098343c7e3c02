import assert from "node:assert/strict";
import { test } from "node:test";
import { OPEN_ACL, Opcode, WatcherType, WatchMode } from "@pocketzoo/protocol";
import { create, get, multi, read, remove, set, setAcl, setWatches, withInt, Zoo } from "./harness.ts";

const persistent = (path) => withInt(Opcode.addWatch, path, WatchMode.persistent);
const recursive = (path) => withInt(Opcode.addWatch, path, WatchMode.recursive);
const watchChildren = (path) => read(Opcode.getChildren, path, true);

test("one-shot watches fire once, ahead of the writer's own reply", () => {
  const client = new Zoo().connect();
  assert.equal(client.code(read(Opcode.exists, "/a", true)), "noNode");
  assert.equal(client.code(get("/b", true)), "noNode");
  client.must(watchChildren("/"));
  assert.deepEqual(client.send(create("/a")).events, ["created /a", "childrenChanged /"]);
  assert.deepEqual(client.send(multi([create("/b"), set("/a", "")])).events, []);
  client.must(watchChildren("/a"));
  assert.deepEqual(client.send(set("/a", "")).events, []);
  assert.deepEqual(client.send(remove("/a")).events, ["deleted /a"]);
});

test("lasting watches outlive their node, and overlapping ones notify once", () => {
  const zoo = new Zoo();
  const [writer, flat, deep] = [zoo.connect(), zoo.connect(), zoo.connect()];
  flat.must(persistent("/a"));
  deep.must(recursive("/"), recursive("/a"));
  writer.must(multi([create("/a"), create("/a/b"), remove("/a/b"), remove("/a")]), create("/a"));
  assert.deepEqual(flat.events(), [
    "created /a",
    "childrenChanged /a",
    "childrenChanged /a",
    "deleted /a",
    "created /a",
  ]);
  assert.deepEqual(deep.events(), ["created /a", "created /a/b", "deleted /a/b", "deleted /a", "created /a"]);
  flat.must(get("/a", true), watchChildren("/a"));
  writer.must(setAcl("/a", OPEN_ACL), remove("/a"));
  assert.deepEqual([flat.events(), zoo.tree.watchCount], [["deleted /a"], 3]);
});

test("an event is withheld from those who may not read the node, and still spends the watch", () => {
  const zoo = new Zoo();
  const ann = { scheme: "digest", id: "ann:hash" };
  const [owner, stranger] = [zoo.connect(ann), zoo.connect()];
  owner.must(recursive("/"));
  stranger.must(recursive("/"), watchChildren("/"));
  stranger.send(read(Opcode.exists, "/secret", true));
  const steps = [create("/secret", { acl: [{ permissions: 31, ...ann }] }), set("/secret", ""), remove("/secret")];
  assert.equal(owner.send(multi(steps)).events.length, 3);
  assert.deepEqual([stranger.events(), zoo.tree.watchCount], [["childrenChanged /"], 2]);
});

test("watches are checked and removed by type, for the caller alone", () => {
  const zoo = new Zoo();
  const [client, other] = [zoo.connect(), zoo.connect()];
  client.must(get("/", true), persistent("/"), recursive("/"));
  assert.equal(other.code(withInt(Opcode.checkWatches, "/", WatcherType.any)), "noWatcher");
  assert.equal(client.code(withInt(Opcode.checkWatches, "/", WatcherType.children)), "noWatcher");
  assert.equal(client.code(withInt(Opcode.checkWatches, "/", 6)), "marshallingError");
  assert.equal(client.code(withInt(Opcode.addWatch, "/", 2)), "marshallingError");
  client.must(
    withInt(Opcode.checkWatches, "/", WatcherType.data),
    withInt(Opcode.removeWatches, "/", WatcherType.data),
  );
  assert.deepEqual(
    [...zoo.tree.watches()].map(({ kind }) => kind),
    [2, 3],
  );
  client.must(withInt(Opcode.removeWatches, "/", WatcherType.any));
  assert.deepEqual(client.send(set("/", "")).events, []);
});

test("setWatches sends what was missed and re-arms the rest", () => {
  const zoo = new Zoo();
  const client = zoo.connect();
  client.must(create("/changed"));
  const { zxid } = client.send(create("/same"));
  client.must(set("/changed", ""), create("/changed/child"));
  const paths = ["/gone", "/changed", "/same"];
  assert.deepEqual(client.send(setWatches(zxid, paths, ["/same", "/later"], paths, ["/p"], ["/r"])).events, [
    "deleted /gone",
    "dataChanged /changed",
    "created /same",
    "deleted /gone",
    "childrenChanged /changed",
  ]);
  const armed = [...zoo.tree.watches()].map(({ kind, path }) => `${kind} ${path}`);
  assert.deepEqual(armed, ["0 /same", "0 /later", "1 /same", "2 /p", "3 /r"]);
});

test("a client's watches are limited, and go when it is forgotten", () => {
  const zoo = new Zoo({ watchesPerClientMax: 2 });
  const client = zoo.connect();
  client.must(get("/", true), recursive("/"), get("/", true));
  for (const more of [
    watchChildren("/"),
    persistent("/"),
    read(Opcode.exists, "/a", true),
    setWatches(0n, [], ["/a"], []),
  ]) {
    assert.equal(client.code(more), "quotaExceeded");
  }
  zoo.tree.forget(client);
  assert.deepEqual([client.send(set("/", "")).events, zoo.tree.watchCount], [[], 0]);
});
