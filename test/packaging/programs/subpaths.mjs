import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { Client } from "pocketzoo";
import { createHttpHandler } from "pocketzoo/http";
import { startTestEnsemble } from "pocketzoo/testing";

async function main() {
  const ensemble = await startTestEnsemble({ size: 1 });
  const zk = await ensemble.connect();
  assert.ok(zk instanceof Client);
  await zk.create("/answer", "forty-two");

  const server = createServer(createHttpHandler(ensemble.peer(1))).listen(0, "127.0.0.1");
  await once(server, "listening");
  const metrics = await fetch(`http://127.0.0.1:${server.address().port}/metrics`);
  assert.match(await metrics.text(), /^# TYPE /m);
  server.close();

  console.log(`read ${(await zk.get("/answer")).data}`);
  await ensemble.close();
}

main();
