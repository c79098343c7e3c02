import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { reservePort } from "../../test/support/ports.ts";
import { answerOf } from "../harness/answers.ts";
import { inLanes } from "../harness/measure.ts";
import { LOOPBACK, startEtcd, startRedis } from "../harness/rival-servers.ts";
import type { Figure } from "../harness/rows.ts";
import { inRepository, type Scope } from "../harness/scope.ts";
import type { Load, Usage } from "./application.ts";
import type { Setup } from "./systems.ts";

export const APPLICATION_COUNT = 3;

const SERVERS: Record<Setup["system"], (scope: Scope, count: number) => Promise<number[]>> = {
  Pocketzoo: (_, count) => inLanes(count, 1, reservePort),
  Redlock: startRedis,
  etcd: startEtcd,
};

/** The processes that use one system, each beside one of its servers or peers. */
export class Applications {
  readonly system: Setup["system"];
  /** Those beside a follower come first. */
  readonly #children: readonly ChildProcess[];

  private constructor(system: Setup["system"], children: readonly ChildProcess[]) {
    this.system = system;
    this.#children = children;
  }

  static async start(scope: Scope, system: Setup["system"]): Promise<Applications> {
    const [ports, secret] = [await SERVERS[system](scope, APPLICATION_COUNT), randomUUID()];
    const started = await inLanes(APPLICATION_COUNT, APPLICATION_COUNT, async (index) => {
      const setup: Setup = { system, host: LOOPBACK, ports, index, dataDir: scope.directory(), secret };
      const program = ["--expose-gc", inRepository("bench/dist/lock-application.js"), JSON.stringify(setup)];
      const child = scope.spawn(process.execPath, program, { stdio: ["ignore", "inherit", "inherit", "ipc"] });
      return { child, rank: Number(await answerOf<boolean>(child)) };
    });
    const children = started.sort((a, b) => a.rank - b.rank).map(({ child }) => child);
    return new Applications(system, children);
  }

  /** Gives the first `count` of them this load each. The rate is their sum, and the latencies are the first one's. */
  async run(count: number, load: Load): Promise<Figure> {
    const figures = await Promise.all(this.#children.slice(0, count).map((child) => answerOf<Figure>(child, load)));
    return { ...figures[0], value: figures.reduce((sum, { value }) => sum + value, 0) };
  }

  /** The most that any of them reports. */
  async usage(): Promise<Usage> {
    const usages = await Promise.all(this.#children.map((child) => answerOf<Usage>(child, "usage")));
    const most = (key: keyof Usage): number => Math.max(...usages.map((usage) => usage[key]));
    return { heapBytes: most("heapBytes"), residentBytes: most("residentBytes"), nodeCount: most("nodeCount") };
  }

  /** Resolves once its locks have left nothing. */
  async swept(): Promise<void> {
    while ((await this.usage()).nodeCount > 0) await sleep(500);
  }
}
