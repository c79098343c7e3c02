/** The workspace's packages, as their manifests describe them. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT: string = join(import.meta.dirname, "..");
export const SCOPE = "@pocketzoo/";

export interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly license?: string;
  readonly private?: boolean;
  readonly exports: Readonly<Record<string, string>>;
  readonly bin?: Readonly<Record<string, string>>;
  readonly dependencies?: Readonly<Record<string, string>>;
}

export function readManifest(directory: string): Manifest {
  return JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
}

export function packageNames(): string[] {
  return readdirSync(join(ROOT, "packages"), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name);
}

export function packageDirectory(name: string): string {
  return join(ROOT, "packages", name);
}

/** The name that a subpath export is built under. */
export function entryName(subpath: string): string {
  return subpath === "." ? "index" : subpath.slice("./".length);
}

/** The source file of each of a package's exports, by entry name. */
export function entriesOf(name: string): Record<string, string> {
  const directory = packageDirectory(name);
  const exported = Object.entries(readManifest(directory).exports);
  return Object.fromEntries(exported.map(([subpath, file]) => [entryName(subpath), join(directory, file)]));
}

/** Every file under a directory, leaving out installed packages. */
export function filesUnder(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const path = join(directory, entry.name);
    if (entry.name === "node_modules") return [];
    return entry.isDirectory() ? filesUnder(path) : [path];
  });
}
