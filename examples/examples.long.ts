import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { QUICK_EXAMPLES, testExample } from "../test/support/examples.ts";
import { assertKeepsWritesThroughKill } from "../test/support/key-value.ts";
import { scratchDirectory } from "../test/support/peers.ts";
import { reserveAddresses, reservePort } from "../test/support/ports.ts";
import { until } from "../test/support/until.ts";

test("key-value.ts keeps every acknowledged write when its leader is killed, in under 40 lines", async (t) => {
  assert.ok(readFileSync(join(import.meta.dirname, "key-value.ts"), "utf8").split("\n").length < 40);
  await assertKeepsWritesThroughKill(t, import.meta.dirname);
});

test("three copies of replica.ts share one counter, and end on SIGTERM", async (t) => {
  const addresses = Object.values(await reserveAddresses(3));
  const replicas = addresses.map((address) => {
    const env = { ZOO_DISCOVER: addresses.join(), ZOO_ADDRESS: address, ZOO_DIR: scratchDirectory() };
    const child = spawn(process.execPath, ["--import", "tsx", "replica.ts"], {
      cwd: import.meta.dirname,
      env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    t.after(() => child.kill("SIGKILL"));
    return { child, said: once(child.stdout, "data"), exited: once(child, "exit") };
  });

  const lines = await Promise.all(replicas.map(({ said, exited }) => Promise.race([said, exited]).then(String)));

  assert.deepEqual(
    lines.sort(),
    [1, 2, 3].map((number) => `This is start number ${number}.\n`),
  );
  for (const { child } of replicas) child.kill("SIGTERM");
  for (const { exited } of replicas) assert.deepEqual(await exited, [0, null]);
});

test("three copies of rooms.ts give each room one owner, and keep its count when one leaves", async (t) => {
  const addresses = Object.values(await reserveAddresses(3));
  const start = async (address: string) => {
    const port = await reservePort();
    const env = { ZOO_DISCOVER: addresses.join(), ZOO_ADDRESS: address, ZOO_DIR: scratchDirectory(), PORT: `${port}` };
    const child = spawn(process.execPath, ["--import", "tsx", "rooms.ts"], {
      cwd: import.meta.dirname,
      env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    t.after(() => child.kill("SIGKILL"));
    await once(child.stdout, "data");
    return { child, url: `http://127.0.0.1:${port}` };
  };
  const replicas = await Promise.all(addresses.map(start));
  const post = async (url: string, room: string) => {
    const response = await until(`${room} has an owner`, async () => {
      const answer = await fetch(`${url}/${room}`, { method: "POST" });
      return answer.status !== 503 && answer;
    });
    return Number(await response.text());
  };
  const postToAll = (room: string) => Promise.all(replicas.map(({ url }) => post(url, room)));
  const rooms = ["a", "b", "c", "d", "e", "f"];

  for (const room of rooms) assert.deepEqual((await postToAll(room)).sort(), [1, 2, 3]);
  const { child } = replicas.pop();
  child.kill("SIGTERM");
  assert.deepEqual(await once(child, "exit"), [0, null]);
  for (const room of rooms) assert.deepEqual((await postToAll(room)).sort(), [4, 5]);
});

const files = readdirSync(import.meta.dirname).filter(
  (name) => /^[\w-]+\.ts$/.test(name) && !["key-value.ts", "replica.ts", "rooms.ts", ...QUICK_EXAMPLES].includes(name),
);
for (const file of files) testExample(file);
