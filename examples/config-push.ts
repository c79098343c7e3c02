/** An operator changes a setting, and the service has it at once. */
import { once } from "node:events";
import { liveConfig, startPeer } from "pocketzoo";

await using peer = await startPeer({ memory: true });
const options = { fallback: { requestsPerSecond: 100 } };
await using service = await liveConfig(await peer.connect(), "/config/limits", options);
await using operator = await liveConfig(await peer.connect(), "/config/limits", options);
console.log(`The limit is ${service.value.requestsPerSecond}.`);

const changed = once(service, "changed");
await operator.update(({ requestsPerSecond }) => ({ requestsPerSecond: requestsPerSecond * 5 }));
await changed;
console.log(`The limit is ${service.value.requestsPerSecond}.`);
