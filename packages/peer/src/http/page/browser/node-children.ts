import type { NodeReply } from "../replies.ts";
import { $, element, show } from "./dom.ts";
import { count } from "./format.ts";
import { fragmentOf, link, type PageView } from "./view.ts";

const PLACES_MAX = 200;

interface Place {
  scrollTop: number;
  /** Where the page before it starts. */
  previous?: string | undefined;
}

/** By view, least recently used first. */
const places = new Map<string, Place>();

export function placeOf(view: PageView): Place {
  const key = fragmentOf(view);
  const place = places.get(key) ?? { scrollTop: 0 };
  places.delete(key);
  if (places.set(key, place).size > PLACES_MAX) places.delete(places.keys().next().value as string);
  return place;
}

export function showChildren(view: PageView, { path, stat, children, next }: NodeReply): void {
  const items = children.map((name) => element("li", {}, link(name, { node: `${path === "/" ? "" : path}/${name}` })));
  const isPart = children.length < stat.numChildren;
  const share = isPart ? `, ${count(children.length)}${view.filter ? " matching" : ""} on this page` : "";
  show($("#children-title"), `Children: ${count(stat.numChildren)}${share}`);
  show($("#children"), ...items);

  const { previous } = placeOf(view);
  const pages = [];
  if (view.after) pages.push(link("First", { ...view, after: "" }));
  if (previous !== undefined) pages.push(link("Previous", { ...view, after: previous }));
  if (next) {
    placeOf({ ...view, after: next }).previous = view.after;
    pages.push(link("Next", { ...view, after: next }));
  }
  show($("#pages"), ...pages);
}
