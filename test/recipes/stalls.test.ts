/** Set FREEZE_MS=20000 to run the freeze at full length, against the default `maxStallMs`. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { LockLostError, lock, tryLock } from "@pocketzoo/recipes";
import { startTestEnsemble } from "@pocketzoo/testing";
import { despiteStalls } from "../support/stalls.ts";

const FREEZE_MS = Number(process.env.FREEZE_MS ?? 3000);

/** It waits on the server for the lock, so its parent may block until it ends. */
const CONTENDER = `
  import { connect } from "@pocketzoo/client";
  import { lock } from "@pocketzoo/recipes";
  const zk = await connect(process.argv[1]);
  console.log(String((await lock(zk, "/lock")).token));
  await zk.close();`;

test("a frozen thread keeps its lock for twice its session timeout", async (t) => {
  const zoo = await startTestEnsemble({ size: 3 });
  t.after(() => zoo.close());
  await despiteStalls(async (scale) => {
    const path = `/lock-${scale}`;
    const grant = await lock(await zoo.connect({ sessionTimeoutMs: (scale * FREEZE_MS) / 2 }), path);

    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, scale * FREEZE_MS);

    const rival = await tryLock(await zoo.connect(), path);
    if (!grant.held) return false;
    assert.equal(rival, null);
    await grant.commit([{ type: "create", path: `/still-mine-${scale}` }]);
    return true;
  });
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
