import { createHash } from "node:crypto";
import { SCRIPT } from "./page-script.ts";
import { STYLE } from "./page-style.ts";

const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** Only this script and this style run, and Trusted Types forbid the script to turn any string into markup. */
export const PAGE_POLICY: string = [
  "default-src 'none'",
  `script-src ${hashOf(SCRIPT)}`,
  `style-src ${hashOf(STYLE)}`,
  "connect-src 'self'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

function plot(id: string, title: string): string {
  return `<section id="${id}">
  <header><h2>${title}</h2><span class="first"></span><span class="second"></span></header>
  <div class="plot">
    <div class="scale"><span></span><span></span><span>0</span></div>
    <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="${title}">
      <path class="grid" d="M0 0H100M0 50H100M0 100H100"/><path class="first"/><path class="second"/>
    </svg>
    <div class="times"><span>a minute ago</span><span>now</span></div>
  </div>
</section>`;
}

/** A constant: nothing from the peer or the request is ever written into it. */
export const PAGE: string = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Pocketzoo</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
<header><h1>Pocketzoo</h1><span id="self"></span><span id="health" class="badge">connecting</span></header>
<p id="problem" role="alert" hidden></p>
<dl id="totals"></dl>
<section>
  <header><h2>Peers</h2><span id="safety"></span></header>
  <table>
    <thead><tr><th>Peer<th>State<th>Vote<th>Address<th>Last zxid<th>Lag, in writes<th>Problem</thead>
    <tbody id="peers"></tbody>
  </table>
</section>
<div class="pair">${plot("throughput", "Throughput")}${plot("latency", "Latency, 99th percentile")}</div>
<section>
  <header><h2>Tree</h2><nav id="trail" aria-label="Path"></nav>
    <form id="jump"><input name="path" placeholder="Go to /a/path" aria-label="Go to a path"></form>
  </header>
  <p id="refusal" hidden></p>
  <div id="node" hidden>
    <div><h3 id="children-title"></h3><ul id="children"></ul></div>
    <div><h3 id="data-title"></h3><pre id="data"></pre><dl id="stat"></dl></div>
  </div>
</section>
<script type="module">${SCRIPT}</script>
</html>
`;
