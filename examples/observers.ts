/** An observer serves clients from its own copy of the tree, and adds nothing to the quorum. */
import { startEnsemble } from "pocketzoo";

await using ensemble = await startEnsemble({ size: 3, observers: 2, memory: true });
await (await ensemble.connect()).create("/motd", "hello");

for (const observer of ensemble.peers.slice(3)) {
  const zk = await observer.connect();
  await zk.sync();
  console.log(`Peer ${observer.id} is ${observer.role}, and reads "${(await zk.get("/motd")).data}".`);
}
