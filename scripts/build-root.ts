/** Bundles the `pocketzoo` package into dist/. It carries every dependency, so it installs with none. */
import { join } from "node:path";
import type { BuildOptions } from "esbuild";
import { type Bundle, writeModules } from "./bundle.ts";
import { entriesOf, packageDirectory, ROOT } from "./workspace.ts";

export const DIST: string = join(ROOT, "dist");

const SELF_CONTAINED: BuildOptions = {
  outdir: DIST,
  // Bundled CommonJS code requires Node's modules. Unlike createRequire, this survives an application's bundler.
  banner: { js: "const require = globalThis.process.getBuiltinModule;" },
};

/** The command is bundled apart from the library, so that neither loads what only the other needs. */
export function buildRoot(): Promise<Bundle[]> {
  const cli = join(packageDirectory("cli"), "src", "bin.ts");
  return Promise.all(
    [entriesOf("all"), { cli }].map((entryPoints) => writeModules({ ...SELF_CONTAINED, entryPoints })),
  );
}
