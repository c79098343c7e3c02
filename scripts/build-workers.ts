/**
 * Bundles each worker into one script and embeds it in the peer package as a string. A worker cannot load TypeScript,
 * and bundlers lose worker files; a string survives both.
 */
import { join } from "node:path";
import { type Bundle, bundle, replaceFile, WITHOUT_NATIVE_MSGPACKR } from "./bundle.ts";
import { packageDirectory } from "./workspace.ts";

const SOURCE = join(packageDirectory("peer"), "src");
export const WORKER_SOURCES_FILE: string = join(SOURCE, "generated", "worker-sources.ts");

function bundleWorker(name: string): Promise<Bundle> {
  return bundle({
    entryPoints: [join(SOURCE, "worker", `${name}.ts`)],
    ...WITHOUT_NATIVE_MSGPACKR,
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
  });
}

function declare(constant: string, { files }: Bundle): string {
  return `export const ${constant}: string = ${JSON.stringify([...files.values()].join(""))};\n`;
}

/** Returns the source files that went into the workers. */
export async function buildWorkers(): Promise<string[]> {
  const [peer, disk] = await Promise.all([bundleWorker("peer-worker"), bundleWorker("disk-worker")]);
  replaceFile(WORKER_SOURCES_FILE, declare("PEER_WORKER_SOURCE", peer) + declare("DISK_WORKER_SOURCE", disk));
  return [...peer.sources, ...disk.sources];
}
