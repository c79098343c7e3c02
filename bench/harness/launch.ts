import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Plugin } from "esbuild";
import { DIST } from "../../scripts/build-root.ts";
import { bundle, replaceFile } from "../../scripts/bundle.ts";
import { ROOT } from "../../scripts/workspace.ts";
import { refuse, settings } from "./settings.ts";
import { slowSyncEnvironment } from "./slow-sync.ts";

const BENCH = join(ROOT, "bench");

/** Whatever a user imports from `pocketzoo`, the benchmarks take from the same built files. */
const FROM_DIST: Plugin = {
  name: "from-dist",
  setup(build) {
    build.onResolve({ filter: /^@pocketzoo\/(client|peer|peer\/http|recipes|testing)$/ }, ({ path, importer }) => {
      if (!importer.startsWith(BENCH)) return undefined;
      const file = join(DIST, `${/(testing|http)$/.exec(path)?.[0] ?? "index"}.js`);
      return { path: pathToFileURL(file).href, external: true };
    });
  },
};

/** The servers inherit it, and embedded peers run in it. */
function environment(): NodeJS.ProcessEnv {
  try {
    return settings.syncMs > 0 ? slowSyncEnvironment(settings.syncMs) : process.env;
  } catch (error) {
    refuse(`--sync-ms: ${(error as Error).message}`);
  }
}

/** Builds the product and a benchmark program, and runs that in plain Node, where tsx's transforms cannot slow it. */
export async function launch(entry: string): Promise<void> {
  await import("../../scripts/build.ts");
  const name = entry.replace("/", "-").replace(/\.ts$/, "");
  const outdir = join(BENCH, "dist");
  const { files } = await bundle({
    entryPoints: {
      [name]: join(BENCH, entry),
      host: join(BENCH, "guest", "host.ts"),
      "lock-application": join(BENCH, "locks", "application.ts"),
      "queue-application": join(BENCH, "queue", "application.ts"),
      peer: join(BENCH, "distance", "peer.ts"),
      relay: join(BENCH, "distance", "relay.ts"),
    },
    outdir,
    format: "esm",
    // The build of msgpackr that the peer's workers carry.
    conditions: ["browser"],
    external: ["benny", "bullmq", "etcd3", "ioredis", "redlock", "node-zookeeper-client"],
    plugins: [FROM_DIST],
  });
  for (const [path, text] of files) replaceFile(path, text);

  const child = spawn(process.execPath, [join(outdir, `${name}.js`), ...process.argv.slice(2)], {
    stdio: "inherit",
    env: environment(),
  });
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
  const [code] = await once(child, "exit");
  process.exitCode = code ?? 1;
}
