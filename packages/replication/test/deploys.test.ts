import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { PATIENTLY, scratchDirectory } from "../../../test/support/peers.ts";
import { reserveAddresses } from "../../../test/support/ports.ts";
import { crashedCopyOf, startShop, startShops } from "./shops.ts";

const VERSION_2 = { version: 2, saleMax: (version) => (version >= 2 ? 5 : 100) };
const FORGOTTEN = { saleMax: () => 5 };

test("a new rule holds from the moment that the version is raised, which waits for every member", async (t) => {
  const { shops, start, deploy } = await startShops(t, [{}, {}, {}]);
  await deploy(1, VERSION_2);
  await assert.rejects(shops[0].raiseVersion(), { code: "MACHINE_VERSION", message: /peer 2 runs version 1, peer 3/ });
  await deploy(2, VERSION_2);
  await shops[2].close();
  await assert.rejects(shops[1].raiseVersion(), { code: "MACHINE_VERSION", message: /peer 3 is unreachable/ });
  await deploy(3, VERSION_2);
  assert.deepEqual([await shops[2].submit(8), shops[2].version], [92, 1]);

  const [before] = await Promise.all([shops[0].submit(8), shops[0].raiseVersion(), shops[0].raiseVersion()]);

  assert.equal(before, 84);
  await assert.rejects(shops[1].submit(8), { code: "COMMAND_REFUSED" });
  assert.equal(shops[1].version, 2);
  await deploy(2, VERSION_2);
  assert.equal(await shops[1].submit(4), 80);
  await shops[1].close();
  await assert.rejects(start(2, {}), { code: "MACHINE_VERSION", message: /at version 2.*machine.version is 1/ });
});

test("a deploy can be rolled back until the version is raised", async (t) => {
  const { shops, deploy } = await startShops(t, [{}]);
  await deploy(1, VERSION_2);
  await shops[0].submit(8);
  await deploy(1, {});
  assert.equal(await shops[0].submit(8), 84);
});

test("a new ensemble starts at the lowest version among its founders", async (t) => {
  for (const versions of [[2], [3, 2, 3], [1, 2, 2], [2, 2, 1]]) {
    const { shops } = await startShops(
      t,
      versions.map((version) => ({ version })),
    );
    for (const shop of shops) assert.equal(shop.version, Math.min(...versions));
  }
});

test("ready does not resolve before a new ensemble's version is settled", async (t) => {
  const { 1: voter, 2: address } = await reserveAddresses(2);
  const shop = await startShop(
    t,
    { id: 1, peers: { 1: voter, 2: { address, role: "observer" } }, memory: true },
    VERSION_2,
  );
  while (shop.role !== "leading") await once(shop, "role");

  await assert.rejects(shop.ready({ timeoutMs: 1 }), { code: "NO_QUORUM" });

  await shop.ready({ timeoutMs: Number.POSITIVE_INFINITY });
  assert.equal(shop.version, 2);
});

test("older code refuses to start after a crash too", async (t) => {
  const dataDir = scratchDirectory();
  const shop = await startShop(t, { dataDir }, VERSION_2);
  // A later write marks the first batch as committed.
  for (let count = 0; count < 3; count++) await shop.sync();
  const copy = await crashedCopyOf(dataDir);
  await assert.rejects(startShop(t, { dataDir: copy }), { code: "MACHINE_VERSION" });
});

test("an orderly restart replays nothing through new code", async (t) => {
  const { shops, deploy } = await startShops(t, [{}, {}, {}]);
  await shops[0].submit(8);
  await Promise.all(shops.map((shop) => shop.sync()));
  for (const id of [1, 2, 3]) await deploy(id, FORGOTTEN);
  for (const shop of shops) await shop.sync();
  assert.deepEqual(
    shops.map(({ shop }) => shop),
    Array(3).fill({ stock: 92, applied: [] }),
  );
});

test("a replay that gives another outcome stops the replica and names the command, and the earlier code starts", async (t) => {
  const dataDir = scratchDirectory();
  const first = await startShop(t, { dataDir });
  await Promise.all([first.submit(1), first.submit(8)]);
  const copy = { dataDir: await crashedCopyOf(dataDir) };

  const changed = await startShop(t, copy, FORGOTTEN);

  await assert.rejects(
    changed.sync(),
    /refused what was first accepted: command 2 of entry \w+, 8\..*machine\.version/,
  );
  await changed.stopped;
  assert.equal(await (await startShop(t, copy)).submit(1), 90);
});

test("changed code that alters one value of a large result stops on replay", async (t) => {
  const listing = (offset) => ({ result: (left) => [...Array(5000).keys(), left + offset] });
  const dataDir = scratchDirectory();
  const first = await startShop(t, { dataDir }, listing(0));
  assert.equal((await first.submit(8)).at(-1), 92);
  const copy = { dataDir: await crashedCopyOf(dataDir) };

  const changed = await startShop(t, copy, listing(1));

  await assert.rejects(changed.sync(), /command 1 of entry \w+, 8\./);
  await changed.stopped;
  assert.equal((await (await startShop(t, copy, listing(0))).submit(1)).at(-1), 91);
});

test("the leader's outcome stands against a majority's, and no caller is told another", async (t) => {
  const offsets = [0, 0, 0];
  const { shops } = await startShops(
    t,
    offsets.map((_, at) => ({ result: (left) => left + offsets[at] })),
  );
  const leader = shops.find(({ role }) => role === "leading");
  const followers = shops.filter((shop) => shop !== leader);
  for (const { id } of followers) offsets[id - 1] = 1;

  await assert.rejects(followers[0].submit(8), /gave another result than the first/);

  for (const { stopped } of followers) assert.match((await stopped).message, /gave another result than the first/);
  assert.equal((await leader.status()).id, leader.id);
});

test("a command that made apply throw is applied once apply is fixed", async (t) => {
  const options = { dataDir: scratchDirectory() };
  const broken = await startShop(t, options, { saleMax: () => assert.fail("a bug") });
  await assert.rejects(broken.submit(8), { code: "PEER_FAILED" });
  await broken.stopped;
  const fixed = await startShop(t, options);
  await fixed.ready(PATIENTLY);
  assert.equal(await fixed.submit(1), 91);
});

test("a backup holds what was acknowledged anywhere, and replaces no file", async (t) => {
  const { shops } = await startShops(t, [{}, {}, {}]);
  const path = join(scratchDirectory(), "backup");
  await shops[0].submit(8);
  const acknowledged = (await shops[0].status()).zxid;
  assert.ok((await shops[1].backup(path)).zxid >= acknowledged);
  await assert.rejects(shops[1].backup(path), /exists already/);
});

test("calls are answered in their order, although a sync waits for no record", async (t) => {
  const { shops } = await startShops(t, [{}, {}, {}]);
  const answered = [];
  const calls = [];
  for (let count = 0; count < 40; count++) {
    calls.push((count % 2 ? shops[0].sync() : shops[0].submit(1)).then(() => answered.push(count)));
    await setImmediate();
  }
  await Promise.all(calls);
  const submits = answered.filter((count) => count % 2 === 0);
  assert.deepEqual(
    submits,
    submits.toSorted((a, b) => a - b),
  );
  for (const count of submits) assert.ok(answered.indexOf(count) < answered.indexOf(count + 1));
});
