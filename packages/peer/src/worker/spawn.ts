import { type Transferable, Worker } from "node:worker_threads";

/** The application's flags and NODE_OPTIONS are kept out: they would load its loaders and agents into the worker. */
export function spawnWorker(source: string, workerData: unknown, transferList: Transferable[] = []): Worker {
  return new Worker(source, { eval: true, execArgv: [], env: {}, workerData, transferList });
}
