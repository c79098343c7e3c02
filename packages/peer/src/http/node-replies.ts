/** What the page asks about one node. */
import { unescape as decode } from "node:querystring";
import { baseName, type Client, NoNodeError, parentPath, type Stat } from "@pocketzoo/client";
import { type Contender, holders } from "@pocketzoo/recipes";
import { mayHaveHolders } from "@pocketzoo/recipes/internals";
import { ensembleTimeMs, formatDuration, formatProcess, isJobRecord, summarizeJob } from "@pocketzoo/recipes/overview";
import { hex } from "@pocketzoo/utilities";
import { preview } from "./data-preview.ts";
import type { ContenderRow, HoldersReply, NodeReply, UnchangedReply } from "./page/replies.ts";
import { json, type Reply, textReply } from "./reply.ts";
import { tableOf } from "./table.ts";

/** The protocol cannot read part of a node's data, so above these limits the page has only its size. */
const PREVIEWED_BYTES_MAX = 1024 * 1024;
export const DOWNLOADED_BYTES_MAX: number = 16 * 1024 * 1024;
const PAGE_NAMES_MAX = 200;
/** A filter that has passed over this many names ends its page there. */
const SCANNED_NAMES_MAX = 100_000;
/** `holders` reads every one of them. */
const CONTENDERS_READ_MAX = 10_000;
const CONTENDERS_SHOWN_MAX = 200;

const LOCK_STATES = { holding: "holds", waiting: "waits" };
const JOB_STATES = { holding: "leads", waiting: "stands by" };

export type NodeReader = (client: Client, path: string, query: URLSearchParams, signal: AbortSignal) => Promise<Reply>;

/** By the query parameter that holds the path. */
export const NODE_REPLIES: Readonly<Record<string, NodeReader>> = {
  /** With the children that sort above `after` and contain `filter`. `seen` is the `revision` of an earlier reply. */
  async node(client, path, query, signal) {
    const stat = await statOf(client, path, signal);
    // Taken before the reads, so a change in between is fetched again.
    const revision = [stat.czxid, stat.mzxid, stat.pzxid, stat.aversion].join("-");
    if (revision === query.get("seen")) return json<UnchangedReply>({ revision });
    const [node, page] = await Promise.all([
      stat.dataLength <= PREVIEWED_BYTES_MAX ? client.get(path, { signal }) : undefined,
      pageOf(client, path, query.get("after") ?? "", query.get("filter") ?? "", signal),
    ]);
    const isContended = page.isContended || (node !== undefined && isJobRecord(node.data));
    return json<NodeReply>({
      revision,
      path,
      stat: node?.stat ?? stat,
      data: node && preview(node.data),
      ...page,
      isContended,
    });
  },

  /** With those that show the text `filter`, starting at `from`. */
  async holders(client, path, query, signal) {
    const { numChildren, dataLength } = await statOf(client, path, signal);
    if (numChildren > CONTENDERS_READ_MAX)
      return textReply(413, 'The queue is too long to show. Use "pocketzoo locks".');
    const all = (await holders(client, path, { signal })).filter(({ kind }) => kind !== "foreign");
    const node = dataLength <= PREVIEWED_BYTES_MAX ? await client.get(path, { signal }) : undefined;
    const nowMs = await ensembleTimeMs(client, path, signal);
    const job = node && summarizeJob(path, node, all, nowMs);
    const states = job ? JOB_STATES : LOCK_STATES;
    const view = { filter: query.get("filter") ?? "", from: Number(query.get("from")), size: CONTENDERS_SHOWN_MAX };
    return json<HoldersReply>({
      contenders: tableOf(all, (each) => rowOf(each, each.isHolding ? states.holding : states.waiting, nowMs), view),
      holdingCount: all.filter(({ isHolding }) => isHolding).length,
      coversChildren: numChildren > 0 && all.filter((each) => parentPath(each.path) === path).length >= numChildren,
      job: job && { state: job.state, description: job.description },
    });
  },

  async download(client, path, _, signal) {
    if ((await statOf(client, path, signal)).dataLength > DOWNLOADED_BYTES_MAX) {
      return textReply(413, 'The data is too large to download here. Use "pocketzoo get --raw".');
    }
    const { data } = await client.get(path, { signal });
    const name =
      baseName(path)
        .replace(/[^\w.-]/g, "_")
        .slice(0, 200) || "root";
    const headers = { "content-disposition": `attachment; filename="${name}.bin"` };
    return { status: 200, type: "application/octet-stream", body: data, headers };
  },
};

function rowOf(contender: Contender, state: string, nowMs: number): ContenderRow {
  const { label = "", since, sessionId, token, kind, path } = contender;
  const times = { sinceMs: since.getTime(), age: formatDuration(nowMs - since.getTime()) };
  return {
    state,
    label,
    who: formatProcess(contender),
    ...times,
    sessionId: hex(sessionId),
    token: `${token}`,
    kind,
    node: { path },
  };
}

async function statOf(client: Client, path: string, signal: AbortSignal): Promise<Stat> {
  const stat = await client.exists(path, { signal });
  if (!stat) throw new NoNodeError(path);
  return stat;
}

/** `next` is where the following page starts, if there is one. */
async function pageOf(
  client: Client,
  path: string,
  after: string,
  filter: string,
  signal: AbortSignal,
): Promise<{ children: string[]; next: string | undefined; isContended: boolean }> {
  const children: string[] = [];
  const first: string[] = [];
  let scannedCount = 0;
  let last = after;
  let next: string | undefined;
  for await (const name of client.list(path, { after, signal })) {
    // A contender's name holds its label percent-encoded.
    const isMatch = name.includes(filter) || (name.includes("%") && decode(name).includes(filter));
    if (++scannedCount > SCANNED_NAMES_MAX || (isMatch && children.length === PAGE_NAMES_MAX)) {
      next = last;
      break;
    }
    if (isMatch) children.push(name);
    if (first.length < PAGE_NAMES_MAX) first.push(name);
    last = name;
  }
  return { children, next, isContended: mayHaveHolders(path, first) };
}
