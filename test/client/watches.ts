import assert from "node:assert/strict";
import { once } from "node:events";
import type { Client, WatchEvent, WatchStream } from "@pocketzoo/client";
import { deferred, type Story } from "./target.ts";

/** Every event from writes that have finished. */
async function seen(zk: Client, source: WatchStream | WatchEvent[]) {
  await zk.sync();
  return (Array.isArray(source) ? source.splice(0) : source.drain()).map(({ type, path }) => `${type} ${path}`);
}

function recorder() {
  const events: WatchEvent[] = [];
  return { events, watch: (event: WatchEvent) => void events.push(event) };
}

export function watchStories(story: Story) {
  story("one-shot watches fire once, each for its own kind of change", async ({ zk }) => {
    const { events, watch } = recorder();
    await zk.exists("/a", { watch });
    await assert.rejects(zk.get("/a", { watch }), { code: "NO_NODE" });
    await zk.create("/a");
    assert.deepEqual(await seen(zk, events), ["created /a"]);
    await Promise.all([zk.get("/a", { watch }), zk.children("/a", { watch })]);
    await Promise.all([zk.set("/a", "1"), zk.set("/a", "2"), zk.create("/a/b"), zk.delete("/a/b")]);
    assert.deepEqual(await seen(zk, events), ["dataChanged /a", "childrenChanged /a"]);
    await Promise.all([zk.get("/a", { watch }), zk.children("/a", { watch }), zk.delete("/a")]);
    assert.deepEqual(await seen(zk, events), ["deleted /a", "deleted /a"]);
  });

  story("streams report a node, or a whole subtree", async ({ zk }) => {
    const [node, tree] = [await zk.watch("/a"), await zk.watch("/", { recursive: true })];
    await Promise.all([zk.create("/a"), zk.create("/a/b"), zk.set("/a/b", "1"), zk.set("/", "")]);
    assert.deepEqual(await seen(zk, node), ["created /a", "childrenChanged /a"]);
    assert.deepEqual(await seen(zk, tree), ["created /a", "created /a/b", "dataChanged /a/b", "dataChanged /"]);
  });

  story("watches of every kind share one path, across a reconnection too", async ({ faulty }) => {
    const { zk, wire } = await faulty();
    const { events, watch } = recorder();
    const node = await zk.watch("/");
    await Promise.all([zk.children("/", { watch }), zk.create("/1"), zk.create("/2"), zk.children("/", { watch })]);
    const tree = await zk.watch("/", { recursive: true });
    assert.deepEqual(await seen(zk, events), ["childrenChanged /", "resync /"]);
    assert.deepEqual(await seen(zk, node), ["childrenChanged /", "childrenChanged /", "resync /"]);

    for (const path of ["/before", "/after"]) {
      await Promise.all([zk.get("/", { watch }), zk.children("/", { watch })]);
      if (path === "/after") {
        wire.cut();
        await once(zk, "connected");
        assert.deepEqual([await seen(zk, node), await seen(zk, tree)], [["resync /"], ["resync /"]]);
      }
      await Promise.all([zk.set("/", "1"), zk.set("/", "2"), zk.create(path)]);
      assert.deepEqual(await seen(zk, events), ["dataChanged /", "childrenChanged /"]);
      assert.deepEqual(await seen(zk, node), ["dataChanged /", "dataChanged /", "childrenChanged /"]);
      assert.deepEqual(await seen(zk, tree), ["dataChanged /", "dataChanged /", `created ${path}`]);
    }

    await zk.get("/", { watch });
    node.close();
    tree.close();
    await zk.set("/", "3");
    assert.deepEqual(await seen(zk, events), ["dataChanged /"]);
    assert.equal(await zk.checkWatches("/"), false);
  });

  story("an aborted watch, or a loop that is left, leaves nothing on the server", async ({ zk }) => {
    const { events, watch } = recorder();
    const stop = new AbortController();
    await zk.exists("/a", { watch, signal: stop.signal });
    const stream = await zk.watch("/b", { signal: stop.signal });
    const unanswered = zk.exists("/c", { watch, signal: stop.signal });
    const waiting = stream.next();
    stop.abort(new Error("enough"));
    await assert.rejects(unanswered, /enough/);
    assert.equal((await waiting).done, true);

    const looped = await zk.watch("/d");
    await Promise.all([zk.create("/d"), zk.create("/a")]);
    assert.equal(await zk.checkWatches("/d"), true);
    for await (const _ of looped) break;
    for (const path of ["/a", "/b", "/c", "/d"]) assert.equal(await zk.checkWatches(path), false, path);
    assert.deepEqual(events, []);
  });

  story("removeWatches ends every watcher of a path", async ({ zk }) => {
    const { events, watch } = recorder();
    await zk.children("/", { watch });
    const stream = await zk.watch("/");
    assert.deepEqual([await zk.removeWatches("/"), await zk.removeWatches("/")], [true, false]);
    assert.deepEqual([await seen(zk, events), (await stream.next()).done], [["resync /"], true]);
  });

  story("a stream that is not read overflows into one resync", async ({ zk }) => {
    const stream = await zk.watch("/", { eventsMax: 3 });
    await Promise.all([1, 2, 3, 4].map(() => zk.set("/", "")));
    assert.deepEqual(await seen(zk, stream), ["resync /"]);
  });

  story("watches outlive a disconnection and report what they missed", async ({ zk: other, faulty }) => {
    const { zk, wire } = await faulty();
    const { events, watch } = recorder();
    await Promise.all([zk.create("/changes"), zk.create("/stays")]);
    await Promise.all([zk.get("/changes", { watch }), zk.get("/stays", { watch }), zk.exists("/new", { watch })]);
    const stream = await zk.watch("/", { recursive: true });
    await zk.children("/", { watch });

    wire.isolate();
    await Promise.all([other.set("/changes", "1"), other.create("/new")]);
    wire.heal();
    await zk.connected();
    assert.deepEqual(await seen(zk, events), ["dataChanged /changes", "created /new", "childrenChanged /"]);
    assert.equal((await seen(zk, stream))[0], "resync /");
    await other.delete("/stays");
    assert.deepEqual([await seen(zk, events), await seen(zk, stream)], [["deleted /stays"], ["deleted /stays"]]);
  });

  story("more watches than fit one request are restored", async ({ faulty }) => {
    const { zk, wire } = await faulty();
    const last = deferred<WatchEvent>();
    const paths = Array.from({ length: 1500 }, (_, i) => `/${"x".repeat(800)}${i}`);
    await Promise.all(paths.map((path) => zk.exists(path, { watch: last.resolve })));
    wire.cut();
    await once(zk, "connected");
    await zk.create(paths[1499]);
    assert.deepEqual(await last.promise, { type: "created", path: paths[1499] });
  });

  story("after an expiry one-shot watches get resync, and streams go on", async ({ faulty }) => {
    const { zk, expire } = await faulty();
    const { events, watch } = recorder();
    await zk.exists("/a", { watch });
    const stream = await zk.watch("/a");
    await expire();
    await zk.create("/a");
    assert.deepEqual(await seen(zk, events), ["resync /a"]);
    assert.deepEqual(await seen(zk, stream), ["resync /a", "created /a"]);
    await zk.close();
    assert.equal((await stream.next()).done, true);
  });
}
