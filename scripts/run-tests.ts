/**
 * Runs every file with a given ending, since Node 20 has no test globs: `run-tests.ts ENDING [node:test flags]`. With
 * `--bundled`, each file is bundled first, which pays where the files are many and short.
 */
import { spawnSync } from "node:child_process";
import { join, relative } from "node:path";
import { bundlePrograms } from "./bundle-programs.ts";
import { filesUnder, ROOT } from "./workspace.ts";

const [ending = ".test.ts", ...options] = process.argv.slice(2);
const sources = ["packages", "test", "examples"]
  .flatMap((directory) => filesUnder(join(ROOT, directory)))
  .filter((path) => path.endsWith(ending));
if (sources.length === 0) throw new Error(`No test file ends in ${ending}.`);

const isBundled = options.includes("--bundled");
const flags = [isBundled ? "--enable-source-maps" : "--import=tsx", ...options.filter((each) => each !== "--bundled")];
const files = (isBundled ? await bundlePrograms(sources) : sources).map((path) => relative(ROOT, path));
const { status } = spawnSync(process.execPath, ["--test", ...flags, ...files], { cwd: ROOT, stdio: "inherit" });
process.exitCode = status ?? 1;
