import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { LockLostError, lock, tryLock } from "@pocketzoo/recipes";
import { startTestEnsemble } from "@pocketzoo/testing";
import { renewalOf } from "../support/leases.ts";

/** It waits on the server for the lock, so its parent may block until it ends. */
const CONTENDER = `
  import { connect } from "@pocketzoo/client";
  import { lock } from "@pocketzoo/recipes";
  const zk = await connect(process.argv[1]);
  console.log(String((await lock(zk, "/lock")).token));
  await zk.close();`;

test("the lease of a blocked thread is renewed, and its lock is kept", async (t) => {
  const zoo = await startTestEnsemble({ size: 3 });
  t.after(() => zoo.close());
  const zk = await zoo.connect();
  const grant = await lock(zk, "/lock");

  for (let renewals = 0; renewals < 2; renewals++) {
    const isRenewed = renewalOf(zk.session);
    while (grant.held && !isRenewed()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  }

  assert.equal(grant.held, true);
  assert.equal(await tryLock(await zoo.connect(), "/lock"), null);
  await grant.commit([{ type: "create", path: "/still-mine" }]);
});

test("a hung thread loses its lock to a contender, and knows on its first line", async (t) => {
  const zoo = await startTestEnsemble({ size: 3, maxStallMs: 500 });
  t.after(() => zoo.close());
  const grant = await lock(await zoo.connect({ sessionTimeoutMs: 1000 }), "/lock");
  assert.equal(grant.held, true);

  const args = ["--import", "tsx", "--input-type=module", "-e", CONTENDER, zoo.connectString];
  const token = execFileSync(process.execPath, args, { cwd: import.meta.dirname, encoding: "utf8", timeout: 60_000 });

  assert.equal(grant.held, false);
  assert.ok(BigInt(token) > grant.token);
  await assert.rejects(grant.commit([{ type: "create", path: "/too-late" }]), LockLostError);
});
