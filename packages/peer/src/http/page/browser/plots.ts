import type { LatenciesJson, StatusReply } from "../replies.ts";
import { $, show } from "./dom.ts";

const PLOT_MS = 60_000;
const SERIES = [
  { selector: ".first", name: "reads", metric: "readLatency" },
  { selector: ".second", name: "writes", metric: "writeLatency" },
] as const;

const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/** A value for each series, or undefined where nothing was measured. */
interface Point {
  readonly atMs: number;
  readonly values: readonly (number | undefined)[];
}

type Measure = (before: LatenciesJson, after: LatenciesJson, spanMs: number) => number | undefined;

let readings: StatusReply[] = [];

export function showPlots(reading: StatusReply): void {
  const { status, atMs, metrics, latencyBoundsMs } = reading;
  const last = readings.at(-1);
  const hasRestarted =
    last && (status.id !== last.status.id || atMs <= last.atMs || metrics.received < last.metrics.received);
  readings = [...(hasRestarted ? [] : readings.filter((each) => atMs - each.atMs <= PLOT_MS)), reading];
  showPlot("#throughput", "/s", (before, after, spanMs) => (1000 * (after.count - before.count)) / spanMs);
  showPlot("#latency", " ms", (before, after) => percentile99(before, after, latencyBoundsMs));
}

/** Interpolates inside the bucket, as Prometheus does. */
function percentile99(before: LatenciesJson, after: LatenciesJson, boundsMs: readonly number[]): number | undefined {
  let rank = 0.99 * (after.count - before.count);
  if (rank <= 0) return undefined;
  for (const [index, boundMs] of boundsMs.entries()) {
    const inBucket = (after.buckets[index] ?? 0) - (before.buckets[index] ?? 0);
    const floorMs = boundsMs[index - 1] ?? 0;
    if (rank <= inBucket) return floorMs + ((boundMs - floorMs) * rank) / inBucket;
    rank -= inBucket;
  }
  return boundsMs.at(-1);
}

function pointsOf(measure: Measure): Point[] {
  return readings.flatMap(({ atMs, metrics }, index) => {
    const before = readings[index - 1];
    if (!before) return [];
    const values = SERIES.map(({ metric }) => measure(before.metrics[metric], metrics[metric], atMs - before.atMs));
    return { atMs, values };
  });
}

function showPlot(plot: string, unit: string, measure: Measure): void {
  const points = pointsOf(measure);
  const latest = points.at(-1);
  if (!latest) return;
  const highest = Math.max(0, ...points.flatMap(({ values }) => values.map((value) => value ?? 0))) || 1;
  const magnitude = 10 ** Math.floor(Math.log10(highest));
  const top = magnitude * ([1, 2, 4, 6, 8].find((step) => step * magnitude >= highest) ?? 10);
  show($(`${plot} .scale :nth-child(1)`), brief(top) + unit);
  show($(`${plot} .scale :nth-child(2)`), brief(top / 2) + unit);
  for (const [index, { selector, name }] of SERIES.entries()) {
    const steps = points.map(({ atMs, values: { [index]: value } }, at) => {
      if (value === undefined) return "";
      const place = `${100 * (1 - (latest.atMs - atMs) / PLOT_MS)} ${100 * (1 - value / top)}`;
      return points[at - 1]?.values[index] === undefined ? `M${place}h0` : `L${place}`;
    });
    const value = latest.values[index];
    $(`${plot} path${selector}`).setAttribute("d", steps.join(""));
    show($(`${plot} span${selector}`), `${name} ${value === undefined ? "–" : brief(value) + unit}`);
  }
}
