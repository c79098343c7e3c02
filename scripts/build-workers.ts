/**
 * Bundles each worker into one script and embeds it in its package as a string. A worker cannot load TypeScript, and
 * bundlers lose worker files; a string survives both.
 */
import { join } from "node:path";
import type { BuildOptions, Plugin } from "esbuild";
import { type Bundle, bundle, replaceFile, WITHOUT_NATIVE_MSGPACKR } from "./bundle.ts";
import { packageDirectory } from "./workspace.ts";

/** In this order, since the peer's worker starts the disk's. */
const WORKERS = [
  { name: "replication", entry: "node/disk/disk-worker.ts", constant: "DISK_WORKER_SOURCE" },
  { name: "peer", entry: "worker/peer-worker.ts", constant: "PEER_WORKER_SOURCE" },
];

export const WORKER_SOURCE_FILES: readonly string[] = WORKERS.map(({ name }) => generatedFileOf(name));

function generatedFileOf(name: string): string {
  return join(packageDirectory(name), "src", "generated", "worker-source.ts");
}

function bundleWorker({ name, entry }: (typeof WORKERS)[number], options: BuildOptions = {}): Promise<Bundle> {
  return bundle({
    entryPoints: [join(packageDirectory(name), "src", entry)],
    ...WITHOUT_NATIVE_MSGPACKR,
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    ...options,
  });
}

/** Returns the source files that went into the workers. */
export async function buildWorkers(): Promise<string[]> {
  const used: string[] = [];
  for (const worker of WORKERS) {
    const { name, constant } = worker;
    const { files, sources } = await bundleWorker(worker);
    replaceFile(
      generatedFileOf(name),
      `export const ${constant}: string = ${JSON.stringify([...files.values()].join(""))};\n`,
    );
    used.push(...sources);
  }
  return used;
}

/**
 * For the command, which nobody bundles again: each worker is a file in `directory`, beside the code that starts it. As
 * a string it would be read, parsed and copied by every thread on the way, which takes several megabytes.
 */
export function writeWorkerFiles(directory: string): Promise<Bundle[]> {
  return Promise.all(
    WORKERS.map(async (worker) => {
      const outfile = join(directory, fileNameOf(worker.name));
      const built = await bundleWorker(worker, {
        outfile,
        minifyIdentifiers: true,
        plugins: [workersAsFiles("__dirname")],
      });
      for (const [path, text] of built.files) replaceFile(path, text);
      return built;
    }),
  );
}

/** Replaces each embedded worker by a script that loads its file. `directoryCode` gives that file's directory at run time. */
export function workersAsFiles(directoryCode: string): Plugin {
  return {
    name: "workers-as-files",
    setup: (build) =>
      build.onLoad({ filter: /worker-source\.ts$/ }, ({ path }) => {
        const { name, constant } = WORKERS[WORKER_SOURCE_FILES.indexOf(path)] as (typeof WORKERS)[number];
        const file = `${directoryCode} + "/${fileNameOf(name)}"`;
        return { contents: `export const ${constant} = "require(" + JSON.stringify(${file}) + ")";` };
      }),
  };
}

function fileNameOf(name: string): string {
  return `${name}-worker.cjs`;
}
