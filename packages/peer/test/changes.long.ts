import assert from "node:assert/strict";
import { test } from "node:test";
import { Copy } from "../../../test/client/changes.ts";
import { closing, scratchDirectory } from "../../../test/support/peers.ts";
import { until } from "../../../test/support/until.ts";
import { historyBytesMaxOf } from "../src/changes/history-settings.ts";
import { startPeer } from "../src/index.ts";
import { DEFAULT_SETTINGS } from "../src/settings.ts";

test("by default a cursor outlives 60,000 changes and its peer's restart", async (t) => {
  const dataDir = scratchDirectory();
  const first = await closing(t, startPeer({ dataDir }));
  const zk = await first.connect();
  await zk.create("/r");
  const { cursor: from } = await new Copy().read(await zk.changes("/r"), "/r=");
  const writes = Array(1000).fill({ type: "set", path: "/r", data: Buffer.alloc(440) });
  for (let second = 0; second < 60; second++) await zk.multi(writes);
  await first.close();

  const second = await closing(t, startPeer({ dataDir }));
  let version = 0;
  for await (const { reset, changes } of await (await second.connect()).changes("/r", { from })) {
    assert.equal(reset, false);
    for (const { stat } of changes) assert.equal(stat.version, ++version);
    if (version === 60_000) break;
  }
  await until("the feed is gone", async () => (await second.metrics()).watches === 0);
});

test("a cursor of another ensemble, or one beyond historyBytesMax, gets a reset", async (t) => {
  const open = async () =>
    (await closing(t, startPeer({ memory: true, limits: { historyBytesMax: 65_536 } }))).connect();
  const [zk, other] = await Promise.all([open(), open()]);
  for (const each of [zk, other]) await each.create("/r");
  const { cursor: from } = await new Copy().read(await zk.changes("/r"), "/r=");
  const resets = async (client) => (await (await client.changes("/r", { from })).next()).value.reset;
  assert.deepEqual([await resets(zk), await resets(other)], [false, true]);
  await zk.multi(Array(100).fill({ type: "set", path: "/r", data: Buffer.alloc(1000) }));
  assert.equal(await resets(zk), true);
});

test("the default history shrinks where memory is short", () => {
  assert.equal(historyBytesMaxOf(DEFAULT_SETTINGS, { stateBytesMax: () => 4 * 2 ** 20 }), 2 ** 20);
});
