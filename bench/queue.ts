/** Items through one queue. Three processes add them and work on them, and each system syncs every write. */
import assert from "node:assert/strict";
import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { reservePort } from "../test/support/ports.ts";
import { answerOf } from "./harness/answers.ts";
import { inLanes, inTurns, timeMs, times } from "./harness/measure.ts";
import { LOOPBACK, startRedis } from "./harness/rival-servers.ts";
import { type Figure, formatNumber } from "./harness/rows.ts";
import type { Benchmark, Group } from "./harness/run.ts";
import { inRepository, type Scope } from "./harness/scope.ts";
import { settings } from "./harness/settings.ts";
import type { QueueOrder, QueueSetup } from "./queue/application.ts";

const PROCESS_COUNT = 3;
/** What each process adds for each second of `--seconds`. */
const ITEMS_PER_SECOND = 3000;
const POLL_MS = 10;
/** The goal, in times BullMQ's rate. */
const RATIO_MIN = 2;

function startApplications(scope: Scope, system: QueueSetup["system"], ports: number[]): Promise<ChildProcess[]> {
  const secret = randomUUID();
  return inLanes(PROCESS_COUNT, PROCESS_COUNT, async (index) => {
    const setup: QueueSetup = { system, host: LOOPBACK, ports, index, dataDir: scope.directory(), secret };
    const program = [inRepository("bench/dist/queue-application.js"), JSON.stringify(setup)];
    const child = scope.spawn(process.execPath, program, { stdio: ["ignore", "inherit", "inherit", "ipc"] });
    await answerOf(child);
    return child;
  });
}

/** The time runs until every item is acknowledged. */
async function itemsPerSecond(applications: readonly ChildProcess[], seconds: number): Promise<Figure> {
  const askAll = <Answer>(orderOf: (index: number) => QueueOrder) =>
    Promise.all(applications.map((child, index) => answerOf<Answer>(child, orderOf(index))));
  const count = Math.ceil(ITEMS_PER_SECOND * seconds);
  const total = count * applications.length;
  const elapsedMs = await timeMs(async () => {
    await askAll((index) => ({ first: index * count, count }));
    while ((await askAll<number>(() => "count")).reduce((a, b) => a + b) < total) await sleep(POLL_MS);
  });
  const done = (await askAll<number[]>(() => "collect")).flat().sort((a, b) => a - b);
  assert.deepEqual(done, times(total, Number), "each item is done once");
  return { value: (total / elapsedMs) * 1000 };
}

const besideBullmq: Benchmark = async (scope) => {
  const rival = await startApplications(scope, "BullMQ", await startRedis(scope, 1));
  const sides = [await startApplications(scope, "Pocketzoo", await inLanes(PROCESS_COUNT, 1, reservePort)), rival];
  for (const side of sides) await itemsPerSecond(side, 2 * settings.seconds);
  const [ours, theirs] = (await inTurns(sides, (side) => itemsPerSecond(side, settings.seconds))) as [Figure, Figure];
  const note = `${(ours.value / theirs.value).toFixed(2)}x BullMQ's ${formatNumber(theirs.value)}`;
  return [{ unit: "items/s", ours, valueMin: RATIO_MIN * theirs.value, note }];
};

export const queue: Group = { benchmarks: { "beside-bullmq": besideBullmq } };
