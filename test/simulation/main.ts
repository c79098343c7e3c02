/** `npm run simulate -- --seeds N [--from S] [--load tree] [--jobs J]` runs many seeds; `--seed S` replays one. */
import { parseArgs } from "node:util";
import { runInJobs } from "./jobs.ts";
import { SCENARIOS } from "./loads/all.ts";

const { values } = parseArgs({
  options: {
    seed: { type: "string" },
    seeds: { type: "string", default: "1000" },
    from: { type: "string", default: "1000" },
    load: { type: "string", default: "tree" },
    jobs: { type: "string" },
  },
});
const [seeds, from] = [values.seeds, values.from].map(Number);
const simulate = SCENARIOS[values.load];
if (!simulate) throw new Error(`--load must be one of ${Object.keys(SCENARIOS).join(", ")}.`);

if (values.seed) {
  console.log(await simulate(Number(values.seed)));
} else {
  await runInJobs(
    Array.from({ length: seeds }, (_, at) => from + at),
    values.jobs,
    async (seed) => ({ passed: 1, ...(await simulate(seed)).counts }),
    (seed) => `npm run simulate -- --load ${values.load} --seed ${seed}`,
  );
}
