/** Usage: npm run fuzz -- [--inputs N] [--seed S] [--round FIRST] */
import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { fuzz } from "./fuzz.ts";

const { values } = parseArgs({
  options: {
    inputs: { type: "string", default: "100000" },
    seed: { type: "string", default: String(randomInt(2 ** 30)) },
    round: { type: "string", default: "0" },
  },
});
const [inputs, seed, firstRound] = [values.inputs, values.seed, values.round].map(Number);
if (![inputs - 1, seed, firstRound].every((value) => Number.isSafeInteger(value) && value >= 0)) {
  console.error("--inputs, --seed and --round take whole numbers, and --inputs at least 1.");
  process.exit(2);
}

console.log(`Seed ${seed}. Replay a round with --seed ${seed} --round ROUND --inputs 200.`);
const startedAtMs = performance.now();
const { targets, findings, peakBytes } = await fuzz({ inputs, seed, firstRound, onFinding: console.error });
const ran = Object.values(targets).reduce((sum, target) => sum + target.inputs, 0);
const seconds = Math.round((performance.now() - startedAtMs) / 1000);
console.table(targets);
console.log(
  `${ran} inputs in ${seconds} s, at most ${Math.round(peakBytes / 2 ** 20)} MiB, ${findings.length} findings.`,
);
process.exitCode = findings.length > 0 ? 1 : 0;
