/** What the tree's section shows. The URL's fragment holds it, so that a link can be shared. */
import { element } from "./dom.ts";

export interface PageView {
  readonly node: string;
  readonly filter?: string;
  /** Where the page of children starts, and the page of contenders. */
  readonly after?: string;
  readonly from?: string;
}

export function currentView(): Required<PageView> {
  const given = new URLSearchParams(location.hash.slice(1));
  const field = (name: keyof PageView): string => given.get(name) ?? "";
  return { node: field("node") || "/", filter: field("filter"), after: field("after"), from: field("from") };
}

export function fragmentOf(view: PageView): string {
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
}

export function link(label: string, view: PageView): HTMLElement {
  return element("a", { href: fragmentOf(view) }, label);
}
