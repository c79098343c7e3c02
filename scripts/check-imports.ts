import { readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { WORKER_SOURCES_FILE } from "./build-workers.ts";
import { importProblems } from "./import-rules.ts";
import { filesUnder, packageDirectory, packageNames, ROOT, readManifest } from "./workspace.ts";

const problems = packageNames().flatMap((name) => {
  const directory = packageDirectory(name);
  const dependencies = Object.keys(readManifest(directory).dependencies ?? {});
  return filesUnder(join(directory, "src"))
    .filter((path) => path !== WORKER_SOURCES_FILE)
    .flatMap((path) => {
      const file = relative(join(ROOT, "packages"), path).replaceAll(sep, "/");
      return importProblems(file, readFileSync(path, "utf8"), dependencies);
    });
});
console.log(problems.join("\n") || "Every import points the right way.");
process.exitCode = problems.length > 0 ? 1 : 0;
