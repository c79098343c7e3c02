import assert from "node:assert/strict";
import { test } from "node:test";
import { closing } from "../support/peers.ts";
import { reserveAddresses } from "../support/ports.ts";
import { startProcesses } from "../support/process-ensemble.ts";
import { RecordedLoad } from "../support/recorded-load.ts";
import { growAndShrink, restartInTurn } from "./operations.ts";

test("a rolling restart, and growing from 3 to 5 and back, lose no write and no session", async (t) => {
  const ensemble = await startProcesses(t, 3);
  const founders = [...ensemble.peers];
  const peers = { ...(await reserveAddresses(5)), ...founders[0].options.peers };
  const newcomers = [await ensemble.add({ id: 4, peers }), await ensemble.add({ id: 5, peers })];
  const load = await closing(t, RecordedLoad.start(ensemble.connectString));
  await load.progress();

  await restartInTurn(ensemble, founders, load);
  await growAndShrink(ensemble, newcomers, load);

  const { owned } = await load.verify();
  assert.deepEqual([load.expiries, owned.length], [0, load.clients.length]);
});
