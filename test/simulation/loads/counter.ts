/** The same faults, on replicas of a plain state machine: a counter that also remembers each addition. */
import { crc32 } from "node:zlib";
import { OutcomeUnknownError, ReplicaLogic } from "@pocketzoo/replication/internals";
import { demand } from "../../history/check.ts";
import { Cluster } from "../cluster.ts";
import { Nemesis } from "../faults.ts";
import type { Machine } from "../machine.ts";
import { drawShape, FAULTS_MS, LIVENESS_MS, reportingSeed, storedMemberships, wipeRefusedCopies } from "../scenario.ts";
import { World } from "../world.ts";

/** `views` of the application's state are added to the logic. */
export function openReplica(application, views, disk, settings, environment) {
  const { logic, recovery } = ReplicaLogic.open(disk, settings, environment, application);
  return { logic: Object.assign(logic, views), recovery };
}

export function openCounter(disk, settings, environment) {
  let additions: number[] = [];
  const application = {
    apply: (name: number) => additions.push(name),
    snapshot: () => additions,
    restore(values) {
      additions = [...values];
    },
  };
  const views = { additions: () => additions, digest: () => crc32(`${additions}`) };
  return openReplica(application, views, disk, settings, environment);
}

/** Adds and syncs on running replicas, and judges the answers. */
export class CounterLoad {
  isRunning = true;
  readonly #cluster: Cluster;
  /** The total that each acknowledged addition gave. */
  readonly #totals = new Map<number, number>();
  readonly #submitters = new Map<number, unknown>();
  readonly #calls = new Set<{ machine: Machine; logic: unknown }>();
  #highestTotal = 0;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** No call waits on a replica that still runs. */
  get isAnswered() {
    return [...this.#calls].every(({ machine, logic }) => machine.logic !== logic);
  }

  start(pauseMsMax: number) {
    const { world, running } = this.#cluster;
    if (!this.isRunning) return;
    const machine = world.random.pick(running);
    for (let left = machine ? world.random.int(1, 4) : 0; left > 0; left--) {
      const { process, logic } = machine;
      process.run(() => this.#call(machine, logic, world.random.chance(0.2) ? this.#sync(logic) : this.#add(logic)));
    }
    world.after(world.random.next() * pauseMsMax, () => this.start(pauseMsMax));
  }

  open(disk, settings, environment) {
    return openCounter(disk, settings, environment);
  }

  submit(logic, name: number): Promise<number> {
    return logic.submit(name);
  }

  verify(logic) {
    const additions: number[] = logic.additions();
    demand(new Set(additions).size === additions.length, "no command applies twice");
    for (const [name, total] of this.#totals)
      demand(additions[total - 1] === name, "no acknowledged command is lost", name);
    const latest = new Map<unknown, number>();
    for (const name of additions) {
      const submitter = this.#submitters.get(name);
      demand(name > (latest.get(submitter) ?? 0), "a replica's commands keep their order", name);
      latest.set(submitter, name);
    }
    return { operations: this.#totals.size };
  }

  #call(machine: Machine, logic: unknown, answer: Promise<void>) {
    const call = { machine, logic };
    this.#calls.add(call);
    this.#cluster.world.watch(answer.then(() => this.#calls.delete(call)));
  }

  async #add(logic) {
    const [name, before] = [this.#submitters.size + 1, this.#highestTotal];
    this.#submitters.set(name, logic);
    const total = await this.submit(logic, name).catch((error) =>
      error instanceof OutcomeUnknownError ? undefined : Promise.reject(error),
    );
    if (total === undefined) return;
    demand(total > before, "commands are linearizable", name, total, before);
    this.#totals.set(name, total);
    this.#highestTotal = Math.max(this.#highestTotal, total);
  }

  async #sync(logic) {
    const before = this.#highestTotal;
    await logic.sync();
    demand(logic.additions().length >= before, "a read after a sync misses nothing", before);
  }
}

export function simulateCounter(seed: number) {
  return simulateReplicas(seed, (cluster) => new CounterLoad(cluster));
}

export function simulateReplicas(seed: number, makeLoad: (cluster: Cluster) => CounterLoad) {
  const world = new World(seed);
  const cluster = new Cluster(world, { ...drawShape(world.random), open: (...parts) => load.open(...parts) });
  const [nemesis, load] = [new Nemesis(cluster), makeLoad(cluster)];
  return reportingSeed(seed, cluster, async () => {
    const { machines, checker } = cluster;
    for (const machine of machines) world.after(world.random.scale(0.1, 150), () => machine.start());
    load.start(world.random.scale(20, 200));
    nemesis.start();
    await world.run(FAULTS_MS);
    nemesis.stop();
    load.isRunning = false;
    nemesis.heal(machines);
    wipeRefusedCopies(cluster);
    const isSettled = () =>
      load.isAnswered &&
      machines.every(
        ({ logic }) => logic.replicator.state.isReady && logic.replicator.applied.zxid === checker.committed,
      );
    const hasSettled = await world.run(LIVENESS_MS, isSettled);
    if (!hasSettled && storedMemberships(cluster).some((each) => !cluster.canSpare(each))) return { quorumLost: 1 };
    demand(hasSettled, "every replica catches up, and every call is answered");
    for (const machine of machines) checker.checkState(machine, true);
    return { ...nemesis.counts, ...load.verify(machines[0].logic) };
  });
}
