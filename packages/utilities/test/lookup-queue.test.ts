import assert from "node:assert/strict";
import { test } from "node:test";
import { type Lookup, LookupQueue } from "../src/network/lookup-queue.ts";

interface Record {
  takesMs: number;
  address?: string;
  code?: string;
}

/** A name service on a virtual clock, and queues that share one slot as the threads of a process do. */
function nameService(t, records: { [host: string]: Record }, hostsFile = "") {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const slot = new BigInt64Array(new SharedArrayBuffer(16));
  let nowMs = 1;
  let running = 0;
  const seen = { runningMax: 0, asked: [] as string[] };
  const lookup = (host, _options, callback) => {
    const { takesMs, address, code = "EAI_AGAIN" } = records[host] as Record;
    seen.asked.push(host);
    seen.runningMax = Math.max(seen.runningMax, ++running);
    setTimeout(() => {
      running--;
      callback(address ? null : Object.assign(new Error(code), { code }), [{ address, family: 4 }]);
    }, takesMs);
  };
  const pass = async (ms: number) => {
    for (const endMs = nowMs + ms; nowMs < endMs; ) {
      await new Promise(setImmediate);
      nowMs += 10;
      t.mock.timers.tick(10);
    }
    await new Promise(setImmediate);
  };
  const clock = { nowMs: () => nowMs, setTimeout, clearTimeout };
  const thread = () => new LookupQueue({ lookup, readFileSync: () => hostsFile }, slot, clock);
  /** The address or error code that a dial has got after `ms`. */
  const dial = async (through: Lookup, host: string, ms: number) => {
    let outcome: unknown = "waiting";
    through(host, {}, (error, address) => {
      outcome = error?.message ?? address;
    });
    await pass(ms);
    return outcome;
  };
  return { seen, slot, thread, dial, pass };
}

test("redials from several threads run one lookup at a time, and every name gets its turn", async (t) => {
  const records = Object.fromEntries([..."abcdef"].map((host) => [host, { takesMs: 1000 }]));
  const { seen, thread, dial } = nameService(t, records);
  const threads = ["ab", "cd", "ef"].map((hosts) => ({ hosts, lookup: thread().createLookup() }));
  for (let round = 0; round < 25; round++) {
    for (const { hosts, lookup } of threads) for (const host of hosts) await dial(lookup, host, 100);
  }
  assert.equal(seen.runningMax, 1);
  for (const host of "abcdef") assert.ok(seen.asked.filter((asked) => asked === host).length >= 2, `${seen.asked}`);
});

test("an answer that comes after its dial gave up serves the next dial", async (t) => {
  const { thread, dial, pass } = nameService(t, { a: { takesMs: 6000, address: "10.0.0.1" } });
  const lookup = thread().createLookup();
  assert.equal(await dial(lookup, "a", 3000), "waiting");
  await pass(4000);
  assert.equal(await dial(lookup, "a", 300), "10.0.0.1");
});

test("a dead name delays neither a known address nor a name in the hosts file", async (t) => {
  const records = {
    dead: { takesMs: 30_000 },
    known: { takesMs: 10, address: "10.0.0.1" },
    listed: { takesMs: 10, address: "10.0.0.2" },
  };
  const { thread, dial } = nameService(t, records, "10.0.0.2 other\tListed # dead\n");
  const lookup = thread().createLookup();
  await dial(lookup, "known", 50);
  await dial(lookup, "dead", 50);
  assert.equal(await dial(lookup, "known", 300), "10.0.0.1");
  assert.equal(await dial(lookup, "listed", 20), "10.0.0.2");
});

test("a quick name goes ahead of the slow ones of every thread", async (t) => {
  const records = { a: { takesMs: 1000 }, b: { takesMs: 1000 }, quick: { takesMs: 10, address: "10.0.0.1" } };
  const { seen, thread, dial } = nameService(t, records);
  const lookup = thread().createLookup();
  for (const host of "ab") await dial(lookup, host, 1200);
  for (const host of "ab") await dial(lookup, host, 10);
  assert.equal(await dial(thread().createLookup(), "quick", 1200), "10.0.0.1");
  assert.deepEqual(seen.asked, ["a", "b", "a", "quick", "b"]);
});

test("a changed address is used at once, or on the next dial if the name server is slow", async (t) => {
  const record = { takesMs: 10, address: "10.0.0.1" };
  const { thread, dial } = nameService(t, { a: record });
  const queue = thread();
  const lookup = queue.createLookup();
  await dial(lookup, "a", 50);
  record.address = "10.0.0.2";
  assert.equal(await dial(lookup, "a", 50), "10.0.0.2");
  Object.assign(record, { takesMs: 1000, address: "10.0.0.3" });
  assert.equal(await dial(lookup, "a", 1100), "10.0.0.2");
  assert.equal(await dial(lookup, "a", 300), "10.0.0.3");
  assert.equal(await dial(queue.createLookup(), "a", 300), "waiting");
});

test("a failing name server leaves the last address in use, and a deleted name does not", async (t) => {
  const records: { a: Record } = { a: { takesMs: 10, address: "10.0.0.1" } };
  const { thread, dial } = nameService(t, records);
  const lookup = thread().createLookup();
  await dial(lookup, "a", 50);
  records.a = { takesMs: 10 };
  assert.equal(await dial(lookup, "a", 50), "10.0.0.1");
  records.a = { takesMs: 10, code: "ENOTFOUND" };
  assert.equal(await dial(lookup, "a", 50), "ENOTFOUND");
  records.a = { takesMs: 10 };
  assert.equal(await dial(lookup, "a", 50), "EAI_AGAIN");
});

test("the slot of a thread that ended during a lookup is taken over", async (t) => {
  const { slot, thread, dial } = nameService(t, { a: { takesMs: 10, address: "10.0.0.1" } });
  slot[0] = 1000n;
  const lookup = thread().createLookup();
  assert.equal(await dial(lookup, "a", 900), "waiting");
  assert.equal(await dial(lookup, "a", 200), "10.0.0.1");
});
