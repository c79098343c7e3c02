/** The manual's pages, and the code and links in them. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageNames, ROOT } from "../../scripts/workspace.ts";

const FENCE = /^(<!-- not run\b.*-->\n\n)?( *)```(\w*)\n([\s\S]*?)^\2```$/gm;

export const PAGES = [
  "README.md",
  "CHANGELOG.md",
  "bench/README.md",
  "examples/README.md",
  ...readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
  ...packageNames().map((name) => `packages/${name}/README.md`),
];

export interface Snippet {
  readonly page: string;
  /** The line of the page on which the code starts. */
  readonly line: number;
  readonly language: string;
  readonly code: string;
  /** A program imports what it uses. Anything else is a fragment, which may use the names in context.ts. */
  readonly isProgram: boolean;
  /** A program runs, unless `<!-- not run: why -->` stands before it. */
  readonly runs: boolean;
}

export function read(path: string): string {
  return readFileSync(join(ROOT, path), "utf8");
}

export function snippetsOf(page: string): Snippet[] {
  const text = read(page);
  return [...text.matchAll(FENCE)].flatMap(({ 1: excuse = "", 3: language, 4: code, index }) => {
    if (!/^(js|mjs|javascript|ts|typescript)$/.test(language)) return [];
    const line = text.slice(0, index + excuse.length).split("\n").length + 1;
    const isProgram = /^import /m.test(code);
    return { page, line, language, code, isProgram, runs: isProgram && !excuse };
  });
}

function proseOf(page: string): string {
  return read(page).replace(FENCE, "");
}

export function relativeLinksOf(page: string): string[] {
  return [...proseOf(page).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, target]) => target);
}

export function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}
