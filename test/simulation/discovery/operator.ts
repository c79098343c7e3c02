import { demand } from "../../history/check.ts";
import type { Machine } from "../machine.ts";
import { storedMemberships } from "../scenario.ts";
import type { Fleet } from "./fleet.ts";

const SPARES_MAX = 3;
const CLOSE_MS = 2000;
const LEAVE_MS = 10_000;

/** What an orchestrator does to a fleet and, unless it is calm, what goes wrong meanwhile. */
export class Operator {
  readonly counts: Record<string, number> = {};
  readonly #fleet: Fleet;
  readonly #isCalm: boolean;
  /** By the process that was told to stop. */
  readonly #stopping = new Set<unknown>();
  readonly #undos = new Set<() => void>();
  #isActive = true;

  readonly #deployments: Record<string, () => void> = {
    join: () => this.#join(this.#random.int(1, 3)),
    close: () => this.#close(this.#victim()),
    leave: () => this.#leave(this.#victim()),
    votersLeave: () => {
      for (const machine of this.#fleet.running) if (this.#votes(machine)) this.#leave(machine);
    },
    replace: () => {
      const old = this.#victim();
      this.#join(1);
      this.#fleet.world.after(this.#random.scale(1, 1500), () => this.#isActive && this.#leave(old));
    },
  };

  readonly #faults: Record<string, () => void> = {
    crash: () => this.#crash([this.#victim()]),
    blackout: () => this.#crash(this.#fleet.machines),
    crashBetweenDiskSteps: () => {
      const machine = this.#victim();
      machine.disk.stepsLeft = this.#random.int(0, 12);
      machine.onDiskFault = () => this.#crash([machine]);
    },
    destroy: () => {
      const machine = this.#victim();
      if (this.#canSpare(machine)) this.#fleet.remove(machine);
    },
    wipeInPlace: () => {
      const machine = this.#victim();
      if (!this.#canSpare(machine)) return;
      machine.wipe();
      this.#crash([machine]);
    },
    move: () => {
      const machine = this.#victim();
      const { host } = machine;
      this.#crash([machine]);
      this.#fleet.place(machine, this.#fleet.newHost());
      this.#fleet.vacate(host);
    },
    shuffleAddresses: () => {
      const { machines } = this.#fleet;
      const hosts = this.#random.shuffled(machines.map(({ host }) => host));
      this.#crash(machines);
      for (const machine of machines) this.#fleet.place(machine, hosts.pop());
    },
    moveAll: () => {
      this.#crash(this.#fleet.machines);
      for (const machine of this.#fleet.machines) {
        this.#fleet.vacate(machine.host);
        this.#fleet.place(machine, this.#fleet.newHost());
      }
    },
    isolate: () => this.#partition([this.#victim()]),
    split: () => this.#partition(this.#fleet.machines.filter(() => this.#random.chance(0.5))),
    joinCutOff: () => this.#partition(this.#join(this.#fleet.shape.voters ?? 3)),
    freeze: () => {
      const { process } = this.#victim();
      process?.freeze();
      this.#undo(() => process?.thaw());
    },
    discoveryTrouble: () => {
      const { machines, troubles } = this.#fleet;
      const trouble = this.#random.pick(["fails", "partial", "slow"] as const);
      for (const { host } of machines) if (this.#random.chance(0.7)) troubles.set(host, trouble);
      this.#undo(() => troubles.clear());
    },
  };

  constructor(fleet: Fleet, isCalm: boolean) {
    this.#fleet = fleet;
    this.#isCalm = isCalm;
  }

  /** Nobody is handing over. */
  get isIdle() {
    return !this.#fleet.running.some(({ process }) => this.#stopping.has(process));
  }

  start(pauseMsMax: number) {
    this.#fleet.world.after(this.#random.next() * pauseMsMax, () => {
      if (!this.#isActive) return;
      const menu = this.#isCalm || this.#random.chance(0.4) ? this.#deployments : this.#faults;
      const name = this.#random.pick(Object.keys(menu));
      this.counts[name] = (this.counts[name] ?? 0) + 1;
      this.#fleet.world.note(`OPERATOR ${name}`);
      menu[name]();
      this.start(pauseMsMax);
    });
  }

  heal() {
    this.#isActive = false;
    for (const { disk } of this.#fleet.machines) disk.stepsLeft = Infinity;
    for (const undo of this.#undos) undo();
    this.#undos.clear();
  }

  get #random() {
    return this.#fleet.world.random;
  }

  #victim() {
    return (this.#random.chance(0.35) && this.#fleet.leader) || this.#random.pick(this.#fleet.machines);
  }

  #votes({ logic }: Machine) {
    const { zab } = logic.replicator;
    return zab.membership?.seats.some(({ id }) => id === zab.id);
  }

  #undo(task: () => void) {
    if (!this.#isActive) return task();
    this.#undos.add(task);
    this.#fleet.world.after(this.#random.scale(20, 2000), () => this.#undos.delete(task) && task());
  }

  #join(count: number) {
    return this.#fleet.start(Math.min(count, this.#fleet.shape.voters + SPARES_MAX - this.#fleet.machines.length));
  }

