import { inTurns } from "./measure.ts";
import { formatNumber, type Row } from "./rows.ts";
import { Scope } from "./scope.ts";
import { scaled, settings } from "./settings.ts";
import { type Job, timeJob, type Workload } from "./workload.ts";

const FACTOR = 10;

/** Times a job at its usual size and at ten times that. `prepare` gives our job, and then ZooKeeper's if there is one. */
export async function atBothSizes(
  name: string,
  { usualSize, counts }: Omit<Workload, "prepare">,
  prepare: (scope: Scope, size: number) => Promise<Job[]>,
): Promise<Row[]> {
  const measure = async (scope: Scope, size: number): Promise<Row> => {
    const jobs = await prepare(scope, size);
    for (const job of jobs) await timeJob(job, settings.seconds);
    const [ours, zookeeper] = await inTurns(jobs, (job) => timeJob(job, settings.seconds / 8));
    for (const job of jobs) await job.check?.();
    return { name: `${name}, ${formatNumber(size)} ${counts}`, unit: "ms", ours, zookeeper };
  };
  const size = scaled(usualSize);
  const usual = await Scope.run((scope) => measure(scope, size));
  if (size === 0) return [usual];
  const large = await Scope.run((scope) => measure(scope, size * FACTOR));
  const growth = large.ours.value / usual.ours.value;
  return [usual, { ...large, growth }];
}
