import { DEFAULT_SETTINGS, type Settings } from "@pocketzoo/peer/logic";
import { type Listing, withDiscovery } from "@pocketzoo/replication/internals";
import { DataDirMismatchError } from "@pocketzoo/storage";
import { PocketzooError } from "@pocketzoo/utilities";
import type { Member } from "@pocketzoo/zab";
import { Cluster } from "../cluster.ts";
import { SimulatedDisk } from "../disk.ts";
import { Machine } from "../machine.ts";
import type { Process } from "../world.ts";

export type Mode = "peers" | "discover";

export const SESSION_TIMEOUT_MS = 5000;
export const DELAY_MS_MAX = 2;
export const TICK_MS = 250;
export const FAILURE_MS = 3 * TICK_MS;

const SETTINGS = {
  ...DEFAULT_SETTINGS,
  tickMs: TICK_MS,
  sessionTimeoutMaxMs: SESSION_TIMEOUT_MS,
  leaseMsMax: SESSION_TIMEOUT_MS,
  historyBytesMax: 16 * 1024,
  zab: { ...DEFAULT_SETTINGS.zab, failureTicks: FAILURE_MS / TICK_MS, graceTicks: 1 },
};

export const addressOf = (host: string) => `${host}:2888:3888`;

/** A machine, with what an operator knows of it. */
export class Replica extends Machine {
  /** The name that lists it. Replicas are told only of those under the same. */
  group = "main";
  isListed = true;
  isCutOff = false;
  /** The process that has been told to close or to leave. */
  stopping: Process | undefined;
  /** It is nobody's replica: a staging copy, or of an unrelated ensemble. */
  isForeign = false;
  /** It stopped by itself, or refused to start, because of its directory. */
  refusal: Error | undefined;
  /** Its disk as it was before the first event. */
  image: SimulatedDisk | undefined;
  /** With `peers`, its key there. */
  peerId: number;
  /** In place of the deployment's list of peers. */
  ownPeers: Member[] | undefined;
  /** It runs with neither `peers` nor `discover`. */
  isAlone = false;
}

/** The shipped peer, as an operator deploys it: under one name for discovery, or with one list of peers. */
export class Deployment extends Cluster {
  declare readonly machines: Replica[];
  readonly mode: Mode;
  /** Addresses that discovery lists although no replica of this deployment is there. */
  readonly stale = new Set<string>();
  /** Shared by every replica, so that a change is like a restart of each with it. */
  readonly discovery = {
    clients: null,
    zone: null,
    voters: null,
    replaceAfterMs: 2 * FAILURE_MS,
    forgetAfterMs: 60_000,
    recoverAfterMs: null,
    foundingHoldMs: 2 * TICK_MS,
  };
  /** With `peers`: the role of each id in the list. */
  readonly roles = new Map<number, Member["role"]>();
  onStart: (replica: Replica) => void = () => {};
  onRemove: (replica: Replica) => void = () => {};
  readonly #hosts = new Map<number, string>();
  #count = 0;

  constructor(seed: number, mode: Mode) {
    super(seed, { voters: 0, delayMsMax: DELAY_MS_MAX });
    this.mode = mode;
    // Its invariants do not outlast a rollback. The oracle judges instead.
    this.checker.stop();
    this.checker.observe = (replica: Replica) => this.onStart(replica);
  }

  /** The deployment's own replicas. */
  get replicas() {
    return this.machines.filter(({ isForeign }) => !isForeign);
  }

