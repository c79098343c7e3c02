/**
 * Turns programs of the workspace into single files. Under tsx a program spends about a second on loading the source,
 * and names every closure as it is made.
 */
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin, transform } from "esbuild";
import { ROOT, SCOPE } from "./workspace.ts";

const CACHE = join(ROOT, "node_modules", ".cache");

/** Other packages, and the built one, are loaded from where they are installed. */
const ONLY_SOURCE: Plugin = {
  name: "only-source",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[\w@][^:]*$/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData || path.startsWith(SCOPE)) return undefined;
      const found = await bundler.resolve(path, { kind, resolveDir, pluginData: true });
      return { path: found.path, errors: found.errors, external: true };
    }),
};

/** Each module goes on finding the files that lie beside its source. */
const OWN_LOCATIONS: Plugin = {
  name: "own-locations",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const source = readFileSync(path, "utf8");
      if (!source.includes("import.meta")) return undefined;
      if (/import\.meta\.resolve/.test(source))
        throw new Error("A bundle would resolve from its own folder. Use import.meta.url.");
      const define = {
        "import.meta.dirname": JSON.stringify(dirname(path)),
        "import.meta.filename": JSON.stringify(path),
        "import.meta.url": JSON.stringify(pathToFileURL(path)),
      };
      const { code } = await transform(source, { loader: "ts", define, sourcefile: path, sourcemap: "inline" });
      return { contents: code };
    }),
};

/** Returns the bundles' paths, in the same order. They are deleted when this process ends. */
export async function bundlePrograms(programs: readonly string[]): Promise<string[]> {
  mkdirSync(CACHE, { recursive: true });
  const outdir = mkdtempSync(join(CACHE, "bundled-"));
  process.on("exit", () => rmSync(outdir, { recursive: true }));
  await build({
    entryPoints: [...programs],
    outdir,
    outbase: ROOT,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    platform: "node",
    target: "node20.19",
    conditions: [],
    format: "esm",
    sourcemap: true,
    sourcesContent: false,
    plugins: [ONLY_SOURCE, OWN_LOCATIONS],
  });
  return programs.map((program) => join(outdir, relative(ROOT, program).replace(/\.ts$/, ".mjs")));
}
