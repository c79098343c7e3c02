import type { IncomingMessage, ServerResponse } from "node:http";
import type { Replica } from "@pocketzoo/replication";
import { flag, InvalidOptionError, isTexts, must, type Rules, validateOptions } from "@pocketzoo/utilities";
import type { Peer } from "../host/peer.ts";
import { arrivedOnLoopback, hasAllowedHost } from "./hosts.ts";
import { PAGE_POLICY } from "./page/document.ts";
import { peerView } from "./peer-view.ts";
import { replicaView } from "./replica-view.ts";
import { Refusal, type Reply, textReply } from "./reply.ts";
import { STOPPED, type View } from "./view.ts";

export interface HttpHandlerOptions {
  /** The names, beside `localhost` and IP addresses, by which browsers may reach the page. "*" allows any. */
  readonly allowedHosts?: readonly string[] | undefined;
  /** Whether the page and the metrics tell of the nodes that an anonymous client may read. A replica has none. Default: true. */
  readonly tree?: boolean | undefined;
}

const RULES: Rules<HttpHandlerOptions> = {
  allowedHosts: must('a list of host names, such as ["zoo.example.com"]', isTexts),
  tree: flag,
};

/** Always answers, and never rejects. */
export type HttpHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": PAGE_POLICY,
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

/**
 * Serves `/metrics`, `/ready`, `/live` and, at `/`, a status page. Only the path's last segment is read, so it works
 * under any prefix, whether or not a framework strips that. It changes no node, and asks for no login.
 */
export function createHttpHandler(peer: Peer | Replica, options: HttpHandlerOptions = {}): HttpHandler {
  validateOptions(options, RULES);
  const { allowedHosts = [], tree = true } = options;
  const view = viewOf(peer, tree);

  async function route(request: IncomingMessage): Promise<Reply> {
    if (request.method !== "GET" && request.method !== "HEAD") {
      return { ...textReply(405, "This handler is read-only: use GET."), headers: { allow: "GET, HEAD" } };
    }
    const [path = "", ...search] = (request.url ?? "/").split("?");
    const name = path.slice(path.lastIndexOf("/") + 1);
    if (name === "live") return view.ping().then(() => textReply(200, "live"));
    if (name === "ready") return (await view.status()).isReady ? textReply(200, "ready") : textReply(503, "not ready");
    if (name !== "" && name !== "metrics") {
      return textReply(404, "Not found. Try /metrics, /ready, /live, or a path that ends in / for the status page.");
    }
    // Scrapers use any host name that their service discovery gives.
    const isScrape = name === "metrics" && !arrivedOnLoopback(request);
    const isAllowed = hasAllowedHost(request, allowedHosts);
    if (!isScrape && !isAllowed) {
      return textReply(
        403,
        "This host name is not allowed. Use an IP address or localhost, or add it to allowedHosts.",
      );
    }
    return name === "metrics" ? view.scrape(isAllowed) : view.page(new URLSearchParams(search.join("?")));
  }

  return async (request, response) => {
    const reply = await route(request).catch((error: unknown) =>
      error instanceof Refusal ? textReply(error.status, error.message) : textReply(503, STOPPED),
    );
    if (response.headersSent) return;
    response.writeHead(reply.status, { ...HEADERS, ...reply.headers, "content-type": reply.type }).end(reply.body);
  };
}

/** It goes by methods, since the handle may come from another copy of the package. */
function viewOf(given: Peer | Replica, showsTree: boolean): View {
  if (typeof (given as Peer)?.connectAnonymously === "function") return peerView(given as Peer, showsTree);
  if (typeof (given as Replica)?.submit === "function") return replicaView(given as Replica);
  throw new InvalidOptionError(
    "createHttpHandler needs a peer or a replica: what joinEnsemble, startPeer or startReplica resolves with, or one of .peers.",
  );
}
