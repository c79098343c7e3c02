import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { closing } from "../../../test/support/peers.ts";
import { until } from "../../../test/support/until.ts";
import { startTestReplicas } from "../src/index.ts";

const STATELESS = { snapshot: () => [], restore() {} };

test("a result that is the live state shows no later command", async (t) => {
  const machine = () => {
    const account = { sales: [], byName: new Map([["ann", { count: 0 }]]) };
    const apply = (sale) => {
      account.sales.push(sale);
      account.byName.get("ann").count++;
      return account;
    };
    return { ...STATELESS, apply };
  };
  const [replica] = (await closing(t, startTestReplicas({ machine }))).replicas;
  const results = [];
  for (let sale = 0; sale < 20; sale++) {
    results.push(replica.submit(sale));
    if (sale % 2) await setImmediate();
  }

  for (const [at, { sales, byName }] of (await Promise.all(results)).entries())
    assert.deepEqual([sales.length, byName.get("ann").count], [at + 1, at + 1]);
});

test("a caller is not told an outcome whose record a snapshot hides", async (t) => {
  let [oddId, partitioned] = [undefined, undefined];
  const machine = (id) => ({
    ...STATELESS,
    apply(command) {
      if (command !== "sell" || id !== oddId) return "refused";
      partitioned = group.partition(id);
      return "sold";
    },
  });
  const group = await closing(t, startTestReplicas({ machine }));
  const leader = await group.leader();
  const odd = group.replicas.find((replica) => replica !== leader);
  oddId = odd.id;
  // The record may still pass before the links break, and then the replica stops.
  const rejection = assert.rejects(odd.submit("sell"), { code: /^(OUTCOME_UNKNOWN|PEER_FAILED)$/ });
  await until("it has applied the command", () => partitioned !== undefined);
  await partitioned;
  for (let count = 0; count < 80; count++) await leader.submit(Buffer.alloc(1_000_000));

  await group.heal();

  await rejection;
});
