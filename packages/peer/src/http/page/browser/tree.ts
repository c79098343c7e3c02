/** Follows the node that the URL names. */
import type { HoldersReply, NodeReply, UnchangedReply } from "../replies.ts";
import { $, onTyped, show, showNotice } from "./dom.ts";
import { time } from "./format.ts";
import { placeOf, showChildren } from "./node-children.ts";
import { download, showContent } from "./node-content.ts";
import { type Holders, showHolders } from "./node-holders.ts";
import { ask, keepReading, peerTimeMs, type RequestError } from "./peer.ts";
import { currentView, fragmentOf, link, type PageView } from "./view.ts";

/** These say something about the node. Through any other failure, what was read stays on show. */
const FINAL_STATUSES: readonly (number | undefined)[] = [400, 403, 404];

interface Visit {
  readonly view: Required<PageView>;
  /** As last read for this view. */
  last?: { readonly node: NodeReply; readonly readAtMs: number } | undefined;
}

let visit: Visit | undefined;

export function followTree(): void {
  onTyped("#filter", (filter) => location.replace(fragmentOf({ node: currentView().node, filter })));
  $("#jump").addEventListener("submit", (event) => {
    event.preventDefault();
    location.hash = fragmentOf({ node: $<HTMLInputElement>("#jump input").value || "/" });
  });
  $("#download").addEventListener("click", (event) => {
    event.preventDefault();
    void download(currentView().node);
  });
  addEventListener("hashchange", browse);
  if (currentView().node !== "/") keepInView($("#tree"));
  browse();
}

/** The sections above it fill in later, and would push it away. That ends when the reader takes over. */
function keepInView(section: HTMLElement): void {
  const observer = new ResizeObserver(() => section.scrollIntoView());
  observer.observe(document.body);
  for (const type of ["pointerdown", "wheel", "keydown"])
    addEventListener(type, () => observer.disconnect(), { once: true });
}

function browse(): void {
  const current: Visit = { view: currentView() };
  const { node, filter } = current.view;
  const isOtherNode = node !== visit?.view.node;
  if (visit?.last) placeOf(visit.view).scrollTop = $("#children").scrollTop;
  if (isOtherNode || document.activeElement !== $("#filter")) $<HTMLInputElement>("#filter").value = filter;
  if (isOtherNode) showUnread(node);
  if (isOtherNode && visit) $("#tree").scrollIntoView();
  visit = current;
  void keepReading(
    () => refresh(current),
    () => visit === current,
  );
}

/** Nothing of the last node may stay under the new one's name. */
function showUnread(node: string): void {
  const names = node.split("/").filter(Boolean);
  const trail = names.flatMap((name, at) => [" / ", link(name, { node: `/${names.slice(0, at + 1).join("/")}` })]);
  show($("#trail"), link("root", { node: "/" }), ...trail);
  $("#node").hidden = true;
  showHolders({ node }, undefined);
  showNotice("#refusal");
  showNotice("#download-refusal");
}

async function refresh(current: Visit): Promise<void> {
  const { view, last } = current;
  try {
    const reply = await ask<NodeReply | UnchangedReply>({ ...view, seen: last?.node.revision ?? "" });
    const node = "stat" in reply ? reply : (last?.node as NodeReply);
    const query = { holders: node.path, filter: view.filter, from: view.from };
    const holders = node.isContended ? await ask<HoldersReply>(query).catch((error: Error) => error) : undefined;
    if (current !== visit) return;
    current.last = { node, readAtMs: peerTimeMs() };
    showNode(view, node, holders);
    if (!last) $("#children").scrollTop = placeOf(view).scrollTop;
  } catch (error) {
    if (current !== visit) return;
    const { status, message } = error as RequestError;
    if (FINAL_STATUSES.includes(status)) current.last = undefined;
    Object.assign($("#node"), { hidden: !current.last, className: "stale" });
    showNotice(
      "#refusal",
      current.last ? `${message} This is the node as of ${time(current.last.readAtMs)}.` : message,
    );
  }
}

function showNode(view: PageView, node: NodeReply, holders: Holders): void {
  Object.assign($("#node"), { hidden: false, className: "" });
  $("#filter").hidden = node.stat.numChildren === 0 && !view.filter;
  const isCovered = !(holders instanceof Error) && holders?.coversChildren === true;
  $("#listing").hidden = isCovered;
  showNotice("#refusal");
  showHolders(view, holders);
  showChildren(view, isCovered ? { ...node, children: [], next: undefined } : node);
  showContent(node);
}
