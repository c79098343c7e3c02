import assert from "node:assert/strict";
import { Cluster, type Shape } from "../cluster.ts";
import { Machine } from "../machine.ts";

const PATIENCE_MS = 30_000;

/** A simulated cluster with verbs, for telling one failure step by step. The checkers watch throughout. */
export class Story extends Cluster {
  static async begin(shape: Shape, seed = 1) {
    const story = new Story(seed, shape);
    for (const machine of story.machines) machine.start();
    await story.until(() => story.machines.every(({ logic }) => logic.replicator.state.isReady));
    return story;
  }

  get followers() {
    return this.running.filter(({ logic }) => logic.replicator.state.role === "following");
  }

  async until(holds: () => unknown) {
    assert.ok(
      await this.world.run(PATIENCE_MS, () => Boolean(holds())),
      `never: ${holds}\n${this.world.trace.slice(-30).join("\n")}`,
    );
  }

  async finish<Value>(promise: Promise<Value>) {
    const state = this.world.watch(promise);
    await this.until(() => state.isDone);
    return state.value;
  }

  client(machine: Machine, options = {}) {
    return this.finish(this.connect([machine], options));
  }

  /** Cuts every link between the two groups, both ways. */
  separate(some: Machine[], others = this.machines.filter((machine) => !some.includes(machine))) {
    for (const a of some) {
      for (const b of others) {
        this.network.cut(a.host, b.host);
        this.network.cut(b.host, a.host);
      }
    }
  }

  heal(machines = this.machines) {
    for (const a of machines) for (const b of machines) this.network.heal(a.host, b.host);
  }

  /** The same peer on a copy of its disk, at an address that nobody dials. Not started. */
  stage({ settings, disk }: Machine, { keepsIdentity = false, address = undefined } = {}) {
    const members = settings.members.map((member) =>
      address && member.id === settings.id ? { ...member, address } : member,
    );
    return Object.assign(new Machine(this, { ...settings, members }), {
      host: "staging",
      disk: disk.copy({ keepsIdentity }),
    });
  }

  read({ logic }: Machine, path: string) {
    return logic.tree.data(path)?.toString();
  }
}
