/**
 * Generates docs/reference from the doc comments. With `--check` it writes nothing, and fails if those pages are stale.
 * This folder is a package of its own because TypeDoc needs the compiler API of TypeScript 6.
 */
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import {
  Application,
  Converter,
  type ProjectReflection,
  ReflectionKind,
  TSConfigReader,
  type TypeDocOptions,
} from "typedoc";
import type { PluginOptions } from "typedoc-plugin-markdown";
import { entriesOf, ROOT } from "../workspace.ts";

const REFERENCE = join(ROOT, "docs", "reference");

const OPTIONS: TypeDocOptions & PluginOptions = {
  name: "API reference",
  entryPoints: Object.values(entriesOf("all")),
  tsconfig: join(ROOT, "tsconfig.declarations.json"),
  plugin: [import.meta.resolve("typedoc-plugin-markdown")],
  logLevel: "Warn",
  // `npm run typecheck` does that, with the project's own compiler.
  skipErrorChecking: true,
  validation: { notExported: false },
  router: "module",
  readme: "none",
  groupOrder: ["Functions", "Interfaces", "Type Aliases", "Classes", "*"],
  excludeExternals: true,
  excludeInternal: true,
  excludeProtected: true,
  // Line numbers would make the pages stale with every edit.
  disableSources: true,
  hidePageHeader: true,
  // Viewers number repeated headings differently from TypeDoc, so its links get anchors of their own.
  useHTMLAnchors: true,
  anchorPrefix: "api-",
  useCodeBlocks: true,
  expandObjects: true,
  expandParameters: true,
  indexFormat: "table",
  parametersFormat: "table",
  propertiesFormat: "table",
  typeDeclarationFormat: "table",
  tableColumnSettings: { hideInherited: true, hideOverrides: true, hideModifiers: true, hideSources: true },
};

/** Drops constructors, since users get their objects from functions, and the members that each error inherits. */
function shortenClasses(project: ProjectReflection): void {
  for (const type of project.getReflectionsByKind(ReflectionKind.Class)) {
    if (!type.isDeclaration()) continue;
    for (const member of [...(type.children ?? [])]) {
      const isRepeated = type.name.endsWith("Error") && member.flags.isInherited;
      if (isRepeated || member.kindOf(ReflectionKind.Constructor)) project.removeReflection(member);
    }
  }
}

async function generate(out: string): Promise<void> {
  const typedoc = await Application.bootstrapWithPlugins({ ...OPTIONS, out }, [new TSConfigReader()]);
  typedoc.converter.on(Converter.EVENT_RESOLVE_BEGIN, ({ project }) => shortenClasses(project));
  const project = await typedoc.convert();
  if (project) {
    typedoc.validate(project);
    await typedoc.generateOutputs(project);
  }
  if (typedoc.logger.hasErrors() || typedoc.logger.hasWarnings()) throw new Error("TypeDoc found the problems above.");
}

function pagesIn(directory: string): Map<string, string> {
  return new Map(readdirSync(directory).map((name) => [name, readFileSync(join(directory, name), "utf8")]));
}

async function check(): Promise<void> {
  const fresh = mkdtempSync(join(tmpdir(), "pocketzoo-reference-"));
  try {
    await generate(fresh);
    if (isDeepStrictEqual(pagesIn(fresh), pagesIn(REFERENCE))) return;
    console.error('docs/reference does not match the doc comments. Run "npm run reference", and commit the result.');
    process.exitCode = 1;
  } finally {
    rmSync(fresh, { recursive: true });
  }
}

const { values } = parseArgs({ options: { check: { type: "boolean" } } });
await (values.check ? check() : generate(REFERENCE));
