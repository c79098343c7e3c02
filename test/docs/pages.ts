/** The manual's pages, and the code and links in them. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packageNames, ROOT } from "../../scripts/workspace.ts";

const FENCE = /^(<!-- not run\b.*-->\n\n)?( *)```(\w*)\n([\s\S]*?)^\2```$/gm;

function pagesIn(folder: string): string[] {
  return readdirSync(join(ROOT, folder)).flatMap((name) => (name.endsWith(".md") ? `${folder}/${name}` : []));
}

export const MANUAL = ["README.md", ...pagesIn("docs")];
export const REFERENCE = pagesIn("docs/reference");
/** Every page that is written by hand. */
export const PAGES = [
  ...MANUAL,
  "CHANGELOG.md",
  "bench/README.md",
  "examples/README.md",
  ...packageNames().map((name) => `packages/${name}/README.md`),
];

export interface Block {
  readonly page: string;
  /** The line of the page on which the code starts. */
  readonly line: number;
  readonly language: string;
  readonly code: string;
  /** `<!-- not run: why -->` stands before it. */
  readonly isExcused: boolean;
}

export function read(path: string, root = ROOT): string {
  return readFileSync(join(root, path), "utf8");
}

export function blocksOf(page: string): Block[] {
  const text = read(page);
  return [...text.matchAll(FENCE)].map(({ 1: excuse = "", 3: language, 4: code, index }) => {
    const line = text.slice(0, index + excuse.length).split("\n").length + 1;
    return { page, line, language, code, isExcused: excuse !== "" };
  });
}

export function snippetsOf(page: string): Block[] {
  return blocksOf(page).filter(({ language }) => /^(js|mjs|javascript|ts|typescript)$/.test(language));
}

/** The relative links of these pages that lead to no file under `root`, or to no heading in it. */
export function deadLinks(pages: string[], root = ROOT): string[] {
  const anchors = new Map<string, Set<string>>();
  const leadsTo = (target: string, anchor?: string) => {
    if (!existsSync(join(root, target))) return false;
    if (!anchor) return true;
    if (!anchors.has(target)) anchors.set(target, anchorsIn(proseOf(target, root)));
    return anchors.get(target).has(anchor);
  };
  return pages.flatMap((page) =>
    [...proseOf(page, root).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].flatMap(([, link]) => {
      const [file, anchor] = link.split("#");
      return leadsTo(file ? join(dirname(page), file) : page, anchor) ? [] : `${page}: ${link}`;
    }),
  );
}

function proseOf(page: string, root: string): string {
  return read(page, root).replace(FENCE, "");
}

/** As GitHub makes them: a repeated heading gets a number. */
function anchorsIn(prose: string): Set<string> {
  const anchors = new Set<string>();
  for (const [, heading] of prose.matchAll(/^#+ (.*)$/gm)) {
    const slug = heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
    let anchor = slug;
    for (let count = 1; anchors.has(anchor); count++) anchor = `${slug}-${count}`;
    anchors.add(anchor);
  }
  for (const [, id] of prose.matchAll(/<a id="([^"]+)">/g)) anchors.add(id);
  return anchors;
}
