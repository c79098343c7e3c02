/**
 * Bundles each worker into one script and embeds it in the peer package as a string. A worker cannot load TypeScript,
 * and bundlers lose worker files; a string survives both.
 */
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const SOURCE = new URL("../packages/peer/src/", import.meta.url);

async function bundle(name: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(`worker/${name}.ts`, SOURCE))],
    bundle: true,
    write: false,
    platform: "node",
    target: "node20.19",
    // This build of msgpackr does not look for its optional native part.
    conditions: ["browser"],
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
  });
  return JSON.stringify(outputFiles[0]?.text);
}

export async function buildWorkers(): Promise<void> {
  const [peer, disk] = await Promise.all([bundle("peer-worker"), bundle("disk-worker")]);
  mkdirSync(new URL("generated/", SOURCE), { recursive: true });
  writeFileSync(
    new URL("generated/worker-sources.ts", SOURCE),
    `export const PEER_WORKER_SOURCE: string = ${peer};\nexport const DISK_WORKER_SOURCE: string = ${disk};\n`,
  );
}
