import { join } from "node:path";
import type { Client, ClientOptions } from "@pocketzoo/client";
import { SiblingRegistry } from "@pocketzoo/replication/internals";
import { formatAddress, InvalidOptionError, integer } from "@pocketzoo/utilities";
import type { Member } from "@pocketzoo/zab";
import { type Configuration, configure } from "./configuration.ts";
import { LocalClients } from "./local-clients.ts";
import type { EnsembleOptions } from "./options.ts";
import { Peer } from "./peer.ts";
import { PeerThread } from "./peer-thread.ts";
import { validateClientOptions, validateEnsembleOptions } from "./validation.ts";

/** Several peers in this process, linked by MessagePorts. */
export class Ensemble implements AsyncDisposable {
  /** The voters, then the observers. Peer N is at index N - 1. */
  readonly peers: readonly Peer[];
  /** For any ZooKeeper client. Empty without a `clientPort`. */
  readonly connectString: string;
  readonly #clients: LocalClients;

  /** @internal Use `startEnsemble`. */
  constructor(workers: readonly PeerThread[]) {
    this.peers = workers.map((worker) => new Peer(worker));
    this.connectString = connectStringOf(workers);
    this.#clients = new LocalClients(workers);
    const lifecycles = workers.map(({ lifecycle }) => lifecycle);
    for (const lifecycle of lifecycles) {
      lifecycle.once("stopping", () => lifecycles.every(({ isStopped }) => isStopped) && void this.#clients.close());
    }
  }

  /** The peer that leads now, if any does. */
  get leader(): Peer | undefined {
    return this.peers.find(({ role }) => role === "leading");
  }

  /** Opens a session that moves to another peer when its own stops. */
  async connect(options: ClientOptions = {}): Promise<Client> {
    validateClientOptions(options);
    return this.#clients.connect(options);
  }

  async close(): Promise<void> {
    await this.#clients.close();
    await Promise.all(this.peers.map((peer) => peer.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

export function connectStringOf(workers: readonly PeerThread[]): string {
  return workers
    .flatMap(({ lifecycle: { configuration }, ports: { clientPort: port } }) => {
      const host = configuration.clientPorts.plain?.host ?? "0.0.0.0";
      return port === undefined
        ? []
        : formatAddress({ host: host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host, port });
    })
    .join(",");
}

/** Peer N keeps its data in `dataDir/peer-N`, and listens on the given ports plus N - 1. */
export function configureEnsemble(options: EnsembleOptions): Configuration[] {
  validateEnsembleOptions(options);
  const { size = 3, observers = 0, dataDir, clientPort, secureClientPort } = options;
  const members = Array.from({ length: size + observers }, (_, index): Member => {
    return { id: index + 1, role: index < size ? "voter" : "observer", address: "", clientAddress: null };
  });
  for (const [name, port = 0] of Object.entries({ clientPort, secureClientPort })) {
    integer(0, 65_536 - members.length)(port, `With a port for each of ${members.length} peers, ${name}`);
  }
  return members.map(({ id }) =>
    configure(
      {
        ...options,
        id,
        dataDir: dataDir && join(dataDir, `peer-${id}`),
        clientPort: clientPort && clientPort + id - 1,
        secureClientPort: secureClientPort && secureClientPort + id - 1,
      },
      members,
    ),
  );
}

/** Starts all or none. */
export async function startWorkers(
  configurations: readonly Configuration[],
  registry: SiblingRegistry,
): Promise<PeerThread[]> {
  const starts = configurations.map((configuration) => PeerThread.start({ configuration, registry }));
  try {
    const workers = await Promise.all(starts);
    await Promise.all(workers.map(checkSize));
    return workers;
  } catch (error) {
    await Promise.allSettled(starts.map(async (start) => (await start).lifecycle.stop()));
    throw error;
  }
}

/** With another size the stored membership would still rule, and the ensemble would not be the one asked for. */
async function checkSize(worker: PeerThread): Promise<void> {
  const { settings, directories } = worker.lifecycle.configuration;
  const stored = voterCount((await worker.status()).members);
  if (stored === voterCount(settings.members)) return;
  throw new InvalidOptionError(
    `${directories?.dataDir} belongs to an ensemble of size ${stored}. Start it with that size, or restore a backup into a new dataDir.`,
  );
}

function voterCount(members: readonly Member[]): number {
  return members.filter(({ role }) => role === "voter").length;
}

/**
 * Starts several peers in this process. They stop with it, so this is for trying out replication, not for staying up.
 */
export async function startEnsemble(options: EnsembleOptions = {}): Promise<Ensemble> {
  return new Ensemble(await startWorkers(configureEnsemble(options), new SiblingRegistry()));
}
