import { checkInteger } from "@pocketzoo/utilities";
import { cronTimetable } from "./cron.ts";
import { everyTimetable, type Timetable } from "./timetable.ts";

export const EVERY_MS_MAX: number = 366 * 86_400_000;

/** The options that say when a job is due. */
export type Timing = { readonly cron: string; readonly timeZone: string } | { readonly everyMs: number };

export async function timetableOf(timing: Timing, nowMs: number): Promise<Timetable> {
  if ("cron" in timing) return cronTimetable(timing.cron, timing.timeZone, nowMs);
  return everyTimetable(checkInteger("everyMs", timing.everyMs, 1, EVERY_MS_MAX));
}
