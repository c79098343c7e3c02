/**
 * `npm run enumerate -- [--pairs] [--random N] [--from S] [--every K] [--jobs J]` runs sequences of events on simulated
 * deployments. `--every` takes a sample of the pairs. `--replay SEQUENCE` runs one, and prints its trace if it fails.
 * Node 24 takes about a quarter less time than Node 20: `npx -p node@24.12.0 npm run enumerate -- --pairs`.
 */
import { parseArgs } from "node:util";
import { runInJobs } from "../jobs.ts";
import { runSequence } from "./sequence.ts";
import { everyPair, formatSequence, parseSequence, randomSequence } from "./sequences.ts";

const { values } = parseArgs({
  options: {
    replay: { type: "string" },
    pairs: { type: "boolean" },
    every: { type: "string", default: "1" },
    random: { type: "string", default: "0" },
    from: { type: "string", default: "0" },
    jobs: { type: "string" },
  },
});
const [every, count, from] = [values.every, values.random, values.from].map(Number);

if (values.replay) {
  console.log(await runSequence(parseSequence(values.replay)));
} else {
  const pairs = values.pairs ? everyPair().filter((_, at) => at % every === from % every) : [];
  const sequences = [...pairs, ...Array.from({ length: count }, (_, at) => randomSequence(from + at))];
  await runInJobs(
    sequences,
    values.jobs,
    runSequence,
    (each) => `npm run enumerate -- --replay ${formatSequence(each)}`,
  );
}
