import { checkHistory } from "../../history/check.ts";
import { Workload } from "../../history/workload.ts";
import type { Cluster } from "../cluster.ts";
import { simulateDiscovery } from "../discovery/scenario.ts";
import { type Load, simulate } from "../scenario.ts";
import { simulateCounter } from "./counter.ts";
import { simulateDeploy } from "./deploy.ts";
import { feeds } from "./feeds.ts";
import { recipes } from "./recipes/load.ts";
import { schedule } from "./schedule.ts";
import { work } from "./work/load.ts";

function tree(cluster: Cluster): Load {
  const { world } = cluster;
  const followed = feeds(cluster);
  const workload = new Workload(world.random, world.random.scale(60, 400));
  return {
    ignoresLeases: true,
    expectsRefusals: true,
    async drive(client) {
      const renew = ({ session } = client) => session.keepLeased();
      if (world.random.chance(0.5)) renew(client.on("connected", () => renew()));
      await Promise.all([workload.drive(client), followed.drive(client)]);
    },
    stop() {
      workload.isRunning = false;
      followed.stop();
    },
    async verify(clients) {
      checkHistory(workload.history, await workload.finalState(clients));
      return { operations: workload.history.operations.length, ...(await followed.verify(clients)) };
    },
  };
}

/** Each runs one seed. */
export const SCENARIOS = {
  tree: (seed: number) => simulate(seed, tree),
  recipes: (seed: number) => simulate(seed, recipes),
  schedule: (seed: number) => simulate(seed, schedule),
  work: (seed: number) => simulate(seed, work),
  counter: simulateCounter,
  deploy: simulateDeploy,
  discovery: simulateDiscovery,
};

/** Runs `count` seeds, and adds up their counts. */
export async function countsOfSeeds(load: keyof typeof SCENARIOS, count: number, from = 1) {
  const totals: Record<string, number> = {};
  for (let seed = from; seed < from + count; seed++) {
    const { counts } = await SCENARIOS[load](seed);
    for (const [name, each] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + each;
  }
  return totals;
}
