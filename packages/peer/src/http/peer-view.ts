import { LATENCY_BOUNDS_MS } from "@pocketzoo/replication";
import { monotonicMs, wallMs, within } from "@pocketzoo/utilities";
import type { Peer } from "../host/peer.ts";
import { healthOf } from "./health.ts";
import { NODE_REPLIES } from "./node-replies.ts";
import { overviewReply } from "./overview-reply.ts";
import { PAGE } from "./page/document.ts";
import type { StatusReply } from "./page/replies.ts";
import { peerScrape } from "./prometheus.ts";
import { json, Refusal, type Reply } from "./reply.ts";
import { StatusReader } from "./status-reader.ts";
import { TreeBrowser } from "./tree-browser.ts";
import { STOPPED, type View } from "./view.ts";

/** A scrape goes without the overview rather than time out. */
const SCRAPE_OVERVIEW_MS = 3000;

export function peerView(peer: Peer, showsTree: boolean): View {
  const reader = new StatusReader(peer);
  const browser = showsTree ? new TreeBrowser(peer) : undefined;

  async function scrape(showsPaths: boolean): Promise<Reply> {
    const overview =
      browser && peer.role !== "looking" ? await within(SCRAPE_OVERVIEW_MS, browser.overview()) : undefined;
    const [status, metrics] = await Promise.all([reader.status(), reader.metrics()]);
    return peerScrape(status, metrics, overview, showsPaths);
  }

  function shownTree(): TreeBrowser {
    if (!browser) throw new Refusal(403, "The tree is not shown here.");
    return browser;
  }

  /** The page fetches its data from its own URL, so it need not know its prefix. */
  async function page(query: URLSearchParams): Promise<Reply> {
    for (const [name, reply] of Object.entries(NODE_REPLIES)) {
      const path = query.get(name);
      if (path !== null) return shownTree().read(reply, path, query);
    }
    if (query.has("overview")) return overviewReply(await shownTree().overview(), query);
    if (!query.has("status")) return { status: 200, type: "text/html; charset=utf-8", body: PAGE };
    const status = await reader.status();
    const metrics = await reader.metrics().catch(() => Promise.reject(new Refusal(503, status.problem ?? STOPPED)));
    const clocks = { atMs: monotonicMs(), wallMs: wallMs() };
    return json<StatusReply>({
      status,
      health: healthOf(status),
      metrics,
      ...clocks,
      latencyBoundsMs: LATENCY_BOUNDS_MS,
    });
  }

  // Unlike the status, the metrics come only from the peer's worker.
  return { ping: reader.metrics, status: reader.status, scrape, page };
}
