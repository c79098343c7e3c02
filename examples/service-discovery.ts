/** Instances register, a caller takes them in turn, and one that goes away leaves the list. */
import { once } from "node:events";
import { discover, register, startPeer } from "pocketzoo";

await using peer = await startPeer({ memory: true });
await using _blue = await register(await peer.connect(), "/services/api", { port: 8001 }, { id: "blue" });
const green = await peer.connect();
await register(green, "/services/api", { port: 8002 }, { id: "green" });

await using api = await discover<{ port: number }>(await peer.connect(), "/services/api");
for (let call = 0; call < 3; call++) console.log(`Calling port ${api.next()?.value.port}.`);

await Promise.all([once(api, "removed"), green.close()]);
console.log(`Left: ${api.instances.map(({ id }) => id)}.`);
