import { startEnsemble } from "@pocketzoo/peer";
import { configureEnsemble, LocalClients, localEndpoint, Neighbourhood, startActors } from "@pocketzoo/peer/internals";
import { SASL_USERS, type Target, tcpTarget } from "./target.ts";

const OPTIONS = { size: 3, memory: true, saslUsers: SASL_USERS, sweepIntervalMs: 200 };

/** Built from the parts of `startEnsemble`, which does not give out its endpoints. */
export async function inProcessTarget(): Promise<Target> {
  const actors = await startActors(configureEnsemble(OPTIONS), new Neighbourhood());
  const clients = new LocalClients(actors);
  return {
    connect: (options) => clients.connect(options),
    endpoints: actors.map((actor) => localEndpoint(actor)),
    close: async () => void (await Promise.all(actors.map((actor) => actor.stop()))),
  };
}

export async function pocketzooTcpTarget(): Promise<Target> {
  const ensemble = await startEnsemble({ ...OPTIONS, clientPort: 0 });
  return tcpTarget({ connectString: ensemble.connectString, close: () => ensemble.close() });
}
