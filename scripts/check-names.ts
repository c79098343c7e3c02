import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { PAGE_SOURCE_FILE } from "./build-page.ts";
import { WORKER_SOURCE_FILES } from "./build-workers.ts";
import { repeatedNames } from "./repeated-names.ts";
import { filesUnder, packageDirectory, packageNames, ROOT } from "./workspace.ts";

const paths = packageNames()
  .flatMap((name) => filesUnder(join(packageDirectory(name), "src")))
  .filter((path) => ![...WORKER_SOURCE_FILES, PAGE_SOURCE_FILE].includes(path));
const problems = repeatedNames(new Map(paths.map((path) => [relative(ROOT, path), readFileSync(path, "utf8")])));
console.log(problems.join("\n") || "Every exported name is declared once.");
process.exitCode = problems.length > 0 ? 1 : 0;
