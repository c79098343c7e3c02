import { startEnsemble } from "@pocketzoo/peer";
import { configureEnsemble, LocalClients, localEndpoint, startWorkers } from "@pocketzoo/peer/internals";
import { SiblingRegistry } from "@pocketzoo/replication/internals";
import { SASL_USERS, type Target, tcpTarget } from "./target.ts";

const OPTIONS = { size: 3, memory: true, saslUsers: SASL_USERS, sweepIntervalMs: 200 };

/** Built from the parts of `startEnsemble`, which does not give out its endpoints. */
export async function inProcessTarget(): Promise<Target> {
  const workers = await startWorkers(configureEnsemble(OPTIONS), new SiblingRegistry());
  const clients = new LocalClients(workers);
  return {
    connect: (options) => clients.connect(options),
    endpoints: workers.map((worker) => localEndpoint(worker)),
    close: async () => void (await Promise.all(workers.map((worker) => worker.lifecycle.stop()))),
  };
}

export async function pocketzooTcpTarget(): Promise<Target> {
  const ensemble = await startEnsemble({ ...OPTIONS, clientPort: 0 });
  return tcpTarget({ connectString: ensemble.connectString, close: () => ensemble.close() });
}
