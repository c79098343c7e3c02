/** Locks that nobody else wants, which most are. Three processes take them, and every system syncs each write. */
import assert from "node:assert/strict";
import { shareWork } from "@pocketzoo/recipes";
import { followerOf, startEmbedded } from "./harness/embedded.ts";
import { inTurns, sample, times } from "./harness/measure.ts";
import { formatNumber } from "./harness/rows.ts";
import type { Benchmark, Group } from "./harness/run.ts";
import type { Scope } from "./harness/scope.ts";
import { scaled, settings } from "./harness/settings.ts";
import { Unavailable } from "./harness/unavailable.ts";
import { openSite } from "./harness/workload.ts";
import type { Load, Usage } from "./locks/application.ts";
import { APPLICATION_COUNT, Applications } from "./locks/applications.ts";

const CALLERS = 100;
/** Containers are swept this often, and a load on new names must last as long to pay for that. */
const SWEEP_SECONDS = 10;
const STEP_COUNT = 10;
const MIB = 2 ** 20;

async function startRivals(scope: Scope): Promise<Applications[]> {
  const rivals: Applications[] = [];
  for (const system of ["Redlock", "etcd"] as const) {
    try {
      rivals.push(await Applications.start(scope, system));
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      console.log(`  ${system} is left out: ${error.message}`);
    }
  }
  return rivals;
}

/** `ratioMin` is the goal, in times the best rival's rate. */
function besideRivals(names: Load["names"], applicationCount: number, callers: number, ratioMin: number): Benchmark {
  const includesSweep = names === "new" && callers > 1 && !settings.quick;
  const seconds = includesSweep ? Math.max(settings.seconds, SWEEP_SECONDS) : settings.seconds;
  return async (scope) => {
    const sides = [await Applications.start(scope, "Pocketzoo"), ...(await startRivals(scope))];
    const measure = async (side: Applications, limit: Load["limit"]) => {
      const figure = await side.run(applicationCount, { names, callers, limit });
      // A large sweep must not fall in a rival's turn.
      if (includesSweep) await side.swept();
      return figure;
    };
    for (const side of sides) await measure(side, { seconds: 2 * settings.seconds });
    const [ours, ...theirs] = await inTurns(sides, (side) => measure(side, { seconds }));
    const notes = theirs.map(
      ({ value }, at) => `${(ours.value / value).toFixed(2)}x ${sides[at + 1]?.system}'s ${formatNumber(value)}`,
    );
    const valueMin = ratioMin * Math.max(0, ...theirs.map(({ value }) => value));
    return [{ unit: "locks/s", ours, valueMin, note: notes.join(", ") }];
  };
}

/** A million locks, each on a new name. `--scale 10` makes it ten million. */
const flatMemory: Benchmark = async (scope) => {
  const applications = await Applications.start(scope, "Pocketzoo");
  const count = Math.ceil(scaled(1_000_000) / STEP_COUNT / APPLICATION_COUNT);
  const usages: Usage[] = [];
  const report = async (moment: string): Promise<Usage> => {
    const usage = await applications.usage();
    const [heap, resident] = [usage.heapBytes, usage.residentBytes].map((bytes) => (bytes / MIB).toFixed(1));
    console.log(`  ${moment}: heap ${heap} MiB, resident ${resident} MiB, ${formatNumber(usage.nodeCount)} nodes`);
    return usage;
  };
  for (let step = 1; step <= STEP_COUNT; step++) {
    const { value } = await applications.run(APPLICATION_COUNT, { names: "new", callers: CALLERS, limit: { count } });
    usages.push(await report(`${formatNumber(step * count * APPLICATION_COUNT)} locks, ${formatNumber(value)}/s`));
  }
  await applications.swept();
  await report("After the last sweep");
  return (["heapBytes", "residentBytes"] as const).map((key) => {
    const values = usages.map((usage) => usage[key]);
    const value = Math.max(...values.slice(STEP_COUNT / 2)) / Math.max(...values.slice(0, STEP_COUNT / 2));
    return { name: `${key}, later half over earlier`, unit: "times", ours: { value }, valueMax: 1.25 };
  });
};

const withKey: Benchmark = async (scope) => {
  const { zk, root } = await openSite(scope, followerOf(await startEmbedded(scope)));
  const share = await scope.own(shareWork(zk, `${root}/rooms`, { partitions: 256 }));
  const keys = times(10_000, (index) => `room-${index}`);
  for (const key of keys) await share.ownerOf(key);
  const step = async (): Promise<void> => {
    let runCount = 0;
    for (const key of keys) await share.withKey(key, async () => runCount++);
    assert.equal(runCount, keys.length, "each call runs its task once");
  };
  return [{ ...(await sample(step, keys.length, "calls/s")), valueMin: 500_000 }];
};

export const locks: Group = {
  benchmarks: {
    "new-names-lone": besideRivals("new", 1, 1, 0.4),
    "new-names-many": besideRivals("new", APPLICATION_COUNT, CALLERS, 2),
    "recurring-names-lone": besideRivals("recurring", 1, 1, 0.4),
    "recurring-names-many": besideRivals("recurring", APPLICATION_COUNT, CALLERS, 2),
    "flat-memory": flatMemory,
    "with-key": withKey,
  },
};
