/** A holder loses its lock and carries on. Its token lets the resource turn it away. */
import { lock, startPeer, withLock } from "pocketzoo";

let newestToken = 0n;
function writeLedger(writer: string, token: bigint): void {
  if (token > newestToken) newestToken = token;
  console.log(`The ledger ${token === newestToken ? "accepts" : "refuses"} the ${writer} holder.`);
}

await using peer = await startPeer({ memory: true });
const first = await peer.connect();
const stale = await lock(first, "/locks/ledger");
writeLedger("first", stale.token);
await first.close();

await withLock(await peer.connect(), "/locks/ledger", async ({ token }) => writeLedger("second", token));
writeLedger("first", stale.token);
