/** `npm run chaos -- --faults N --seed S` runs real faults against ensembles of three and of five processes in turn. */
import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { checkInteger } from "@pocketzoo/utilities";
import { runChaos } from "./chaos.ts";

const FAULTS_PER_ENSEMBLE = 50;

const { values } = parseArgs({
  options: {
    faults: { type: "string", default: "100" },
    seed: { type: "string", default: `${randomInt(1_000_000)}` },
  },
});
const total = checkInteger("--faults", Number(values.faults), 1);
const totals = { faults: {}, paths: {} };

for (let done = 0, seed = checkInteger("--seed", Number(values.seed), 0); done < total; seed++) {
  const size = seed % 2 === 1 ? 3 : 5;
  const faults = Math.min(FAULTS_PER_ENSEMBLE, total - done);
  for (const [table, counts] of Object.entries(await runChaos({ seed, size, faults }))) {
    for (const [name, count] of Object.entries(counts)) totals[table][name] = (totals[table][name] ?? 0) + count;
  }
  done += faults;
  console.log(`Seed ${seed}, ${size} peers: passed. ${done} of ${total} faults in ${process.uptime().toFixed(0)} s.`);
}
console.table(Object.fromEntries(Object.entries(totals.faults).sort()));
console.table(totals.paths);
