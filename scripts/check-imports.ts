import { readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { folderCycles, peerBoundaryProblems } from "./boundaries.ts";
import { PAGE_SOURCE_FILE } from "./build-page.ts";
import { WORKER_SOURCE_FILES } from "./build-workers.ts";
import { importCycles } from "./import-cycles.ts";
import { clockProblems, importProblems } from "./import-rules.ts";
import { filesUnder, packageDirectory, packageNames, ROOT, readManifest } from "./workspace.ts";

const sources = new Map<string, string>();
const problems: string[] = [];
for (const directory of packageNames().map(packageDirectory)) {
  const dependencies = Object.keys(readManifest(directory).dependencies ?? {});
  for (const path of filesUnder(join(directory, "src"))) {
    if ([...WORKER_SOURCE_FILES, PAGE_SOURCE_FILE].includes(path)) continue;
    const file = relative(join(ROOT, "packages"), path).replaceAll(sep, "/");
    const text = readFileSync(path, "utf8");
    sources.set(file, text);
    problems.push(...importProblems(file, text, dependencies), ...clockProblems(file, text));
  }
}
problems.push(...peerBoundaryProblems(sources), ...folderCycles(sources));
const cycles = importCycles(
  ROOT,
  packageNames().map((name) => join(packageDirectory(name), "src")),
);
if (cycles !== undefined) problems.push(cycles);
console.log(problems.join("\n") || "Every import points the right way.");
process.exitCode = problems.length > 0 ? 1 : 0;
