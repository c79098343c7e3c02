/** The fuzzing process. Each round feeds one target from a seed of its own, and prints one line of JSON. */
import { writeSync } from "node:fs";
import { getHeapStatistics } from "node:v8";
import { Random } from "../history/random.ts";
import { clientFrames } from "./client-frames.ts";
import { backups, logs, manifests, snapshots, zookeeperLogs, zookeeperSnapshots } from "./files.ts";
import { peerFrames } from "./peer-frames.ts";

const ROUND_INPUTS = 200;
/** No input has more than 100 KB. */
const GROWTH_BYTES_MAX = 64 * 2 ** 20;

const FILE_TARGETS = Object.entries({ logs, manifests, snapshots, backups, zookeeperSnapshots, zookeeperLogs });
const WIRE_TARGETS = Object.entries({ clientFrames, peerFrames });
const SCHEDULE = [...FILE_TARGETS, ...Array.from({ length: 5 }, () => WIRE_TARGETS).flat()];

function usedBytes() {
  const heap = getHeapStatistics();
  return heap.used_heap_size + heap.external_memory;
}

function runRound(seed, round, inputs) {
  const [target, start] = SCHEDULE[round % SCHEDULE.length];
  const result = { target, inputs: 0, accepted: 0, slowestMs: 0, findings: [] };
  const note = (problem) => result.findings.push(`${target}, round ${round}, input ${result.inputs}: ${problem}`);
  try {
    const { next, finish } = start(new Random(new Random(seed).int(0, 2 ** 30) + round));
    while (result.inputs < inputs) {
      const [bytesBefore, startedAtMs] = [usedBytes(), performance.now()];
      result.inputs++;
      if (next()) result.accepted++;
      result.slowestMs = Math.max(result.slowestMs, performance.now() - startedAtMs);
      const grownBytes = usedBytes() - bytesBefore;
      if (grownBytes > GROWTH_BYTES_MAX) note(`allocated ${Math.round(grownBytes / 2 ** 20)} MiB`);
    }
    finish?.();
  } catch (error) {
    note(error.stack);
  }
  return { ...result, peakBytes: process.resourceUsage().maxRSS * 1024 };
}

const [seed, inputs, firstRound] = process.argv.slice(2).map(Number);
for (let round = firstRound, left = inputs; left > 0; round++, left -= ROUND_INPUTS) {
  writeSync(1, `${JSON.stringify(runRound(seed, round, Math.min(left, ROUND_INPUTS)))}\n`);
}