  #crash(machines: Machine[]) {
    for (const machine of machines) {
      machine.stop(this.#random.pick(["kill", "power"] as const));
      machine.disk.stepsLeft = Infinity;
      this.#undo(() => this.#fleet.machines.includes(machine) && machine.start());
    }
  }

  #partition(side: Machine[]) {
    const { network, machines } = this.#fleet;
    const others = machines.filter((machine) => !side.includes(machine));
    const pairs = side.flatMap((a) =>
      others.flatMap((b) => [
        [a.host, b.host],
        [b.host, a.host],
      ]),
    );
    for (const [from, to] of pairs) network.cut(from, to);
    this.#undo(() => {
      for (const [from, to] of pairs) network.heal(from, to);
    });
  }

  /** Until something has been committed, any disk may go: a founding must get over that. */
  #canSpare(machine: Machine) {
    const fleet = this.#fleet;
    if (fleet.machines.length === 1) return false;
    const diskIds = [fleet.checker.diskIdOf(machine)];
    const isCovered = (membership) => fleet.canSpare(membership, diskIds);
    return (
      fleet.checker.committed === 0n ||
      (fleet.memberships().every(isCovered) && storedMemberships(fleet).every(isCovered))
    );
  }

  #tell(machine: Machine, intent: "close" | "leave", boundMs: number, then: () => void) {
    if (!machine.logic || this.#stopping.has(machine.process)) return;
    const isStaying = ({ process, logic }) =>
      process !== machine.process && !this.#stopping.has(process) && logic.replicator.state.isReady;
    const isWhole = this.#fleet.machines.every(({ logic }) => logic);
    if (this.#isCalm && !(isWhole && this.#fleet.running.some(isStaying))) return;
    this.#stopping.add(machine.process);
    this.#fleet.handOver(machine, intent, boundMs, (isInTime) => {
      demand(isInTime || !this.#isCalm || intent === "close", "a calm ensemble lets a member leave", machine.host);
      then();
    });
  }

  #close(machine: Machine) {
    this.#tell(machine, "close", CLOSE_MS, () => {
      machine.stop("kill");
      this.#undo(() => this.#fleet.machines.includes(machine) && machine.start());
    });
  }

  /** A replica that a leader has let go takes its disk with it, whatever that costs. */
  #leave(machine: Machine) {
    this.#tell(machine, "leave", LEAVE_MS, () => {
      const { zab } = machine.logic.replicator;
      const isReleased = this.#isCalm && zab.role !== "looking" && this.#fleet.machines.every(({ logic }) => logic);
      if (isReleased || this.#canSpare(machine)) this.#fleet.remove(machine);
      else this.#crash([machine]);
    });
  }
}
