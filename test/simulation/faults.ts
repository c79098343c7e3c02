import { type Client, NewConfigNoQuorumError, ReconfigInProgressError } from "@pocketzoo/client";
import { formatServerLine } from "@pocketzoo/peer/logic";
import { filesOf, inspect, readManifest } from "@pocketzoo/storage";
import { isLost } from "../history/workload.ts";
import { type Cluster, memberOf } from "./cluster.ts";
import type { Death, Machine } from "./machine.ts";

const AMPLE = { stateBytesMax: 2 ** 30, snapshotBytesMax: 2 ** 30, logBytesMax: 2 ** 30 };

/** The fault menu. Each fault undoes itself after a while, unless the nemesis has been stopped by then. */
export class Nemesis {
  readonly counts: Record<string, number> = {};
  /** For reconfiguration, once connected. */
  admin: Client | undefined;
  /** Whether sessions may be ended by force, which no lease can foresee. */
  mayBreakLeases = false;
  mayRefuseWrites = false;
  readonly #cluster: Cluster;
  #isActive = true;

  readonly #menu: Record<string, () => void> = {
    crash: () => this.#crash(this.#victim(), this.#death()),
    blackout: () => {
      for (const machine of this.#cluster.machines) this.#crash(machine, "power");
    },
    crashBetweenDiskSteps: () => this.#arm(this.#victim()),
    crashDuringRecovery: () => {
      const machine = this.#victim();
      this.#crash(machine, this.#death());
      this.#arm(machine);
    },
    crashAfterElection: () => {
      this.#crash(this.#victim(), "kill");
      for (const machine of this.#cluster.running) if (this.#random.chance(0.5)) this.#arm(machine);
    },
    stallDisk: () => {
      this.#victim().stalledUntilMs = this.#cluster.world.nowMs + this.#duration();
    },
    wipe: () => this.#lose((machine) => machine.wipe()),
    flipBit: () => this.#lose((machine) => this.#damage(machine, "flipBit")),
    loseTail: () => this.#lose((machine) => this.#damage(machine, "loseTail")),
    rollBack: () => this.#rollBack(this.#victim()),
    copyDisk: () => this.#copy([this.#victim()]),
    copyAllDisks: () => this.#copy(this.#cluster.machines),
    // Each write takes longer than a disk may be silent.
    slowDisks: () => {
      const { machines } = this.#cluster;
      const { tickMs, zab } = machines[0].settings;
      for (const machine of machines) machine.slownessMs = this.#random.scale(0.2, 2.5) * zab.failureTicks * tickMs;
      this.#undo(() => {
        for (const machine of machines) machine.slownessMs = 0;
      });
    },
    fillDisk: () => {
      const { logic, process } = this.#victim();
      const scarce = () => this.#random.pick([0, this.#random.int(500, 20_000), 2 ** 30]);
      const forState = this.mayRefuseWrites ? { stateBytesMax: scarce(), snapshotBytesMax: scarce() } : {};
      process?.run(() =>
        logic?.replicator.measured({ ...AMPLE, ...forState, logBytesMax: this.#random.scale(1000, 20_000) }),
      );
      this.#undo(() => process?.run(() => logic?.replicator.measured(AMPLE)));
    },
    freezePeer: () => this.#freeze(this.#victim().process),
    freezeApplication: () => this.#freeze(this.#random.pick(this.#cluster.applications)),
    jumpWallClock: () => {
      const process = this.#random.pick([this.#victim().process, ...this.#cluster.applications]);
      if (process) process.wallOffsetMs += this.#random.int(-60_000, 60_000);
    },
    isolate: () => {
      const { host } = this.#victim();
      this.#cut(
        this.#peerHosts().flatMap((other) => [
          [host, other],
          [other, host],
        ]),
      );
    },
    split: () => {
      const side = this.hosts().filter(() => this.#random.chance(0.5));
      this.#cut(this.#pairs().filter(([a, b]) => side.includes(a) !== side.includes(b)));
    },
    oneWay: () => {
      const [{ host }, end] = [this.#victim(), this.#random.int(0, 1)];
      this.#cut(this.#pairs().filter((pair) => pair[end] === host));
    },
    partial: () => this.#cut(this.#pairs().filter(() => this.#random.chance(0.2))),
    stallLinksInTurn: () => {
      for (const host of this.#peerHosts()) {
        const links = this.#pairs().filter((pair) => pair.includes(host));
        if (this.#random.chance(0.6)) this.#later(this.#random.scale(1, 200), () => this.#cut(links));
      }
    },
    slowHost: () => {
      const { host } = this.#victim();
      this.#cluster.network.slow.set(host, this.#random.scale(20, 400));
      this.#undo(() => this.#cluster.network.slow.delete(host));
    },
    reset: () => {
      for (const wire of [...this.#cluster.network.wires])
        if (wire.owner.isAlive && this.#random.chance(0.15)) wire.reset();
    },
    // Its old connections go half-open, and new ones work.
    changeAddress: () => {
      const { host } = this.#victim();
      for (const wire of this.#cluster.network.wires)
        wire.isMute ||= (wire.owner.host === host) !== (wire.remoteHost === host);
    },
    // Followers come back to the same leader while what they submitted is still uncommitted.
    relinkWhileCommitsLag: () => {
      const { leader, network, world, machines } = this.#cluster;
      const { host } = this.#random.pick(machines);
      for (const machine of machines) if (machine.host !== host) machine.stalledUntilMs = world.nowMs + 500;
      this.#later(
        250,
        () =>
          leader?.process &&
          network
            .wiresOf(leader.process)
            .find(({ remoteHost }) => remoteHost === host)
            ?.reset(),
      );
    },
    expireSession: () => {
      const { leader, checker } = this.#cluster;
      const id = this.#random.pick([...(leader?.logic.tree?.sessions.keys() ?? [])]);
      if (!id || !this.mayBreakLeases) return;
      checker.condemned.add(id);
      leader.logic.expireSession(id, () => {});
    },
    reconfigure: () => this.#reconfigure(),
  };

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  get #random() {
    return this.#cluster.world.random;
  }

  hosts() {
    return [...new Set([...this.#peerHosts(), ...this.#cluster.applications.map(({ host }) => host)])];
  }

  /** Which faults are on, and how often they strike, is part of the seed. */
  start() {
    const enabled = Object.keys(this.#menu).filter(() => this.#random.chance(0.5));
    const gapMs = this.#random.scale(60, 700);
    const strike = () => {
      const name = this.#random.pick(enabled) ?? "crash";
      this.counts[name] = (this.counts[name] ?? 0) + 1;
      this.#cluster.world.note(`FAULT ${name}`);
      this.#menu[name]();
      this.#later(this.#random.next() * 2 * gapMs, strike);
    };
    this.#later(this.#random.scale(1, 600), strike);
  }

  /** Faults that are in force stay so. */
  stop() {
    this.#isActive = false;
    for (const machine of this.#cluster.machines) machine.disk.stepsLeft = Infinity;
  }

  /** Ends every fault in and between these peers and the applications. */
  heal(machines: Machine[]) {
    const { network, applications } = this.#cluster;
    const hosts = [...machines, ...applications].map(({ host }) => host);
    for (const from of hosts) {
      network.slow.delete(from);
      for (const to of hosts) network.heal(from, to);
    }
    for (const machine of machines) {
      machine.stalledUntilMs = 0;
      machine.slownessMs = 0;
      machine.process?.thaw();
      machine.start();
    }
    // One full disk refuses growth on every peer.
    for (const { process, logic } of this.#cluster.running) process.run(() => logic.replicator.measured(AMPLE));
    for (const application of applications) application.thaw();
  }

  #peerHosts() {
    return this.#cluster.machines.map(({ host }) => host);
  }

  #pairs() {
    return this.hosts().flatMap((from) => this.hosts().map((to) => [from, to]));
  }

  #victim() {
    return (this.#random.chance(0.45) && this.#cluster.leader) || this.#random.pick(this.#cluster.machines);
  }

  #death(): Death {
    return this.#random.pick(["kill", "power"] as const);
  }

  #duration() {
    return this.#random.scale(10, 2500);
  }

  #later(delayMs: number, task: () => void) {
    this.#cluster.world.after(delayMs, () => this.#isActive && task());
  }

  #undo(task: () => void) {
    this.#later(this.#duration(), task);
  }

  #crash(machine: Machine, death: Death) {
    machine.stop(death);
    this.#undo(() => machine.start());
  }

  /** A kill here is also a full disk or a failed fsync, which stop the peer. */
  #arm(machine: Machine) {
    machine.disk.stepsLeft = this.#random.int(0, 14);
    machine.onDiskFault = () => this.#crash(machine, this.#death());
  }

  #freeze(process) {
    process?.freeze();
    this.#undo(() => process?.thaw());
  }

  #cut(pairs: string[][]) {
    const { network } = this.#cluster;
    for (const [from, to] of pairs) network.cut(from, to);
    this.#undo(() => {
      for (const [from, to] of pairs) network.heal(from, to);
    });
  }

  /** Losing a quorum of disks is beyond repair by design, so a disk is taken only if the others can carry on. */
  #lose(destroy: (machine: Machine) => void, machine = this.#victim()) {
    const cluster = this.#cluster;
    const diskId = machine.logic?.replicator.zab.record.diskId;
    const isAlone = machine.settings.members.every(({ id, role }) => id === machine.id || role === "observer");
    if (isAlone || !diskId || cluster.running.length < cluster.machines.length) return;
    if (
      !cluster
        .memberships()
        .every(
          (membership) =>
            !membership.goal && cluster.canSpare(membership, [diskId, ...cluster.checker.formerDiskIds(machine)]),
        )
    )
      return;
    destroy(machine);
    this.#undo(() => machine.start());
  }

  /** A copy from before a reconfiguration could be a quorum of the voters that it knows, so it is not put back. */
  #rollBack(machine: Machine) {
    const { delivered, membership } = machine.logic?.replicator.zab ?? {};
    if (!delivered?.membership || membership.goal || membership.version !== delivered.membership.version) return;
    const older = machine.disk.copy();
    const isCurrent = () => this.#cluster.memberships().every(({ version }) => version === membership.version);
    this.#undo(() => isCurrent() && this.#lose(() => machine.rollBack(older), machine));
  }

  #copy(machines: Machine[]) {
    if (!machines.every(({ logic }) => logic?.replicator.zab.delivered.membership)) return;
    for (const machine of machines) {
      machine.copyDisk();
      this.#undo(() => machine.start());
    }
  }

  /** Anywhere but in the last block, where damage cannot be told from a torn write. */
  #damage(machine: Machine, how: "flipBit" | "loseTail") {
    const { disk } = machine;
    const isBound = machine.logic.replicator.zab.delivered.zxid > 0n;
    machine.stop("power");
    if (!isBound) return;
    const manifest = readManifest(disk);
    const name = this.#random.pick(["manifest", ...filesOf(manifest)]);
    const sealedBytes = manifest.sealedSegments.find((segment) => segment.name === name)?.bytes;
    const openBytes =
      name === manifest.openSegment ? inspect(disk, manifest, () => {}).logEnd.lastBlockOffset : undefined;
    this.#cluster.checker.retire(machine);
    this.#cluster.world.note(`${machine.host} suffers ${how} in ${name}`);
    machine.isDamaged = true;
    const checked = disk.open(name).read(0, sealedBytes ?? openBytes ?? disk.open(name).size());
    disk[how](
      name,
      this.#random.int(
        0,
        checked.findLastIndex((byte) => byte !== 0),
      ),
    );
  }

  #reconfigure() {
    const { machines, world } = this.#cluster;
    if (this.admin?.state !== "connected" || this.admin.runtime.isFrozen) return;
    const chosen = this.#random.shuffled(machines).slice(0, this.#random.int(1, machines.length));
    const members = chosen.map(({ id }, index) =>
      formatServerLine(memberOf(id, index > 0 && this.#random.chance(0.2) ? "observer" : "voter")),
    );
    world.note(`reconfig to ${members}`);
    const succeed = () => {
      this.counts.reconfigured = (this.counts.reconfigured ?? 0) + 1;
    };
    const excuse = (error: unknown) => {
      if (!isLost(error) && !(error instanceof NewConfigNoQuorumError || error instanceof ReconfigInProgressError))
        throw error;
    };
    world.watch(this.admin.reconfig({ members }).then(succeed, excuse));
  }
}
