/** With node:cluster, the primary hosts the one peer and the workers are its clients. */
import cluster from "node:cluster";
import { once } from "node:events";
import { connect, startPeer, withLock } from "pocketzoo";

if (cluster.isPrimary) {
  await using peer = await startPeer({ memory: true, clientPort: 0 });
  const zk = await peer.connect();
  await zk.create("/total", "0");
  await Promise.all([1, 2, 3].map(() => once(cluster.fork({ ZOO: `127.0.0.1:${peer.clientPort}` }), "exit")));
  console.log(`Three workers counted to ${(await zk.get("/total")).data}.`);
} else {
  const zk = await connect(process.env.ZOO as string);
  for (let turn = 0; turn < 10; turn++) {
    await withLock(zk, "/locks/total", async (grant) => {
      const total = Number((await zk.get("/total")).data);
      await grant.commit([{ type: "set", path: "/total", data: String(total + 1) }]);
    });
  }
  await zk.close();
  cluster.worker?.disconnect();
}
