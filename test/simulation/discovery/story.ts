import assert from "node:assert/strict";
import type { Machine } from "../machine.ts";
import { Fleet, type FleetShape } from "./fleet.ts";

/** A fleet with verbs, for telling one failure step by step. */
export class Story extends Fleet {
  /** The replicas that have stopped for good, for another ensemble. */
  readonly givenWay: Machine[] = [];

  static async begin(count: number, shape: FleetShape = {}, seed = 1) {
    const story = new Story(seed, { replaceAfterMs: 10_000, delayMsMax: 2, ...shape });
    story.start(count);
    await story.until(() => story.isRepaired());
    await story.world.run(300);
    return story;
  }

  get others() {
    return this.running.filter((machine) => machine !== this.leader);
  }

  get leaders() {
    return this.running.filter(({ logic }) => logic.replicator.state.role === "leading");
  }

  /** The ensembles that the running replicas are bound to. */
  get ensembleIds() {
    return [...new Set(this.running.flatMap(({ logic }) => logic.replicator.zab.record.ensemble?.id ?? []))];
  }

  /** From now on each group is told only of itself, and of `also`. */
  listApart(groups: Machine[][], also: (group: Machine[]) => Machine[] = () => []) {
    this.listFor = (host) => {
      const group = groups.find((each) => each.some((machine) => machine.host === host)) ?? [];
      return [...group, ...also(group)].map((machine) => machine.host);
    };
  }

  /** A second ensemble beside this one, founded by replicas that are told only of each other. */
  async foundAnother() {
    const [first, second] = [[...this.machines], Array.from({ length: 3 }, () => this.add())];
    this.checker.stop();
    this.listApart([first, second]);
    for (const machine of second) machine.start();
    await this.until(() => second.every(({ logic }) => logic.replicator.state.isReady));
    for (const machine of this.machines) machine.onFailure = (error) => this.#stopped(machine, error);
    return [first, second];
  }

  call<Value>({ process, logic }: Machine, call: (logic) => Promise<Value>) {
    return this.world.watch(new Promise<Value>((resolve) => process.run(() => resolve(call(logic)))));
  }

  /** Resolves with the reason, if it is refused. */
  async recover(machine: Machine): Promise<string | undefined> {
    const answer = this.call(machine, (logic) => logic.replicator.recover().catch(({ message }) => message));
    await this.until(() => answer.isDone);
    return answer.value;
  }

  #stopped(machine: Machine, error) {
    assert.match(error.message, /has given way to another/);
    this.givenWay.push(machine);
    this.world.after(0, () => machine.stop("kill"));
  }

  async until(holds: () => unknown) {
    assert.ok(
      await this.world.run(30_000, () => Boolean(holds())),
      `never: ${holds}\n${this.world.trace.slice(-30).join("\n")}`,
    );
  }

  async never(holds: () => unknown, forMs = 10_000) {
    assert.ok(
      !(await this.world.run(forMs, () => Boolean(holds()))),
      `${holds}\n${this.world.trace.slice(-30).join("\n")}`,
    );
  }

  async write(machine: Machine, name: number) {
    const answer = this.call(machine, (logic) => logic.submit(name));
    await this.until(() => answer.isDone);
  }

  leave(machine: Machine) {
    this.handOver(machine, "leave", 10_000, () => this.remove(machine));
  }

  separate(
    some: Machine[],
    how: "cut" | "heal" = "cut",
    others = this.machines.filter((each) => !some.includes(each)),
  ) {
    for (const { host: a } of some) {
      for (const { host: b } of others) {
        this.network[how](a, b);
        this.network[how](b, a);
      }
    }
  }
}
