import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DEFAULT_SETTINGS } from "../../packages/peer/src/settings.ts";
import { ROOT } from "../../scripts/workspace.ts";
import { deadLinks, MANUAL, PAGES, REFERENCE, read } from "./pages.ts";
import { CONTEXT, programOf, SNIPPETS } from "./programs.ts";
import { typeCheck } from "./project.ts";

const NEWCOMERS_PAGES = ["README.md", "docs/guide.md", "docs/recipes.md"];

function wordsIn(pages: string[]): number {
  return pages.flatMap((page) => read(page).match(/\S+/g)).length;
}

test("every snippet compiles", (t) => {
  const files = SNIPPETS.map((snippet) => [
    `${snippet.page.replaceAll("/", "-")}-${snippet.line}.mts`,
    programOf(snippet),
  ]);
  const result = typeCheck(t, { ...Object.fromEntries(files), ...CONTEXT, "vitest.d.ts": 'declare module "vitest";' });
  assert.deepEqual(result, { status: 0, output: "" });
});

test("every relative link leads to a file, and to a heading if it names one", () => {
  assert.deepEqual(deadLinks([...PAGES, ...REFERENCE]), []);
});

test("every path in the repository that the manual names exists", () => {
  const paths = MANUAL.flatMap((page) => read(page).match(/(?<=`)(packages|test|bench|scripts)\/[\w./-]*(?=`)/g) ?? []);
  assert.ok(paths.length > 0);
  assert.deepEqual(
    paths.filter((path) => !existsSync(join(ROOT, path))),
    [],
  );
});

test("every metric that the monitoring page names exists", () => {
  const source = read("packages/peer/src/http/prometheus.ts");
  const firstCells = read("docs/monitoring.md").match(/(?<=^\| )`\w+`[^|]*/gm);
  for (const name of firstCells.join().match(/\w+/g)) assert.ok(source.includes(`"${name}"`), name);
});

test("each limit's doc comment gives its default", () => {
  const source = read("packages/peer/src/settings.ts") + read("packages/core/src/types.ts");
  const { pathDepthMax, multiOperationsMax, watchesPerClientMax } = DEFAULT_SETTINGS.tree;
  const limits = { ...DEFAULT_SETTINGS.clients, pathDepthMax, multiOperationsMax, watchesPerClientMax };
  for (const [name, value] of Object.entries(limits)) {
    const shown = value % 2 ** 20 === 0 ? `${value / 2 ** 20} MiB` : value.toLocaleString("en-US");
    assert.ok(new RegExp(`Default: ${shown}\\.\\s+\\*/\\s+(readonly )?${name}:`).test(source), name);
  }
});

test("the manual stays short, and a newcomer's pages show one way to start a peer", () => {
  assert.ok(wordsIn(MANUAL) < 16_000, `The manual has ${wordsIn(MANUAL)} words.`);
  assert.ok(wordsIn(NEWCOMERS_PAGES) < 5000, `A newcomer's pages have ${wordsIn(NEWCOMERS_PAGES)} words.`);
  for (const page of NEWCOMERS_PAGES) assert.doesNotMatch(read(page), /startPeer|startEnsemble/, page);
});
