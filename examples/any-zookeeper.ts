/** The client and the recipes alone, against Pocketzoo or Apache ZooKeeper. */
import { connect } from "@pocketzoo/client";
import { withLock } from "@pocketzoo/recipes";

const [connectString] = process.argv.slice(2);
if (!connectString) throw new Error("Give a connect string, such as 127.0.0.1:2181, as the argument.");

const zk = await connect(connectString);
try {
  await withLock(zk, "/pocketzoo-example", async ({ token }) => console.log(`Holding the lock with token ${token}.`));
} finally {
  await zk.close();
}
