const MEETING_STEPS_MAX = 100;

/** The first due time after `afterMs`. Both are in milliseconds since 1970, and a later argument never gives less. */
export type Timetable = (afterMs: number) => number;

export type MissedPolicy = "latest" | "all" | "skip";

/** Multiples of the period, so that all replicas agree on them. */
export function everyTimetable(everyMs: number): Timetable {
  return (afterMs) => (Math.floor(afterMs / everyMs) + 1) * everyMs;
}

export const NEVER: Timetable = () => Number.POSITIVE_INFINITY;

/** The times that both have. Where they seldom meet it gives up, since they may never. */
export function commonTimetable(a: Timetable, b: Timetable): Timetable {
  return (afterMs) => {
    let dueMs = a(afterMs);
    for (let step = 0; step < MEETING_STEPS_MAX && Number.isFinite(dueMs); step++) {
      const otherMs = b(dueMs - 1);
      if (otherMs === dueMs || !Number.isFinite(otherMs)) return otherMs;
      dueMs = a(otherMs - 1);
    }
    return Number.POSITIVE_INFINITY;
  };
}

export interface TimetableProgress {
  /** Every due time up to this has been run or passed over. */
  readonly doneThroughMs: number;
  /** Since when this replica has been ready to run the job. */
  readonly readySinceMs: number;
  readonly nowMs: number;
}

/** The due time to run next, which may be in the past. */
export function nextDue(timetable: Timetable, missed: MissedPolicy, progress: TimetableProgress): number {
  const { doneThroughMs, readySinceMs, nowMs } = progress;
  if (missed === "all") return timetable(doneThroughMs);
  const afterMs = missed === "skip" ? Math.max(doneThroughMs, readySinceMs - 1) : doneThroughMs;
  let dueMs = timetable(afterMs);
  // Bisects for the latest that has passed, since an outage may have missed millions. None is in (highMs, nowMs].
  for (let highMs = nowMs; dueMs < highMs && timetable(dueMs) <= highMs; ) {
    const middleMs = Math.floor((dueMs + highMs) / 2);
    const laterMs = timetable(middleMs);
    if (laterMs <= highMs) dueMs = laterMs;
    else highMs = middleMs;
  }
  return dueMs;
}
