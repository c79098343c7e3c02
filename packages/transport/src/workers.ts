import { type Transferable, Worker } from "node:worker_threads";

/** How long a stop waits for each step. A thread that is stuck in a system call cannot be waited for. */
export const STOP_GRACE_MS = 2000;

/** Half of V8's default. Buffers that have died are freed sooner, and little else lives long enough to be copied. */
const resourceLimits = { maxYoungGenerationSizeMb: 24 };

/** The application's flags and NODE_OPTIONS are kept out: they would load its loaders and agents into the worker. */
export function spawnWorker(source: string, workerData: unknown, transferList: Transferable[] = []): Worker {
  return new Worker(source, { eval: true, execArgv: [], env: {}, workerData, transferList, resourceLimits });
}
