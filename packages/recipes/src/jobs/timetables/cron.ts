// biome-ignore-all lint/style/noRestrictedGlobals: Dates are made from given times here, and no clock is read.
import { InvalidOptionError } from "@pocketzoo/utilities";
import { inTimeZone } from "./time-zone.ts";
import type { Timetable } from "./timetable.ts";

/** A field such as `*`, `*` with a step, or `5/15`. */
const WILDCARD = /^(?:[*?]|\d*\/)/;
/** A day of the week that is given as a number, as opposed to a step or an ordinal. */
const NUMBERED_DAY = /(?:^|[,-])\d/;

/** A `?` shows that a pattern was written for Quartz or AWS. Throws if it would mean something else here. */
function refuseOtherDialects(fields: readonly string[]): void {
  if (!fields.includes("?")) return;
  if (fields.length === 6 && (fields[2] === "?" || fields[4] === "?")) {
    throw new Error("AWS reads six fields with the year last, but here the seconds are first. Leave out the year.");
  }
  if (fields.length <= 6 && NUMBERED_DAY.test(fields.at(-1) as string)) {
    throw new Error("Quartz and AWS count Sunday as 1, but here it is 0. Name the day, as in FRI#3.");
  }
}

export async function cronTimetable(pattern: string, timeZone: string, nowMs: number): Promise<Timetable> {
  // Loaded here, so that only programs with a cron pattern pay for it. A webpack bundle stays one file.
  const { Cron } = await import(/* webpackMode: "eager" */ "croner");
  try {
    const fields = pattern.trim().split(/\s+/);
    refuseOtherDialects(fields);
    const cron = new Cron(pattern, { utcOffset: 0, mode: "5-or-6-parts", sloppyRanges: true });
    if (cron.getOnce()) throw new Error("It is a date.");
    const local: Timetable = (afterMs) => cron.nextRun(new Date(afterMs))?.getTime() ?? Number.POSITIVE_INFINITY;
    const isWild = /^@hourly/i.test(pattern) || fields.slice(-5, -3).some((field) => WILDCARD.test(field));
    const timetable = inTimeZone(local, timeZone, !isWild);
    if (!Number.isFinite(timetable(nowMs))) throw new Error("It is never due.");
    return timetable;
  } catch (cause) {
    const given = `cron ${JSON.stringify(pattern)} in the timeZone ${JSON.stringify(timeZone)}`;
    throw new InvalidOptionError(`A job cannot follow ${given}: ${(cause as Error).message}`, { cause });
  }
}
