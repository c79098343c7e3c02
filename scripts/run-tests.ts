/** Runs every file with a given ending, since Node 20 has no test globs: `run-tests.ts ENDING [node:test flags]`. */
import { spawnSync } from "node:child_process";
import { join, relative } from "node:path";
import { filesUnder, ROOT } from "./workspace.ts";

const [ending = ".test.ts", ...flags] = process.argv.slice(2);
const files = ["packages", "test", "examples"]
  .flatMap((directory) => filesUnder(join(ROOT, directory)))
  .filter((path) => path.endsWith(ending))
  .map((path) => relative(ROOT, path));
if (files.length === 0) throw new Error(`No test file ends in ${ending}.`);

const { status } = spawnSync(process.execPath, ["--import", "tsx", "--test", ...flags, ...files], {
  cwd: ROOT,
  stdio: "inherit",
});
process.exitCode = status ?? 1;
