import { type Client, type ClientOptions, ConnectTimeoutError, connectTo, type Endpoint } from "@pocketzoo/client";
import { DEFAULT_SETTINGS, PeerLogic, SessionRenewer, type Settings, SUPER } from "@pocketzoo/peer/logic";
import type { Listing } from "@pocketzoo/replication/internals";
import { hasQuorum, type Member, type Membership } from "@pocketzoo/zab";
import { Checker } from "./checker.ts";
import { Machine } from "./machine.ts";
import { Network } from "./network.ts";
import { Process, World } from "./world.ts";

export interface Shape {
  /** The most that a packet or an fsync takes. Left out, the seed decides. */
  readonly delayMsMax?: number;
  voters: number;
  observers?: number;
  /** Peers that run from the start, but are members only after a reconfiguration. */
  spares?: number;
  settings?: Partial<Settings>;
  /** Reads a disk, and gives the logic to run on it. Default: a peer with its tree. */
  open?: typeof PeerLogic.open;
}

export type Paths = Record<"DIFF" | "TRUNC" | "SNAP" | "resubmission" | "reseating" | "rollover" | "election", number>;

export const memberOf = (id: number, role: Member["role"]): Member => ({
  id,
  role,
  address: `peer${id}:2888:3888`,
  clientAddress: null,
});

/** Peers, clients and the network between them, in one thread and on one seed. */
export class Cluster {
  readonly world: World;
  readonly network: Network;
  readonly checker = new Checker(this);
  readonly machines: Machine[];
  readonly applications: Process[] = [];
  readonly open: typeof PeerLogic.open;
  readonly segmentBytes: number;
  readonly fsyncMsMax: number;
  /** How often each rare path ran, in the lives that have ended. */
  readonly paths: Paths = { DIFF: 0, TRUNC: 0, SNAP: 0, resubmission: 0, reseating: 0, rollover: 0, election: 0 };

  constructor(
    world: World | number,
    { voters, observers = 0, spares = 0, settings, delayMsMax, open = PeerLogic.open }: Shape,
  ) {
    this.open = open;
    this.world = typeof world === "number" ? new World(world) : world;
    this.network = new Network(this.world, delayMsMax);
    this.segmentBytes = this.world.random.scale(300, 6000);
    this.fsyncMsMax = delayMsMax ?? this.world.random.scale(0.2, 25);
    const all = Array.from({ length: voters + observers + spares }, (_, index) =>
      memberOf(index + 1, index < voters ? "voter" : "observer"),
    );
    const founders = all.slice(0, voters + observers);
    this.machines = all.map((member) => {
      const members = founders.includes(member) ? founders : [...founders, member];
      return new Machine(this, { ...DEFAULT_SETTINGS, ...settings, id: member.id, members });
    });
  }

  get running() {
    return this.machines.filter(({ logic }) => logic);
  }

  /** The leader of the highest epoch. */
  get leader() {
    return this.running
      .filter(({ logic }) => logic.replicator.state.role === "leading")
      .sort((a, b) => b.logic.replicator.state.epoch - a.logic.replicator.state.epoch)[0];
  }

  /** Every membership that some running peer acts on. */
  memberships(): Membership[] {
    return this.running
      .map(({ logic }) => logic.replicator)
      .flatMap(({ zab }) => [zab.membership, zab.delivered.membership])
      .filter(Boolean);
  }

  /** Whether a quorum of seats would be left without these disks and those already lost. */
  canSpare(membership: Membership, diskIds: string[] = []) {
    return hasQuorum(membership, (_, diskId) => !diskIds.includes(diskId) && !this.checker.isRetired(diskId));
  }

  count({ syncs, resubmissions, reseatings, rollovers, elections }) {
    const counts = {
      ...syncs,
      resubmission: resubmissions,
      reseating: reseatings,
      rollover: rollovers,
      election: elections,
    };
    for (const name of Object.keys(counts)) this.paths[name] += counts[name];
  }

  discover?(from: Process, done: (listing: Listing) => void): void;

  dialPeer(from: Process, id: number, _address: string) {
    const machine = this.machines[id - 1];
    return this.network.dial(
      from,
      machine.host,
      () => machine.logic && { process: machine.process, accept: (wire) => machine.logic.replicator.acceptLink(wire) },
    );
  }

  /** A new application with one client: on a host of its own over TCP, or beside the one given peer, embedded or not. */
  async connect(
    machines: Machine[],
    {
      isEmbedded = false,
      isBeside = isEmbedded,
      isSuper = false,
      ...options
    }: ClientOptions & Record<string, unknown> = {},
  ): Promise<Client> {
    const host = isBeside ? machines[0].host : `app${this.applications.length + 1}`;
    const application = new Process(this.world, host, true);
    this.applications.push(application);
    const endpoints = machines.map((machine) =>
      this.#endpoint(application, machine, Boolean(isEmbedded), isSuper ? [SUPER] : []),
    );
    const attempt = () =>
      connectTo(endpoints, { connectTimeoutMs: 2000, ...options, runtime: application }).catch((error) =>
        error instanceof ConnectTimeoutError ? attempt() : Promise.reject(error),
      );
    const client: Client = await attempt();
    const follow = (session) => this.checker.sessions.set(Number(session.id), session);
    follow(client.session);
    client.on("connected", follow);
    for (const event of ["connected", "suspended", "expired"] as const) {
      client.on(event, () => this.world.note(`a client on ${host} is ${event} ${client.serverName ?? ""}`));
    }
    return client;
  }

  #endpoint(application: Process, machine: Machine, isEmbedded: boolean, identities): Endpoint {
    return {
      name: machine.host,
      open: (listener) => {
        let deadlineMs = 0;
        const renewing = () => {
          const sentAtMs = application.monotonicMs();
          return (timeoutMs: number) => {
            deadlineMs = sentAtMs + timeoutMs;
          };
        };
        const { maxStallMs } = machine.settings;
        const arrival = () =>
          isEmbedded
            ? { identities, renewer: new SessionRenewer({ renewing }, maxStallMs, machine.process.monotonicMs()) }
            : { identities, remote: { host: application.host, port: 1 } };
        const accept = (wire) => machine.logic.acceptClient(wire, arrival());
        const wire = this.network.dial(
          application,
          machine.host,
          () => machine.logic && { process: machine.process, accept },
        );
        wire.listener = {
          received: (bytes) => listener.received(bytes),
          closed: (cause) => listener.closed(cause),
          drained() {},
        };
        const renewer = { pingIntervalMs: maxStallMs / 10, leaseLeftMs: () => deadlineMs - application.monotonicMs() };
        return {
          write: (bytes) => wire.write(bytes),
          close: () => wire.close(),
          renewer: isEmbedded ? renewer : undefined,
        };
      },
    };
  }
}
