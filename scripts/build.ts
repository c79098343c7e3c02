import { buildRoot } from "./build-root.ts";
import { buildWorkers } from "./build-workers.ts";

await buildWorkers();
await buildRoot();
