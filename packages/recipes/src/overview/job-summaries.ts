// biome-ignore-all lint/style/noRestrictedGlobals: Dates are made from given times here, and no clock is read.
import type { NodeData } from "@pocketzoo/client";
import { mapInBatches } from "../common/retry.ts";
import { InvalidValueError } from "../errors.ts";
import { type JobState, parseState } from "../jobs/job-state.ts";
import { type OverviewSurvey, type Participant, participantsOf, unlessHidden } from "./survey.ts";
import { formatDuration } from "./words.ts";

/** A run is not overdue while it may be starting, or the replica's clock may be a little slow. */
const GRACE_MS = 2000;

/** Those that need attention come first. */
export const JOB_CONDITIONS = ["without a replica", "overdue", "failed", "running", "never run", "succeeded"] as const;
export type JobCondition = (typeof JOB_CONDITIONS)[number];

export interface JobSummary extends JobState {
  readonly path: string;
  readonly state: JobCondition;
  /** The state in a few sentences. */
  readonly description: string;
  readonly runningSince: Date | undefined;
  /** The replica that makes the runs. */
  readonly leader: Participant | undefined;
  readonly replicaCount: number;
}

/** In the order of `JOB_CONDITIONS`, and then by path. */
export async function jobSummaries(found: OverviewSurvey): Promise<JobSummary[]> {
  const { zk, signal, nowMs, jobPaths } = found;
  const jobs = await mapInBatches([...jobPaths].sort(), async (path) => {
    const node = await zk.get(path, { signal }).catch(unlessHidden);
    const replicas = participantsOf(found, path);
    return (node && replicas && summarizeJob(path, node, replicas, nowMs)) ?? [];
  });
  return jobs.flat().sort((a, b) => JOB_CONDITIONS.indexOf(a.state) - JOB_CONDITIONS.indexOf(b.state));
}

/** Undefined if the node holds no job's record. */
export function summarizeJob(
  path: string,
  { data, stat }: NodeData,
  replicas: readonly Participant[],
  nowMs: number,
): JobSummary | undefined {
  const record = recordIn(data, path);
  if (!record) return undefined;
  const { unfinished, lastRun, nextDue } = record;
  const leader = replicas[0] && { ...replicas[0], isHolding: true };
  // A run begins with a write of the record.
  const runningSince = leader && unfinished && new Date(stat.mtime);
  // An idle leader that was not yet free at the due time has chosen to skip it.
  const isSkipped = nextDue && leader && !unfinished && +nextDue < Math.max(+leader.since, stat.mtime);
  const ago = (time: Date): string => formatDuration(nowMs - time.getTime());
  const outcome = lastRun?.error === undefined ? "succeeded" : "failed";
  const facts: [JobCondition | undefined, string | false | undefined][] = [
    ["without a replica", !leader && "It is without a replica, so it does not run. Start one, or delete the node."],
    ["overdue", nextDue && !isSkipped && nowMs - +nextDue > GRACE_MS && `A run is overdue by ${ago(nextDue)}.`],
    ["running", runningSince && `It has been running since ${runningSince.toJSON()}, for ${ago(runningSince)}.`],
    [undefined, nextDue && +nextDue > nowMs && `The next run is due in ${formatDuration(+nextDue - nowMs)}.`],
    ["never run", !lastRun && !unfinished && "It has never run."],
    [outcome, lastRun && `The run due ${ago(lastRun.due)} ago ${outcome}${lastRun.error ? `: ${lastRun.error}` : "."}`],
  ];
  const holding = facts.filter(([, sentence]) => sentence);
  const state = holding.find(([condition]) => condition)?.[0] as JobCondition;
  const description = holding.map(([, sentence]) => sentence).join(" ");
  return { path, state, description, runningSince, leader, replicaCount: replicas.length, ...record };
}

function recordIn(data: Buffer, path: string): JobState | undefined {
  try {
    return parseState(data, path);
  } catch (error) {
    if (error instanceof InvalidValueError) return undefined;
    throw error;
  }
}
