import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { Permission } from "@pocketzoo/client";
import { createHttpHandler } from "../src/http/index.ts";
import { startEnsemble } from "../src/index.ts";

async function serve(t, options = {}, handlerOptions = {}) {
  const ensemble = await startEnsemble({ size: 1, memory: true, ...options });
  const [peer] = ensemble.peers;
  const server = createServer(createHttpHandler(peer, handlerOptions)).listen(0, "127.0.0.1");
  t.after(() => server.close() && ensemble.close());
  const [zk] = await Promise.all([peer.connect(), once(server, "listening"), peer.ready()]);
  const ask = async (path, more = {}) => {
    const target = { host: "127.0.0.1", port: server.address().port, path: `/any/prefix/${path}`, ...more };
    const [response] = await once(request(target).end(), "response");
    return { status: response.statusCode, body: await text(response) };
  };
  const status = async (path, more) => (await ask(path, more)).status;
  return { ensemble, peer, zk, ask, status, node: async (query) => JSON.parse((await ask(`?node=${query}`)).body) };
}

test("a peer is live without a quorum, but not ready", async (t) => {
  const { ensemble, peer, status } = await serve(t, { size: 3 });
  const probes = async () => [await status("live"), await status("ready")];
  assert.deepEqual(await probes(), [200, 200]);
  await Promise.all(ensemble.peers.slice(1).map((other) => other.close()));
  while (peer.role !== "looking") await once(peer, "role");
  assert.deepEqual(await probes(), [200, 503]);
  await peer.close();
  assert.deepEqual(await probes(), [503, 503]);
});

test("metrics carry the peer's figures", async (t) => {
  const { peer, zk, ask } = await serve(t);
  await zk.create("/a", "", { ephemeral: true });
  const lines = (await ask("metrics")).body.split("\n");
  const { count } = (await peer.metrics()).writeLatency;
  assert.ok(lines.includes("pocketzoo_ephemerals 1"));
  assert.ok(lines.includes(`pocketzoo_write_duration_seconds_bucket{le="+Inf"} ${count}`));
});

test("writes, unknown paths and foreign host names are refused", async (t) => {
  const { status } = await serve(t, {}, { allowedHosts: ["Zoo.test"] });
  const as = (host) => ({ headers: { host } });
  assert.equal(await status("", { method: "POST" }), 405);
  assert.equal(await status("readyz"), 404);
  assert.equal(await status("?node=relative"), 400);
  for (const path of ["", "?status", "?node=/", "metrics"]) {
    for (const host of ["other.test", "127.0.0.1.other.test:80"]) assert.equal(await status(path, as(host)), 403);
    for (const host of ["zoo.test:80", "localhost", "[::1]:80"]) assert.equal(await status(path, as(host)), 200);
  }
  assert.equal(await status("ready", as("other.test")), 200);
});

test("a misspelt option is refused, and does not leave the tree on show", async (t) => {
  const { peer } = await serve(t);
  for (const options of [{ showTree: false }, { tree: "no" }, { allowedHosts: "zoo.test" }, false]) {
    assert.throws(() => createHttpHandler(peer, options), { code: "INVALID_OPTION" });
  }
});

test("the tree shows only what an anonymous client may read", async (t) => {
  const { zk, status } = await serve(t);
  await zk.create("/local", "secret", { acl: [{ scheme: "ip", id: "127.0.0.1", permissions: Permission.read }] });
  assert.equal(String((await zk.get("/local")).data), "secret");
  assert.equal(await status("?node=/local"), 403);
  assert.equal(await (await serve(t, { requireAuthentication: ["digest"] })).status("?node=/"), 403);
  assert.equal(await (await serve(t, {}, { tree: false })).status("?node=/"), 403);
});

test("large nodes are cut, paged or only counted", async (t) => {
  const { zk, node } = await serve(t);
  const add = (count) => Promise.all(Array.from({ length: count }, () => zk.create("/big/", "", { sequential: true })));
  await zk.create("/big", "x".repeat(1_000_000));
  await add(250);
  const first = await node("/big");
  assert.deepEqual([first.data.text.length, first.children.length, first.hasMoreChildren], [16_384, 200, true]);
  assert.equal((await node(`/big&after=${first.children.at(-1)}`)).children.length, 50);
  await add(10_000);
  const { children, stat } = await node("/big");
  assert.deepEqual([children, stat.numChildren], [null, 10_250]);
});
