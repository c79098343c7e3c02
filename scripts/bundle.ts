import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { ROOT } from "./workspace.ts";

export interface Bundle {
  /** Contents by absolute path. */
  readonly files: ReadonlyMap<string, string>;
  /** The source files whose code is in the bundle. */
  readonly sources: readonly string[];
}

/** Picks the build of msgpackr that does not look for its optional native part. */
export const WITHOUT_NATIVE_MSGPACKR: BuildOptions = { conditions: ["browser"] };

/** Bundles for Node, in memory. */
export async function bundle(options: BuildOptions): Promise<Bundle> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    bundle: true,
    platform: "node",
    target: "node20.19",
    ...options,
    write: false,
    metafile: true,
  });
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  return {
    files: new Map(outputFiles.map(({ path, text }) => [path, text])),
    sources: inputs.filter(([, { bytesInOutput }]) => bytesInOutput > 0).map(([path]) => join(ROOT, path)),
  };
}

/** Writes ES modules that share their common code, so that each class exists once across the entries. */
export async function writeModules(options: BuildOptions): Promise<Bundle> {
  const modules = await bundle({ format: "esm", splitting: true, chunkNames: "chunks/[name]-[hash]", ...options });
  // Chunks go first: a program that starts during a build must find whatever its entry names.
  const isEntry = (path: string): number => Number(dirname(path) === options.outdir);
  for (const [path, text] of [...modules.files].sort(([a], [b]) => isEntry(a) - isEntry(b))) replaceFile(path, text);
  return modules;
}

/** Readers and other builds see the old file or the new one, never a part. */
export function replaceFile(path: string, text: string): void {
  if (existsSync(path) && readFileSync(path, "utf8") === text) return;
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  renameSync(draft, path);
}
