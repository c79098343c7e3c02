import { buildWorkers } from "./build-workers.ts";

await buildWorkers();
