/** Three durable peers in one process: a watch fires, the leader stops, and the data is still there. */
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startEnsemble } from "pocketzoo";

const dataDir = await mkdtemp(join(tmpdir(), "pocketzoo-demo-"));
let ensemble = await startEnsemble({ size: 3, dataDir });
try {
  await Promise.all(ensemble.peers.map((peer) => peer.ready()));
  const leader = ensemble.leader;
  console.log(`Three peers keep their data in ${dataDir}. Peer ${leader?.id} leads.`);

  let zk = await ensemble.connect();
  await zk.create("/app/greeting", "hello", { parents: true });
  const changes = await zk.watch("/app", { recursive: true });
  await zk.set("/app/greeting", "hello, zoo");
  for await (const event of changes) {
    console.log(`A watch fired: ${event.type} ${event.path}`);
    break;
  }
  await zk.close();

  await leader?.close();
  console.log(`Stopped peer ${leader?.id}.`);
  zk = await ensemble.connect();
  await zk.create("/app/after-failover", "written by two of three");
  console.log(`Peer ${ensemble.leader?.id} leads now, and /app/greeting is "${(await zk.get("/app/greeting")).data}".`);

  await ensemble.close();
  ensemble = await startEnsemble({ size: 3, dataDir });
  zk = await ensemble.connect();
  console.log(`After restarting all three from disk, /app holds: ${(await zk.children("/app")).sort().join(", ")}.`);
} finally {
  await ensemble.close();
  await rm(dataDir, { recursive: true });
}
