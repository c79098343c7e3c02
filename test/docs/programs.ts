/** Turns the manual's snippets into whole programs. */
import * as pocketzoo from "../../packages/all/src/index.ts";
import { type Block, PAGES, read, snippetsOf } from "./pages.ts";

export const SNIPPETS = PAGES.flatMap(snippetsOf);
export const CONTEXT = { "context.mts": read("test/docs/context.ts") };

const GIVEN = CONTEXT["context.mts"].match(/(?<=^export (?:const|async function) )\w+/gm);
const PRELUDE =
  `import assert from "node:assert/strict"; import { ${Object.keys(pocketzoo)} } from "pocketzoo"; ` +
  `import { ${GIVEN} } from "./context.mts";`;

/**
 * A snippet with no import is a fragment, which may use the names in context.ts, and may start a `peer` of its own.
 * Blank lines keep the line numbers in errors those of the page.
 */
export function programOf({ line, code }: Block): string {
  const padded = "\n".repeat(line - 1) + code;
  if (/^import /m.test(code)) return padded;
  const closePeer = code.includes("const peer =") ? "await peer.close();" : "";
  return `${PRELUDE} {${padded} ${closePeer} } await zoo.close();`;
}
