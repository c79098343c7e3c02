export const STYLE = `
:root { color-scheme: light; --back: #f4f5f7; --card: #fff; --line: #dfe2e8; --text: #1b1f27; --dim: #626b7a;
  --first: #2563eb; --second: #c2570c; --good: #15803d; --bad: #c62828; --mono: ui-monospace, Menlo, monospace; }
@media (prefers-color-scheme: dark) {
  :root { color-scheme: dark; --back: #111419; --card: #1a1e26; --line: #2e3440; --text: #e6e9ef; --dim: #98a1b2;
    --first: #6ea8fe; --second: #fba35c; --good: #5ad185; --bad: #ff8080; }
}
* { box-sizing: border-box; margin: 0; }
[hidden] { display: none !important; }
body { max-width: 1160px; margin: auto; padding: 24px; display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px;
  background: var(--back); color: var(--text); font: 14px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; }
header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 4px 16px; }
section > header { margin-bottom: 12px; }
h1 { font-size: 22px; }
h2 { font-size: 15px; }
h3, th, dt, .plot { font-size: 12px; font-weight: 500; color: var(--dim); }
h3 { margin-bottom: 6px; }
a { color: var(--first); text-decoration: none; }
a:hover { text-decoration: underline; }
section, #totals > div, #problem { padding: 14px 18px; border: 1px solid var(--line); border-radius: 10px;
  background: var(--card); overflow-x: auto; }
#self, #safety, #refusal { color: var(--dim); }
#health, #safety, #jump, header > .first { margin-left: auto; }
#problem { border-color: var(--bad); color: var(--bad); }
.badge { padding: 2px 10px; border-radius: 99px; font-size: 12px; font-weight: 600; color: var(--bad);
  background: color-mix(in srgb, currentColor 12%, transparent); }
.ready, .leading { color: var(--good); }
.following, .observing, .first { color: var(--first); }
.second { color: var(--second); }
#totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(130px, 1fr)); gap: 16px; }
#totals dd { font-size: 22px; font-weight: 600; }
table { width: 100%; border-collapse: collapse; text-align: left; }
th, td { padding: 6px 16px 6px 0; }
td { border-top: 1px solid var(--line); }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 16px; }
.plot { display: grid; grid-template-columns: 56px minmax(0, 1fr); gap: 6px 8px; padding-top: 6px; }
.scale, .times { display: flex; justify-content: space-between; }
.scale { flex-direction: column; margin: -9px 0; text-align: right; }
.times { grid-column: 2; }
svg { width: 100%; height: 130px; overflow: visible; }
path { fill: none; stroke: currentColor; stroke-width: 2; stroke-linecap: round; stroke-linejoin: round;
  vector-effect: non-scaling-stroke; }
path.grid { stroke: var(--line); stroke-width: 1; }
#node { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); gap: 24px; }
#trail, #children, pre, input, #stat dd { font: 13px/1.7 var(--mono); overflow-wrap: anywhere; }
#trail a, #children a { unicode-bidi: isolate; }
#children { max-height: 340px; overflow: auto; padding: 0; list-style: none; }
pre, input { padding: 6px 10px; border: 1px solid var(--line); border-radius: 6px; background: var(--back); color: inherit; }
pre { min-height: 36px; max-height: 220px; overflow: auto; white-space: pre-wrap; }
#stat { display: grid; grid-template-columns: repeat(auto-fill, minmax(180px, 1fr)); gap: 8px; margin-top: 12px; }
`;