  get peers(): Member[] {
    return Array.from(this.roles, ([id, role]) => ({
      id,
      role,
      address: addressOf(this.#hosts.get(id)),
      clientAddress: null,
    }));
  }

  /** A replica that has not started. With `peers`, it takes the next id unless it is given one. */
  add(facts: Partial<Replica> = {}) {
    const replica = new Replica(this, SETTINGS as Settings, ++this.#count);
    Object.assign(replica, { host: `host${this.#count}`, peerId: Math.max(0, ...this.#hosts.keys()) + 1 }, facts);
    replica.onFailure = (error) => {
      if (!(error instanceof DataDirMismatchError)) throw error;
      const { process } = replica;
      replica.refusal = error;
      this.world.after(0, () => replica.process === process && replica.stop("kill"));
    };
    this.machines.push(replica);
    if (!replica.isForeign) this.move(replica, replica.host);
    for (const other of this.machines) if (other.isCutOff) this.cutOff(other);
    return replica;
  }

  move(replica: Replica, host: string) {
    replica.host = host;
    this.#hosts.set(replica.peerId, host);
  }

  /** Starts it with the deployment's present options, on `disk` if one is given. */
  restart(replica: Replica, disk = replica.disk) {
    replica.stop("kill");
    Object.assign(replica, { disk, refusal: undefined, settings: this.#settingsOf(replica) });
    try {
      replica.start();
    } catch (error) {
      replica.stop("kill");
      replica.onFailure(error);
    }
    return replica;
  }

  blankDisk() {
    return new SimulatedDisk(this.world.random);
  }

  /** Its disk goes with it. */
  remove(replica: Replica) {
    if (!this.machines.includes(replica)) return;
    replica.stop("kill");
    this.machines.splice(this.machines.indexOf(replica), 1);
    this.onRemove(replica);
  }

  cutOff(replica: Replica) {
    replica.isCutOff = true;
    for (const { host } of this.machines) {
      this.network.cut(replica.host, host);
      this.network.cut(host, replica.host);
    }
  }

  reconnect() {
    const hosts = Array.from({ length: this.#count }, (_, index) => `host${index + 1}`);
    for (const from of hosts) for (const to of hosts) this.network.heal(from, to);
    for (const replica of this.machines) replica.isCutOff = false;
  }

  /** Whether `asker` is told of `other`. */
  lists(asker: Replica, other: Replica) {
    if (this.mode === "peers") return asker.settings.members.some(({ address }) => address === addressOf(other.host));
    return other.isListed && other.group === asker.group;
  }

  /** Whether the two run, and can talk. */
  connects(a: Replica, b: Replica) {
    return [a, b].every(({ logic, process }) => logic && !process.isFrozen) && !this.network.isCut(a.host, b.host);
  }

  /** As `addPeer` or `removePeer` on `replica`. Resolves with whether the change was made. */
  async reconfigure(replica: Replica, joining: Member[], leaving: number[]) {
    while (!replica.logic?.replicator.isServing) {
      if (!this.machines.includes(replica)) return false;
      await new Promise<void>((resolve) => this.world.after(TICK_MS / 5, resolve));
    }
    const { process, logic } = replica;
    const change = new Promise((resolve) => process.run(() => resolve(logic.reconfigure({ joining, leaving }))));
    return change.then(
      () => true,
      (error) => (error instanceof PocketzooError ? false : Promise.reject(error)),
    );
  }

  override discover(from: Process, done: (listing: Listing) => void) {
    const asker = this.machines.find(({ process }) => process === from);
    const hosts = this.machines.filter((each) => this.lists(asker, each)).map(({ host }) => host);
    if (asker.group === "main") hosts.push(...this.stale);
    this.world.after(1, () => from.run(() => done({ addresses: hosts.map(addressOf), hosts })));
  }

  override dialPeer(from: Process, _id: number, address: string) {
    const [host] = address.split(":");
    return this.network.dial(from, host, () => {
      const { process, logic } = this.running.find((machine) => machine.host === host) ?? {};
      return logic && { process, accept: (wire) => logic.replicator.acceptLink(wire) };
    });
  }

  #settingsOf({ isAlone, peerId: id, ownPeers, host, group }: Replica): Settings {
    if (isAlone) return { ...SETTINGS, id, members: [{ id, role: "voter", address: "", clientAddress: null }] };
    if (this.mode === "peers") return { ...SETTINGS, id, members: ownPeers ?? this.peers };
    const own = { address: addressOf(host), ...(group === "unrelated" && { voters: 1 }) };
    return withDiscovery({ ...SETTINGS, id, members: [] }, Object.assign(Object.create(this.discovery), own));
  }
}
