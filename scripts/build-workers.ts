/**
 * Bundles each worker into one script and embeds it in its package as a string. A worker cannot load TypeScript, and
 * bundlers lose worker files; a string survives both.
 */
import { join } from "node:path";
import type { BuildOptions, Plugin } from "esbuild";
import { type Bundle, bundle, replaceFile, WITHOUT_NATIVE_MSGPACKR } from "./bundle.ts";
import { packageDirectory } from "./workspace.ts";

const DISK = { name: "replication", entry: "node/disk/disk-worker.ts", constant: "DISK_WORKER_SOURCE" };
const PEER = { name: "peer", entry: "worker/peer-worker.ts", constant: "PEER_WORKER_SOURCE" };
/** In this order, since the peer's worker starts the disk's. */
const WORKERS = [DISK, PEER];
const COMMAND_WORKER_FILE = "peer-worker.cjs";

type Worker = typeof DISK;

export const WORKER_SOURCE_FILES: readonly string[] = WORKERS.map(generatedFileOf);

/** Returns the source files that went into the workers. */
export async function buildWorkers(): Promise<string[]> {
  const used: string[] = [];
  for (const worker of WORKERS) {
    const built = await bundleWorker(worker);
    replaceFile(generatedFileOf(worker), `export const ${worker.constant}: string = ${literalOf(built)};\n`);
    used.push(...built.sources);
  }
  return used;
}

/** The command, which nobody bundles again, reads a minified worker from a file. That saves several megabytes. */
export async function writeCommandWorker(directory: string): Promise<Bundle> {
  const disk = await bundleWorker(DISK, { minifyIdentifiers: true });
  const outfile = join(directory, COMMAND_WORKER_FILE);
  const peer = await bundleWorker(PEER, {
    outfile,
    minifyIdentifiers: true,
    plugins: [withSource(DISK, literalOf(disk))],
  });
  for (const [path, text] of peer.files) replaceFile(path, text);
  return peer;
}

/** It is read at the start: a process may start its worker much later, after the package has been upgraded in place. */
export const WITH_COMMAND_WORKER: Plugin = withSource(
  PEER,
  `require("node:fs").readFileSync(new URL("${COMMAND_WORKER_FILE}", import.meta.url), "utf8")`,
);

function bundleWorker({ name, entry }: Worker, options: BuildOptions = {}): Promise<Bundle> {
  return bundle({
    entryPoints: [join(packageDirectory(name), "src", entry)],
    ...WITHOUT_NATIVE_MSGPACKR,
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    ...options,
  });
}

/** Puts an expression in place of a worker's embedded source. */
function withSource(worker: Worker, expression: string): Plugin {
  const contents = `export const ${worker.constant} = ${expression};`;
  return {
    name: "worker-source",
    setup: (build) =>
      build.onLoad({ filter: /worker-source\.ts$/ }, ({ path }) =>
        path === generatedFileOf(worker) ? { contents } : undefined,
      ),
  };
}

function literalOf({ files }: Bundle): string {
  return JSON.stringify([...files.values()].join(""));
}

function generatedFileOf({ name }: Worker): string {
  return join(packageDirectory(name), "src", "generated", "worker-source.ts");
}
