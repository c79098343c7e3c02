/** Owns what a benchmark opens, so that no process or file outlives it, however it ends. */
import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { refuse } from "./settings.ts";

const TMPFS_TYPE = 0x01021994;
const scratch = mkdtempSync(join(tmpdir(), "pocketzoo-bench-"));
const children = new Set<ChildProcess>();

process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
if (statfsSync(scratch).type === TMPFS_TYPE)
  refuse(`${tmpdir()} is in memory, where fsync is free. Set TMPDIR to a disk.`);

/** The path of a file in the repository. This code runs from bench/dist. */
export function inRepository(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export async function kill(child: ChildProcess): Promise<void> {
  if (children.has(child) && child.kill("SIGKILL")) await once(child, "exit");
}

export class Scope {
  readonly #cleanUps: (() => unknown)[] = [];

  /** Runs `work`, then undoes all that it opened, newest first. */
  static async run<Result>(work: (scope: Scope) => Promise<Result>): Promise<Result> {
    const scope = new Scope();
    return work(scope).finally(() => scope.close());
  }

  defer(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  async own<Resource extends { close(): unknown }>(opening: Promise<Resource>): Promise<Resource> {
    const resource = await opening;
    this.defer(() => resource.close());
    return resource;
  }

  directory(): string {
    const path = mkdtempSync(join(scratch, "data-"));
    this.defer(() => rmSync(path, { recursive: true, force: true }));
    return path;
  }

  spawn(command: string, commandArguments: readonly string[], options: SpawnOptions): ChildProcess {
    const child = spawn(command, commandArguments, options);
    children.add(child.once("exit", () => children.delete(child)));
    this.defer(() => kill(child));
    return child;
  }

  async close(): Promise<void> {
    while (this.#cleanUps.length > 0) await this.#cleanUps.pop()?.();
  }
}

/** Lasts until the last benchmark has run. */
export const wholeRun = new Scope();

/** Something costly that several benchmarks use. The first to ask opens it. */
export function shared<Value>(open: (scope: Scope) => Promise<Value>): () => Promise<Value> {
  let opening: Promise<Value> | undefined;
  return () => (opening ??= open(wholeRun));
}
