// biome-ignore-all lint/style/noRestrictedGlobals: Dates are made from given times here, and no clock is read.
import { tracingChannel } from "node:diagnostics_channel";
import { Alarm, elapsedMs, now, type Runtime } from "@pocketzoo/client";
import { abortable, onAbort } from "@pocketzoo/utilities";
import { eitherSignal } from "../common/signals.ts";
import { TaskTimeoutError } from "../errors.ts";
import type { Grant } from "../wait-queue/grant.ts";
import type { RunRecord } from "./job-state.ts";
import type { Timetable } from "./timetables/timetable.ts";

/** Timers do not follow the wall clock when it is set, or when the machine sleeps. */
export const CLOCK_CHECK_MS = 1000;

const runs = tracingChannel("pocketzoo:job");

export interface JobRun {
  /** Names the run: it is the same in each attempt. */
  readonly due: Date;
  /** From 1. Higher if an earlier attempt was cut short, perhaps after it had done all its work. */
  readonly attempt: number;
  /** The grant's fencing token. */
  readonly token: bigint;
  /** Aborts after `timeoutMs`, or when the grant ends. In that case the run is repeated, whatever the task does. */
  readonly signal: AbortSignal;
  readonly grant: Grant;
}

export interface RunSettings {
  readonly path: string;
  readonly task: (run: JobRun) => unknown;
  readonly timetable: Timetable;
  readonly timeoutMs: number;
}

export interface RunFailure {
  readonly error: unknown;
  /** The task may still be running. */
  readonly hasTimedOut: boolean;
}

/** Never rejects. Calls `onOverdue` if the task runs for longer than from its due time to the next. */
export async function runTask(
  runtime: Runtime,
  { path, task, timetable, timeoutMs }: RunSettings,
  grant: Grant,
  { due, attempt }: RunRecord,
  onOverdue: (error: Error) => void,
): Promise<RunFailure | undefined> {
  const subject = `The run of ${JSON.stringify(path)} for ${due.toISOString()}`;
  const [startedAt, periodMs] = [now(runtime), timetable(due.getTime()) - due.getTime()];
  const [overdue, deadline] = [new Alarm(runtime), new Alarm(runtime)];
  const checkOverdue = (): void => {
    if (elapsedMs(runtime, startedAt) <= periodMs) overdue.set(CLOCK_CHECK_MS, checkOverdue);
    else
      onOverdue(new TaskTimeoutError(`${subject} is overdue, and holds up the next. Set timeoutMs to end such runs.`));
  };
  overdue.set(CLOCK_CHECK_MS, checkOverdue);
  const timedOut = new AbortController();
  if (Number.isFinite(timeoutMs)) {
    const message = `${subject} has run past timeoutMs, ${timeoutMs} ms.`;
    deadline.set(timeoutMs, () => timedOut.abort(new TaskTimeoutError(message)));
  }
  const { signal, detach } = eitherSignal(grant.signal, timedOut.signal);
  // Without its grant it holds up no other replica, and its client may have closed.
  onAbort(signal, () => overdue.clear());
  // The task gets a copy of the date, which it may change.
  const details = { due: new Date(due), attempt, token: grant.token };
  try {
    const running = runs.tracePromise(async () => task({ ...details, signal, grant }), { path, ...details });
    await abortable(Promise.resolve(running), timedOut.signal);
    return undefined;
  } catch (error) {
    return { error, hasTimedOut: timedOut.signal.aborted };
  } finally {
    overdue.clear();
    deadline.clear();
    detach();
  }
}
