import assert from "node:assert/strict";
import cluster from "node:cluster";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { PATIENCE_MS, until } from "../support/until.ts";
import { Group, newAddress, voterIds } from "./group.ts";

const CALLER = join(import.meta.dirname, "..", "processes", "sharing", "caller.mjs");
/** Longer than any test waits, so only a hand-over moves a vote or ends a session. */
const LONG_MS = 2 * PATIENCE_MS;

async function startWorker(t, name: string, options: object) {
  cluster.setupPrimary({
    exec: CALLER,
    execArgv: [],
    args: [name, JSON.stringify(options), `${LONG_MS}`, "joinEnsemble"],
  });
  const worker = cluster.fork();
  t.after(() => worker.process.kill("SIGKILL"));
  const exited = once(worker, "exit");
  const next = async () => (await Promise.race([once(worker, "message"), exited]))[0]?.result;
  assert.equal(await next(), "ready");
  return {
    ask: (command: string) => worker.send([command]) && next(),
    close: () => worker.send(["close"]) && exited,
  };
}

test("node:cluster siblings keep their vote until the last of them closes", async (t) => {
  const group = new Group(t, { replaceAfterMs: LONG_MS });
  const [witness, , founder] = await group.joinReady(3);
  const [voters, spare] = [await voterIds(witness), await newAddress()];
  const options = { ...group.optionsOf(founder), discover: [...group.listed, spare] };
  await founder.close();
  group.listed.add(options.address);
  const host = await startWorker(t, "host", options);
  const [guest, last] = await Promise.all(["guest", "last"].map((name) => startWorker(t, name, options)));
  // It would get any vote that was handed over.
  const [observer] = await group.joinReady(1, { address: spare });
  assert.equal(await host.ask("isHost"), true);

  for (const sibling of [guest, host]) {
    await sibling.close();
    await last.ask("write");
    await until("three vote", async () => (await voterIds(witness)).length === 3);
    assert.deepEqual(await voterIds(witness), voters);
  }
  const zk = await witness.connect({ connectTimeoutMs: PATIENCE_MS });
  await zk.sync();
  assert.equal((await zk.children("/")).filter((name) => name.startsWith("write-")).length, 2);

  await last.close();
  await until("the observer votes", async () => (await voterIds(witness)).includes(observer.id));
});
