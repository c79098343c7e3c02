/** The same faults, while replicas are restarted on version 2 of their code and back, and the version is raised. */
import { crc32 } from "node:zlib";
import { MachineVersionError, OutcomeUnknownError } from "@pocketzoo/replication/internals";
import { demand } from "../../history/check.ts";
import type { Cluster } from "../cluster.ts";
import type { Machine } from "../machine.ts";
import { CounterLoad, openReplica, simulateReplicas } from "./counter.ts";

/** Version 2 charges double, has a new kind of command, and another shape of snapshot. */
function openLedger(codeVersion: number, ...parts: [unknown, unknown, unknown]) {
  let state = { additions: [] as number[], fees: 0, firstOfVersion2: Number.POSITIVE_INFINITY };
  const application = {
    version: codeVersion,
    apply(command, { version }) {
      demand(version <= codeVersion, "code is given no later version than its own");
      demand(typeof command === "number" || version === 2, "a new kind of command comes after the raise");
      demand(version === 2 || state.firstOfVersion2 > state.additions.length, "the version never falls");
      if (version === 2) state.firstOfVersion2 = Math.min(state.firstOfVersion2, state.additions.length);
      state.fees += version;
      return state.additions.push(command.name ?? command);
    },
    snapshot: ({ version }) => (version === 1 ? state.additions : [state]),
    restore([...values], { version }) {
      state = version === 1 ? { additions: values, fees: values.length, firstOfVersion2: Infinity } : values[0];
    },
  };
  const digest = () => crc32(JSON.stringify(state));
  return openReplica(application, { additions: () => state.additions, ledger: () => state, digest }, ...parts);
}

class DeployLoad extends CounterLoad {
  readonly #cluster: Cluster;
  readonly #codeVersions = new Map<unknown, number>();
  /** Only these can have been no member when the version was raised. */
  readonly #outsiders = new Set<Machine>();
  /** The least and the most that each acknowledged total's version can be. */
  readonly #versionBounds = new Map<number, [number, number]>();
  readonly #counts = { deploys: 0, rollbacks: 0, raises: 0, refusedRaises: 0, newCommands: 0 };
  /** From the first call of `raiseVersion` on, nothing is rolled back. */
  #isRaising = false;

  constructor(cluster: Cluster) {
    super(cluster);
    this.#cluster = cluster;
    for (const machine of cluster.machines) {
      machine.onFailure = (error) => {
        this.#excuse(machine, error);
        cluster.world.after(0, () => this.#restart(machine));
      };
    }
    cluster.world.after(300, () => this.#deploy());
    this.#watchMembers();
  }

  open(disk, settings, environment) {
    try {
      return openLedger(this.#codeVersions.get(settings.id) ?? 1, disk, settings, environment);
    } catch (error) {
      this.#excuse(
        this.#cluster.machines.find((each) => each.settings.id === settings.id),
        error,
      );
      return this.open(disk, settings, environment);
    }
  }

  override async submit(logic, name: number) {
    const before = logic.machine.version ?? 1;
    this.#counts.newCommands += before - 1;
    const total = await logic.submit(before === 2 ? { name } : name);
    this.#versionBounds.set(total, [before, logic.machine.version]);
    return total;
  }

  override verify(logic) {
    const { additions, fees, firstOfVersion2 } = logic.ledger();
    demand(
      fees === additions.length + Math.max(0, additions.length - firstOfVersion2),
      "each rule had its own commands",
    );
    for (const [total, [least, most]] of this.#versionBounds) {
      const version = total > firstOfVersion2 ? 2 : 1;
      demand(least <= version && version <= most, "a command keeps the version at which it was ordered", total);
    }
    return { ...super.verify(logic), ...this.#counts };
  }

  #deploy() {
    const { world, running } = this.#cluster;
    const { random } = world;
    if (!this.isRunning) return;
    world.after(random.scale(30, 400), () => this.#deploy());
    const isOld = ({ settings }: Machine) => this.#codeVersions.get(settings.id) !== 2;
    const machine = random.pick(running);
    if (!machine) return;
    if (!isOld(machine) && random.chance(0.8)) return this.#raise(machine);
    // An ensemble whose founders all have the new code starts at version 2, with no raise.
    const mayRollBack = !this.#isRaising && machine.logic.machine.version === 1;
    const version = !isOld(machine) && mayRollBack ? 1 : 2;
    this.#counts[version === 2 ? "deploys" : "rollbacks"]++;
    this.#codeVersions.set(machine.settings.id, version);
    const { logic, process } = machine;
    if (random.chance(0.7)) process.run(() => logic.close());
    world.after(random.scale(1, 60), () => machine.process === process && this.#restart(machine));
  }

  #raise({ logic, process }: Machine) {
    this.#isRaising = true;
    const refused = (error) => {
      if (!(error instanceof MachineVersionError || error instanceof OutcomeUnknownError)) throw error;
      this.#counts.refusedRaises++;
    };
    process.run(() => this.#cluster.world.watch(logic.raiseVersion().then(() => this.#counts.raises++, refused)));
  }

  #restart(machine: Machine) {
    if (!machine.process) return;
    machine.stop("kill");
    machine.start();
  }

  #watchMembers() {
    const { machines, running, world } = this.#cluster;
    for (const members of running.flatMap(({ logic }) =>
      logic.replicator.zab.membership ? [logic.replicator.zab.membership.members] : [],
    )) {
      for (const each of machines) if (!members.some(({ id }) => id === each.settings.id)) this.#outsiders.add(each);
    }
    world.after(5, () => this.#watchMembers());
  }

  /** A replica that was no member when the version rose refuses to run, and is then given the new code. */
  #excuse(machine: Machine, error: unknown) {
    if (!(error instanceof MachineVersionError)) throw error;
    demand(this.#outsiders.has(machine), "the version rises only once every member has the code", machine.host);
    this.#codeVersions.set(machine.settings.id, 2);
  }
}

export function simulateDeploy(seed: number) {
  return simulateReplicas(seed, (cluster) => new DeployLoad(cluster));
}
