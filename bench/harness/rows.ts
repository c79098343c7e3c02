export interface Figure {
  readonly value: number;
  readonly p50Ms?: number;
  readonly p99Ms?: number;
}

export interface Row {
  readonly name: string;
  /** More is better if it ends in "/s", and less otherwise. */
  readonly unit: string;
  readonly ours: Figure;
  readonly zookeeper?: Figure | undefined;
  /** The least `ratioOf` that meets the goal. */
  readonly ratioMin?: number;
  /** The lowest value that meets the goal. */
  readonly valueMin?: number;
  /** The highest value that meets the goal. */
  readonly valueMax?: number;
  /** How many times as long this took as a tenth of the job. */
  readonly growth?: number;
  readonly note?: string;
}

const NAME_WIDTH = 42;
/** More than ten, to leave room for caches and noise. */
const GROWTH_MAX = 15;

/** How many times better than ZooKeeper. */
export function ratioOf({ unit, ours, zookeeper }: Row): number | undefined {
  return zookeeper && (unit.endsWith("/s") ? ours.value / zookeeper.value : zookeeper.value / ours.value);
}

/** The goals that a row misses, if any. */
export function shortfallOf(row: Row): string | undefined {
  const { ratioMin = 1, valueMin = -Infinity, valueMax = Infinity, growth = 0 } = row;
  const ratio = ratioOf(row) ?? Infinity;
  const misses = [
    row.ours.value < valueMin && `UNDER ${formatNumber(valueMin)}`,
    row.ours.value > valueMax && `OVER ${valueMax}`,
    ratio < ratioMin && (ratio < 1 ? "SLOWER" : `UNDER ${ratioMin}x`),
    growth > GROWTH_MAX && "OUTGROWS ITS JOB",
  ];
  return misses.filter(Boolean).join(", ") || undefined;
}

export function formatNumber(value: number): string {
  return value.toLocaleString("en", value < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

function side([value = "", p50 = "", p99 = ""]: readonly string[]): string {
  return value.padStart(11) + p50.padStart(8) + p99.padStart(8);
}

function cellsOf({ value, p50Ms, p99Ms }: Figure): string {
  return side([value, p50Ms, p99Ms].map((cell) => (cell === undefined ? "" : formatNumber(cell))));
}

export function formatHeading(group: string, { zookeeper }: Row): string {
  const sides = ["Pocketzoo", ...(zookeeper ? ["ZooKeeper"] : [])].map((name) => side([name, "p50 ms", "p99 ms"]));
  return `\n${group.padEnd(NAME_WIDTH + 11)}${sides.join("")}`;
}

export function formatRow(row: Row): string {
  const beside = row.zookeeper ? `${cellsOf(row.zookeeper)}${ratioOf(row)?.toFixed(2).padStart(8)}x` : "";
  const remarks = [row.growth && `grew ${row.growth.toFixed(1)}x`, shortfallOf(row), row.note]
    .filter(Boolean)
    .join("  ");
  return `  ${row.name.padEnd(NAME_WIDTH)}${row.unit.padEnd(9)}${cellsOf(row.ours)}${beside}  ${remarks}`.trimEnd();
}
