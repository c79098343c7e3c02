import { formatNumber, type Row, ratioOf } from "../harness/rows.ts";

const WIDTH = 760;
const BARS_LEFT = 160;
const BAR_WIDTH_MAX = 400;
const BAR_HEIGHT = 14;
const ROW_HEIGHT = 44;
const ROWS_TOP = 84;
const TITLE = "Pocketzoo beside tuned Apache ZooKeeper";
const STYLE = `
    text { font: 12px system-ui, sans-serif; fill: #57606a }
    .name { font-size: 14px; fill: #1f2328 }
    .strong { font-size: 16px; font-weight: 600; fill: #1f2328 }
    .end { text-anchor: end }
    .ours { fill: #1a7f64 }
    .theirs { fill: #afb8c1 }`;

function text(x: number, y: number, content: string, classes = ""): string {
  return `<text x="${Math.round(x)}" y="${y}" class="${classes}">${content}</text>`;
}

function bar(x: number, y: number, width: number, side: string, label: string): string {
  const shape = `<rect x="${x}" y="${y}" width="${width.toFixed(1)}" height="${BAR_HEIGHT}" rx="2" class="${side}"/>`;
  return shape + text(x + width + 6, y + BAR_HEIGHT - 3, label);
}

/** Bars show speed, with ZooKeeper's the same length in every row, so that longer is better even for a time. */
export function drawChart(rows: readonly Row[], caption: string): string {
  const unitWidth = BAR_WIDTH_MAX / Math.max(1, ...rows.map((row) => ratioOf(row) ?? 0));
  const height = ROWS_TOP + rows.length * ROW_HEIGHT + 28;
  const drawRow = (row: Row, index: number): string[] => {
    const [top, ratio] = [ROWS_TOP + index * ROW_HEIGHT, ratioOf(row) ?? 0];
    const label = (value = NaN): string => `${formatNumber(value)} ${row.unit}`;
    return [
      text(BARS_LEFT - 12, top + 20, row.name, "name end"),
      bar(BARS_LEFT, top, unitWidth * ratio, "ours", label(row.ours.value)),
      bar(BARS_LEFT, top + BAR_HEIGHT + 2, unitWidth, "theirs", label(row.zookeeper?.value)),
      text(WIDTH - 20, top + 20, `${ratio.toFixed(1)}×`, "strong end"),
    ];
  };
  const parts = [
    `<title>${TITLE}</title>`,
    `<style>${STYLE}\n  </style>`,
    `<rect width="${WIDTH}" height="${height}" rx="8" fill="#fff"/>`,
    text(20, 32, TITLE, "strong"),
    bar(BARS_LEFT, 50, BAR_HEIGHT, "ours", "Pocketzoo"),
    bar(BARS_LEFT + 110, 50, BAR_HEIGHT, "theirs", "ZooKeeper"),
    text(WIDTH - 20, 61, "Relative speed: longer is faster", "end"),
    ...rows.flatMap(drawRow),
    text(20, height - 16, caption),
  ];
  const size = `width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} role="img">\n  ${parts.join("\n  ")}\n</svg>\n`;
}
