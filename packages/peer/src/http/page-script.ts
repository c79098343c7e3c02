/** Runs in the browser. Strings reach the document only as text nodes. */
export const SCRIPT = `
const POLL_MS = 1000;
const PLOT_MS = 60000;
const $ = (selector) => document.querySelector(selector);
const format = (options) => new Intl.NumberFormat("en", options).format;
const count = format({});
const brief = format({ notation: "compact", maximumSignificantDigits: 3 });
const size = (bytes) => {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return count(Number((bytes / 1024 ** power).toPrecision(4))) + " " + ["B", "KiB", "MiB", "GiB"][power];
};

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showTerms(selector, terms) {
  const pair = ([term, value]) => element("div", {}, element("dt", {}, term), element("dd", {}, value));
  $(selector).replaceChildren(...Object.entries(terms).map(pair));
}

function showNotice(selector, message) {
  Object.assign($(selector), { hidden: !message, textContent: message ?? "" });
}

function showHealth(health, problem) {
  Object.assign($("#health"), { textContent: health, className: health === "ready" ? "badge ready" : "badge" });
  showNotice("#problem", problem);
}

async function ask(query) {
  const response = await fetch("?" + new URLSearchParams(query), { signal: AbortSignal.timeout(15000) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function showStatus({ status, metrics }) {
  document.title = "Pocketzoo peer " + status.id + ", " + status.role;
  $("#self").textContent = ["peer " + status.id, status.role, "epoch " + status.epoch].join(" · ");
  $("#safety").textContent = status.isSafeToStop ? "This peer is safe to stop" : "The quorum needs this peer";
  showHealth(status.isReady ? "ready" : "not ready", status.problem);
  showTerms("#totals", {
    Znodes: count(metrics.znodes),
    Data: size(metrics.dataBytes),
    Sessions: count(metrics.sessions),
    Connections: count(metrics.connections),
    Watches: count(metrics.watches),
    Elections: count(metrics.elections),
  });
  const row = (member) => [
    member.id + (member.id === status.id ? " (this one)" : ""),
    element("span", { className: "badge " + member.state }, member.state),
    member.role,
    member.address || "in this process",
    member.zxid ?? "–",
    member.lag === undefined ? "–" : count(member.lag),
    member.problem ?? "",
  ].map((cell) => element("td", {}, cell));
  $("#peers").replaceChildren(...status.members.map((member) => element("tr", {}, ...row(member))));
}

// Interpolates inside the bucket, as Prometheus does. Undefined if nothing was measured in between.
function percentile99(before, after, boundsMs) {
  let rank = 0.99 * (after.count - before.count);
  if (rank <= 0) return undefined;
  for (const [index, boundMs] of boundsMs.entries()) {
    const inBucket = after.buckets[index] - before.buckets[index];
    const floorMs = boundsMs[index - 1] ?? 0;
    if (rank <= inBucket) return floorMs + ((boundMs - floorMs) * rank) / inBucket;
    rank -= inBucket;
  }
  return boundsMs.at(-1);
}

function showPlot(selector, points, unit) {
  const highest = Math.max(0, ...points.flatMap(({ values }) => values.map((value) => value ?? 0))) || 1;
  const magnitude = 10 ** Math.floor(Math.log10(highest));
  const top = magnitude * [1, 2, 4, 6, 8, 10].find((step) => step * magnitude >= highest);
  const [upper, middle] = $(selector + " .scale").children;
  upper.textContent = brief(top) + unit;
  middle.textContent = brief(top / 2) + unit;
  const latest = points.at(-1);
  [[".first", "reads"], [".second", "writes"]].forEach(([series, name], index) => {
    const steps = points.map(({ atMs, values }, at) => {
      if (values[index] === undefined) return "";
      const place = 100 * (1 - (latest.atMs - atMs) / PLOT_MS) + " " + 100 * (1 - values[index] / top);
      return points[at - 1]?.values[index] === undefined ? "M" + place + "h0" : "L" + place;
    });
    const value = latest.values[index];
    $(selector + " path" + series).setAttribute("d", steps.join(""));
    $(selector + " span" + series).textContent = name + " " + (value === undefined ? "–" : brief(value) + unit);
  });
}

let readings = [];

function showPlots(reading) {
  const last = readings.at(-1);
  const hasRestarted = last && (reading.atMs <= last.atMs || reading.metrics.received < last.metrics.received);
  readings = [...(hasRestarted ? [] : readings.filter(({ atMs }) => reading.atMs - atMs <= PLOT_MS)), reading];
  if (readings.length < 2) return;
  const points = (measure) => readings.slice(1).map(({ atMs, metrics }, index) => {
    const before = readings[index];
    const of = (name) => measure(before.metrics[name], metrics[name], atMs - before.atMs);
    return { atMs, values: [of("readLatency"), of("writeLatency")] };
  });
  showPlot("#throughput", points((before, after, spanMs) => (1000 * (after.count - before.count)) / spanMs), "/s");
  showPlot("#latency", points((before, after) => percentile99(before, after, reading.latencyBoundsMs)), " ms");
}

async function poll() {
  try {
    const reading = await ask({ status: "" });
    showStatus(reading);
    showPlots(reading);
  } catch (error) {
    showHealth("unreachable", "The figures below are stale. " + error.message);
  }
  setTimeout(poll, POLL_MS);
}

const link = (label, query) => element("a", { href: "#" + new URLSearchParams(query) }, label);

function showNode({ path, stat, data, children, hasMoreChildren }) {
  const items = (children ?? []).map((name) => link(name, { node: (path === "/" ? "" : path) + "/" + name }));
  if (hasMoreChildren) items.push(link("more…", { node: path, after: children.at(-1) }));
  $("#children").replaceChildren(...items.map((item) => element("li", {}, item)));
  $("#children-title").textContent =
    "Children: " + count(stat.numChildren) + (children ? "" : ", too many to list. Go to one by its path.");
  const notes = [size(stat.dataLength)];
  if (!data) notes.push("too large to show");
  else if (data.bytes < stat.dataLength) notes.push("the first " + size(data.bytes) + " shown");
  if (data?.encoding === "hex") notes.push("in hexadecimal");
  $("#data-title").textContent = "Data: " + notes.join(", ");
  $("#data").textContent = data?.text ?? "";
  const time = (ms) => new Date(Number(ms)).toLocaleString("sv");
  const { version, ephemeralOwner, czxid, mzxid } = stat;
  showTerms("#stat", { version, czxid, mzxid, ephemeralOwner, ctime: time(stat.ctime), mtime: time(stat.mtime) });
}

async function browse() {
  const { hash } = location;
  const query = { node: "/", ...Object.fromEntries(new URLSearchParams(hash.slice(1))) };
  const node = await ask(query).catch((error) => error);
  if (hash !== location.hash) return;
  const names = query.node.split("/").filter(Boolean);
  const trail = names.flatMap((name, at) => [" / ", link(name, { node: "/" + names.slice(0, at + 1).join("/") })]);
  $("#trail").replaceChildren(link("root", { node: "/" }), ...trail);
  $("#node").hidden = node instanceof Error;
  showNotice("#refusal", node.message);
  if (!(node instanceof Error)) showNode(node);
}

$("#jump").addEventListener("submit", (event) => {
  event.preventDefault();
  location.hash = new URLSearchParams({ node: event.target.elements.path.value || "/" });
});
addEventListener("hashchange", browse);
poll();
browse();
`;
