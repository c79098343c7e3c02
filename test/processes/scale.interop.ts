import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "@pocketzoo/client";
import { closing, lossesOf } from "../support/peers.ts";
import { startProcesses } from "../support/process-ensemble.ts";
import { until } from "../support/until.ts";

const BATCH = 1000;
/** So that a busy machine causes no election. */
const UNHURRIED = { failureTimeoutMs: 10_000 };

async function createMany(client, count, kind) {
  await client.create("/many");
  for (let first = 0; first < count; first += BATCH) {
    const paths = Array.from({ length: BATCH }, (_, index) => `/many/child-${first + index}`);
    await client.multi(paths.map((path) => ({ type: "create", path, ...kind })));
  }
}

test("a session with 100,000 ephemerals closes cleanly", async (t) => {
  const ensemble = await startProcesses(t, 3, UNHURRIED);
  const [owner, witness] = await Promise.all(
    ensemble.peers.slice(1).map((peer) => closing(t, connect(peer.clientAddress))),
  );
  const losses = lossesOf(witness);
  await createMany(owner, 100_000, { ephemeral: true });
  assert.equal((await owner.exists("/many")).numChildren, 100_000);
  const { epoch } = await ensemble.peers[0].status();

  await owner.close();

  for (const peer of ensemble.peers) await until("all are gone", async () => (await peer.metrics()).ephemerals === 0);
  assert.deepEqual(await witness.children("/many"), []);
  assert.equal((await witness.set("/many", "")).mzxid >> 32n, BigInt(epoch), "there was no election");
  assert.deepEqual(losses, []);
});

test("a session whose ephemerals take longer to delete than the failure timeout still ends", async (t) => {
  const ensemble = await startProcesses(t, 3, UNHURRIED);
  const owner = await connect(ensemble.connectString, { sessionTimeoutMs: 5000 });
  await createMany(owner, 400_000, { ephemeral: true }).finally(() => owner.close({ keepSession: true }));
  await ensemble.kill();

  for (const peer of ensemble.peers) peer.options.failureTimeoutMs = 300;
  await ensemble.start();

  for (const peer of ensemble.peers) await until("all are gone", async () => (await peer.metrics()).ephemerals === 0);
});

test("a node with 1,000,000 children is listed, also by a peer that got it as a snapshot", async (t) => {
  const ensemble = await startProcesses(t, 3);
  const client = await closing(t, connect(ensemble.connectString));
  await createMany(client, 1_000_000);
  assert.equal(new Set(await client.children("/many")).size, 1_000_000);

  const [follower] = ensemble.others(await ensemble.leader());
  await follower.wipe();
  await ensemble.start();

  const names = new Set(await (await closing(t, connect(follower.clientAddress))).children("/many"));
  assert.deepEqual([names.size, names.has("child-0"), names.has("child-999999")], [1_000_000, true, true]);
  assert.ok(ensemble.log().some((line) => line.includes(`Syncing peer ${follower.id} by SNAP`)));
});
