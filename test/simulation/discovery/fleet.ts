import { DEFAULT_SETTINGS, type Settings } from "@pocketzoo/peer/logic";
import { type DiscoverySettings, type Listing, withDiscovery } from "@pocketzoo/replication/internals";
import { Cluster } from "../cluster.ts";
import { openCounter } from "../loads/counter.ts";
import { Machine } from "../machine.ts";
import type { Process, World } from "../world.ts";

export interface FleetShape extends Partial<DiscoverySettings> {
  readonly settings?: Partial<Settings>;
  readonly delayMsMax?: number;
  /** How long discovery may take to list a replica that has started. */
  readonly lagMsMax?: number;
  readonly zones?: number;
  /** The share of replicas that are not told their own address. */
  readonly unaddressedShare?: number;
}

const addressOf = (host: string) => `${host}:2888`;

/** Replicas of a counter that find each other by discovery, and come and go. */
export class Fleet extends Cluster {
  readonly shape: FleetShape;
  /** From when, and until when, discovery lists each host. */
  readonly listed = new Map<string, { fromMs: number; untilMs: number }>();
  /** What goes wrong when these hosts ask. */
  readonly troubles = new Map<string, "fails" | "partial" | "slow">();
  /** In place of the list, for a story. */
  listFor: ((host: string) => string[] | undefined) | undefined;
  /** Hosts of replicas that are gone. A later one may get such a host. */
  readonly #freeHosts: string[] = [];
  #count = 0;

  constructor(world: World | number, shape: FleetShape = {}) {
    super(world, { voters: 0, delayMsMax: shape.delayMsMax, open: openCounter as never });
    this.shape = shape;
  }

  /** A blank replica, which has not started. */
  add() {
    const { random } = this.world;
    const {
      settings,
      voters = null,
      replaceAfterMs = 1000,
      recoverAfterMs = null,
      foundingHoldMs = 400,
      zones,
    } = this.shape;
    const zone = zones ? `zone${random.int(1, zones)}` : null;
    const waits = { replaceAfterMs, forgetAfterMs: 6 * replaceAfterMs, recoverAfterMs, foundingHoldMs };
    const discovery = { address: null, clients: null, zone, voters, ...waits };
    const base = { ...DEFAULT_SETTINGS, ...settings, id: 0, members: [] };
    const machine = new Machine(this, withDiscovery(base, discovery), ++this.#count);
    this.machines.push(machine);
    this.place(machine, this.newHost());
    return machine;
  }

  start(count: number) {
    const machines = Array.from({ length: count }, () => this.add());
    for (const machine of machines) machine.start();
    return machines;
  }

  newHost() {
    const isReused = this.#freeHosts.length > 0 && this.world.random.chance(0.3);
    return isReused ? this.#freeHosts.pop() : `host${++this.#count}`;
  }

  /** For a replica that is not running. */
  place(machine: Machine, host: string) {
    const { random, nowMs } = this.world;
    const { lagMsMax = 0, unaddressedShare = 0 } = this.shape;
    const address = random.chance(unaddressedShare) ? null : addressOf(host);
    machine.host = host;
    machine.settings = { ...machine.settings, discovery: { ...machine.settings.discovery, address } };
    const known = this.listed.get(host);
    const fromMs = known?.untilMs > nowMs ? known.fromMs : nowMs + random.next() * lagMsMax;
    this.listed.set(host, { fromMs, untilMs: Infinity });
  }

  /** Discovery goes on listing it for a while. Only then may another replica get it. */
  vacate(host: string) {
    const staleMs = (this.shape.lagMsMax ?? 0) * this.world.random.scale(1, 8);
    this.listed.get(host).untilMs = this.world.nowMs + staleMs;
    this.world.after(this.shape.lagMsMax ?? 0, () => this.#freeHosts.push(host));
  }

  /** Its disk goes with it. */
  remove(machine: Machine) {
    machine.wipe();
    this.machines.splice(this.machines.indexOf(machine), 1);
    this.vacate(machine.host);
  }

  /** Calls `then` when the replica may stop, or after `boundMs`, unless it has died by then. */
  handOver(machine: Machine, intent: "close" | "leave", boundMs: number, then: (isInTime: boolean) => void) {
    const { process, logic } = machine;
    let isDone = false;
    const finish = (isInTime: boolean) => {
      if (isDone || machine.process !== process) return;
      isDone = true;
      then(isInTime);
    };
    this.world.note(`${machine.host} is told to ${intent}`);
    process.run(() => this.world.watch(logic.replicator.handOver(intent).then(() => finish(true))));
    this.world.after(boundMs, () => finish(false));
  }

  /** Every replica is ready and has all the data, the ensemble knows no others, and enough of them vote. */
  isRepaired(voters = Math.min(this.shape.voters ?? 3, this.machines.length)) {
    if (
      !this.machines.every(
        ({ logic }) => logic?.replicator.state.isReady && logic.replicator.applied.zxid === this.checker.committed,
      )
    )
      return false;
    const { seats, members } = this.leader?.logic.replicator.zab.membership ?? {};
    const isHere = ({ diskId }) => this.machines.some(({ logic }) => logic.replicator.zab.record.diskId === diskId);
    const isCurrent = ({ diskId, address }) =>
      this.machines.some(
        ({ logic, host }) => logic.replicator.zab.record.diskId === diskId && address === addressOf(host),
      );
    return (
      seats?.length === voters &&
      seats.every(isHere) &&
      members.length === this.machines.length &&
      members.every(isCurrent)
    );
  }

  override discover(from: Process, done: (listing: Listing) => void) {
    const { random, nowMs } = this.world;
    const trouble = this.troubles.get(from.host);
    const all = [...this.listed]
      .filter(([, { fromMs, untilMs }]) => fromMs <= nowMs && nowMs < untilMs)
      .map(([host]) => host);
    const given = this.listFor?.(from.host) ?? all;
    const hosts = trouble === "fails" ? [] : given.filter(() => trouble !== "partial" || random.chance(0.6));
    const problem = trouble === "fails" || trouble === "partial" ? "the name does not resolve" : undefined;
    const delayMs = trouble === "slow" ? random.scale(100, 3000) : random.scale(0.1, 10);
    this.world.after(delayMs, () => from.run(() => done({ addresses: hosts.map(addressOf), hosts, problem })));
  }

  override dialPeer(from: Process, _id: number, address: string) {
    const [host] = address.split(":");
    return this.network.dial(from, host, () => {
      const { process, logic } = this.running.find((machine) => machine.host === host) ?? {};
      return logic && { process, accept: (wire) => logic.replicator.acceptLink(wire) };
    });
  }
}
