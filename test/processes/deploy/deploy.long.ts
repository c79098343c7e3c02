import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { scratchDirectory } from "../../support/peers.ts";
import { reserveAddresses } from "../../support/ports.ts";
import { until } from "../../support/until.ts";

test("a rolling deploy changes a rule, a command and the snapshot under load, though a replica is killed", async (t) => {
  const peers = await reserveAddresses(3);
  const dataDirs = [1, 2, 3].map(scratchDirectory);
  const acknowledged = new Map<string, number>();

  /** A failed `submit` ends the process, and with it the test. */
  async function start(id: number, version: number) {
    const options = JSON.stringify({ id, peers, dataDir: dataDirs[id - 1] });
    const child = fork(join(import.meta.dirname, "till.mjs"), [options, `${version}`], { execArgv: [] });
    t.after(() => child.kill("SIGKILL"));
    const [exited, answers] = [once(child, "exit"), []];
    let count = 0;
    child.on("message", (message) => {
      if (!message.acknowledged) return answers.push(message);
      acknowledged.set(...message.acknowledged);
      count++;
    });
    const running = (probe) => () => (child.exitCode === null ? probe() : assert.fail(`Replica ${id} has failed.`));
    const till = {
      serves: (before = count) =>
        until(
          `replica ${id} serves`,
          running(() => count > before + 30),
        ),
      async ask(call: string) {
        child.send(call);
        return (
          await until(
            `replica ${id} answers ${call}`,
            running(() => answers.shift()),
          )
        ).answer;
      },
      async kill() {
        child.kill("SIGKILL");
        assert.deepEqual(await exited, [null, "SIGKILL"]);
      },
    };
    await till.serves();
    return till;
  }
  const tills = await Promise.all([1, 2, 3].map((id) => start(id, 1)));
  async function deploy(id: number, end: "close" | "kill") {
    if (end === "close") await tills[id - 1].ask("close");
    await tills[id - 1].kill();
    tills[id - 1] = await start(id, 2);
  }

  await deploy(1, "close");
  await deploy(2, "kill");
  assert.equal(await tills[0].ask("raise"), "MACHINE_VERSION");
  await deploy(3, "close");
  const acknowledgedBefore = new Set(acknowledged.keys());
  assert.equal(await tills[0].ask("raise"), undefined);
  await Promise.all(tills.map((till) => till.serves()));
  await deploy(1, "close");
  await deploy(3, "kill");
  for (const till of tills) await till.ask("quiet");

  const [state, ...others] = await Promise.all(tills.map((till) => till.ask("read")));
  for (const other of others) assert.deepEqual(other, state);
  assert.equal(new Set(state.names).size, state.names.length);
  assert.deepEqual(new Set([...state.names, ...acknowledged.keys()]).size, state.names.length);
  const isRefund = (name) => name.startsWith("refund");
  const plainTotals = [];
  for (const name of state.names) plainTotals.push((plainTotals.at(-1) ?? 0) + (isRefund(name) ? -10 : 10));
  // The final total says how many sales paid the fee. They must be the last ones, and every answer must fit that.
  const salesAt = state.names.flatMap((name, at) => (isRefund(name) ? [] : [at]));
  const paidAt = salesAt.slice(plainTotals.at(-1) - state.total);
  assert.ok(paidAt.length > 0 && paidAt.length < salesAt.length && state.names.some(isRefund));
  let fees = 0;
  for (const [at, name] of state.names.entries()) {
    if (paidAt[fees] === at) fees++;
    if (acknowledged.has(name)) assert.equal(acknowledged.get(name), plainTotals[at] + fees, name);
    if (acknowledgedBefore.has(name)) assert.equal(fees, 0, name);
  }
});
