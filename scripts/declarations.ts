/** Emits type declarations, and copies into a package those that its entries reach. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { replaceFile } from "./bundle.ts";
import { entriesOf, entryName, filesUnder, ROOT, SCOPE } from "./workspace.ts";

/** The text of each declaration file, by the path of its source file. */
export type Declarations = ReadonlyMap<string, string>;

const PACKAGES = join(ROOT, "packages");
/** The module named by an import or export statement, or by an `import("...")` type, outside comments. */
const SPECIFIER = /(?<=^(?:import|export|\}).* from "|^import "|^(?!\s*\/?\*).*\bimport\(")[^"]+(?=")/gm;
const REFERENCES = '/// <reference types="node" />\n/// <reference lib="esnext.disposable" />\n';

export function emitDeclarations(): Declarations {
  const outDir = mkdtempSync(join(tmpdir(), "pocketzoo-types-"));
  try {
    const tsc = join(ROOT, "node_modules", "typescript", "bin", "tsc");
    execFileSync(process.execPath, [tsc, "-p", "tsconfig.declarations.json", "--outDir", outDir], {
      cwd: ROOT,
      stdio: "inherit",
    });
    const sourceOf = (path: string): string => join(PACKAGES, relative(outDir, path)).replace(/\.d\.ts$/, ".ts");
    return new Map(filesUnder(outDir).map((path) => [sourceOf(path), readFileSync(path, "utf8")]));
  } finally {
    rmSync(outDir, { recursive: true });
  }
}

export interface TypesOptions {
  readonly entries: Readonly<Record<string, string>>;
  readonly outdir: string;
  /** Whether other workspace packages are copied in too, instead of being imported by name. */
  readonly isSelfContained: boolean;
}

/** Writes `NAME.d.ts` for each entry and the rest under `types/`. Returns the paths written. */
export function writeTypes(declarations: Declarations, { entries, outdir, isSelfContained }: TypesOptions): string[] {
  const files = new Map<string, string>();
  const reached = new Set<string>();
  const targetOf = (source: string): string =>
    join(outdir, "types", relative(PACKAGES, source)).replace(/\.ts$/, ".d.ts");
  const link = (from: string, source: string): string => {
    reached.add(source);
    const path = relative(dirname(from), targetOf(source))
      .replaceAll(sep, "/")
      .replace(/\.d\.ts$/, ".js");
    return path.startsWith(".") ? path : `./${path}`;
  };

  for (const [name, source] of Object.entries(entries)) {
    const path = join(outdir, `${name}.d.ts`);
    files.set(path, `${REFERENCES}export * from "${link(path, source)}";\n`);
  }
  // The set grows while it is walked.
  for (const source of reached) {
    const path = targetOf(source);
    const text = declarations.get(source)?.replace(SPECIFIER, (specifier) => {
      if (specifier.startsWith(".")) return link(path, join(dirname(source), specifier));
      return isSelfContained && specifier.startsWith(SCOPE) ? link(path, resolveScoped(specifier)) : specifier;
    });
    if (text === undefined) throw new Error(`No declarations were emitted for ${source}.`);
    files.set(path, text);
  }
  for (const [path, text] of files) replaceFile(path, text);
  return [...files.keys()];
}

function resolveScoped(specifier: string): string {
  const [name = "", ...subpath] = specifier.slice(SCOPE.length).split("/");
  const source = entriesOf(name)[entryName([".", ...subpath].join("/"))];
  if (source === undefined) throw new Error(`${specifier} is not among its package's exports.`);
  return source;
}
