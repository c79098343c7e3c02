import { checkOptions, checkPath, type WaitOptions } from "@pocketzoo/client";
import { abortSignal, InvalidOptionError, integer, oneOf, type Rules, text, timeout } from "@pocketzoo/utilities";
import { DRAIN_RULES, type DrainOptions } from "../background/draining-recipe.ts";
import { type Coordinator, checkCoordinator } from "../common/coordinator.ts";
import { checkTask } from "../common/task.ts";
import { LOCK_RULES } from "../locks/acquire.ts";
import { Job } from "./job.ts";
import type { JobRun } from "./job-run.ts";
import type { MissedPolicy } from "./timetables/timetable.ts";
import { EVERY_MS_MAX, type Timing, timetableOf } from "./timetables/timing.ts";

/** @inline */
type OneTiming =
  | { readonly cron: string; readonly everyMs?: undefined }
  | { readonly everyMs: number; readonly cron?: undefined; readonly timeZone?: undefined };

/** @inline */
interface JobOptions extends WaitOptions, DrainOptions {
  /**
   * Five fields, or six with the seconds first, as Croner reads them, and steps such as `5/15`. A pattern with a `?`
   * that Quartz or AWS would read differently is refused.
   */
  readonly cron?: string | undefined;
  /**
   * An IANA name. Default UTC, since replicas may differ in their local zones. When its clocks change, a fixed time of
   * day is due once, and a wildcard hour or minute follows the clocks.
   */
  readonly timeZone?: string | undefined;
  /** Due at each multiple of this since 1970. */
  readonly everyMs?: number | undefined;
  /**
   * Which to run of the due times that pass during an outage, a hand-over or a long run. `"latest"`, the default, runs
   * the last of them, `"all"` runs each in order, and `"skip"` runs none.
   */
  readonly missed?: MissedPolicy | undefined;
  /** What `holders` shows for this replica. */
  readonly label?: string | undefined;
  /** A run that takes longer has failed: its signal aborts, its grant ends, and the job goes on. Default: no limit. */
  readonly timeoutMs?: number | undefined;
}

/** Give `cron` or `everyMs`. `signal` limits the wait to join only. */
export type ScheduleOptions = JobOptions & OneTiming;

const SCHEDULE_RULES: Rules<ScheduleOptions> = {
  cron: text,
  timeZone: text,
  everyMs: integer(1, EVERY_MS_MAX),
  missed: oneOf("latest", "all", "skip"),
  label: LOCK_RULES.label,
  timeoutMs: timeout,
  ...DRAIN_RULES,
  signal: abortSignal,
};

function timingOf({ cron, timeZone, everyMs }: Partial<ScheduleOptions>): Timing {
  if (cron !== undefined && everyMs === undefined) return { cron, timeZone: timeZone ?? "UTC" };
  if (everyMs !== undefined && cron === undefined && timeZone === undefined) return { everyMs };
  throw new InvalidOptionError("schedule needs either cron, with an optional timeZone, or everyMs.");
}

/**
 * Runs `task` once for each due time, on one of all the replicas that make this call. Resolves once it has joined them.
 *
 * Runs are made one at a time. A task that throws has completed: the job records the error, emits `failure` and goes
 * on. It also emits `failure` when a run outlasts its period. A run that began and was not recorded as complete is
 * repeated.
 *
 * Due times follow the clock of the replica that makes the runs, so a clock that is ahead starts them early. If the
 * record is then over a minute ahead, and its commit time shows that it was written early, the job goes on from the
 * present, and the times that ran early run again. Otherwise the replica emits `ClockSkewError`.
 *
 * A node that the job did not make gets a child named `pocketzoo-anchor`, which keeps it if it is a container.
 */
export async function schedule(
  zk: Coordinator,
  path: string,
  options: ScheduleOptions,
  task: (run: JobRun) => unknown,
): Promise<Job> {
  const checked = checkOptions(options, SCHEDULE_RULES);
  const { missed = "latest", label, timeoutMs = Number.POSITIVE_INFINITY, closeTimeoutMs, signal } = checked;
  const { runtime } = checkCoordinator(zk);
  checkPath(path);
  checkTask(task);
  const timing = timingOf(checked);
  const timetable = await timetableOf(timing, runtime.wallMs());
  return Job.open(zk, { path, task, timing, timetable, missed, label, timeoutMs, closeTimeoutMs }, signal);
}
