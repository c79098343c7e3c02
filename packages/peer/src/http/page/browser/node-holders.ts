/** Who holds and awaits a node, and the state of a job. */
import type { HoldersReply } from "../replies.ts";
import { $, badge, type Content, show, showRows } from "./dom.ts";
import { count, shownPart, time } from "./format.ts";
import { link, type PageView } from "./view.ts";

/** Undefined for a node that is no recipe's. */
export type Holders = HoldersReply | Error | undefined;

export function showHolders(view: PageView, holders: Holders): void {
  const reply = holders instanceof Error ? undefined : holders;
  const { rows = [], previous, next } = reply?.contenders ?? {};
  const page = (label: string, from: number | undefined): Content[] =>
    from === undefined ? [] : [link(label, { ...view, from: `${from}` })];
  $("#job").hidden = !reply?.job;
  show($("#job"), ...(reply?.job ? [badge(reply.job.state), ` ${reply.job.description}`] : []));
  $("#queue").hidden = !holders || reply?.contenders.count === 0;
  $("#queue table").hidden = rows.length === 0;
  show($("#queue-title"), holders ? titleOf(holders) : "");
  showRows(
    "#contenders",
    rows.map(({ state, label, who, sinceMs, age, sessionId, token, kind, node }) => [
      badge(state),
      label,
      who,
      `${time(sinceMs)} (${age})`,
      sessionId,
      token,
      link(kind, { node: node.path }),
    ]),
  );
  show($("#queue .pages"), ...page("Previous", previous), ...page("Next", next));
}

function titleOf(holders: HoldersReply | Error): string {
  if (holders instanceof Error) return `Holders: ${holders.message}`;
  const { contenders, holdingCount, job } = holders;
  const title = job
    ? `Replicas: ${count(contenders.count)}`
    : `${count(holdingCount)} holding, ${count(contenders.count - holdingCount)} waiting`;
  return title + shownPart(contenders);
}
