import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "./bundle.ts";
import { readManifest } from "./workspace.ts";

const INSTALLED_PACKAGE = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

/** Writes the licence of each third-party package that has code among the bundled sources. Returns the file's path. */
export function writeNotices(sources: readonly string[], outdir: string): string {
  const directories = new Set(sources.flatMap((source) => INSTALLED_PACKAGE.exec(source)?.[0] ?? []));
  const path = join(outdir, "THIRD-PARTY-NOTICES.txt");
  const sections = ["This package bundles the software below.", ...[...directories].map(noticeOf).sort()];
  replaceFile(path, `${sections.join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
  return path;
}

function noticeOf(directory: string): string {
  const { name, version } = readManifest(directory);
  const files = readdirSync(directory).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (files.length === 0) throw new Error(`${name} has no licence file, so its code cannot be bundled.`);
  const texts = files.map((file) => readFileSync(join(directory, file), "utf8").trim());
  return [`${name} ${version}`, ...texts].join("\n\n");
}
