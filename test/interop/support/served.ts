import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import { connect } from "@pocketzoo/client";
import { freePorts } from "../../support/zookeeper.ts";
import { startProgram } from "./program.ts";
import { ask } from "./raw.ts";

const COMMAND = fileURLToPath(new URL("../../../dist/cli.js", import.meta.url));

/** Three `pocketzoo serve` processes, each with a zoo.cfg as ZooKeeper would have it. */
export async function serveEnsemble(t: TestContext) {
  const root = await mkdtemp(join(tmpdir(), "served-"));
  const ports = await freePorts(9);
  const clientPorts = ports.slice(0, 3);
  const members = clientPorts.map(
    (port, at) => `server.${at + 1}=127.0.0.1:${ports[3 + at]}:${ports[6 + at]};127.0.0.1:${port}`,
  );
  const servers = await Promise.all(
    clientPorts.map(async (port, at) => {
      const dataDir = join(root, `${at + 1}`);
      const file = join(root, `zoo-${at + 1}.cfg`);
      await mkdir(dataDir);
      await writeFile(join(dataDir, "myid"), `${at + 1}\n`);
      await writeFile(
        file,
        [`dataDir=${dataDir}`, "tickTime=2000", "initLimit=10", "syncLimit=5", ...members].join("\n"),
      );
      return { port, program: startProgram(t, process.execPath, [COMMAND, "serve", file]) };
    }),
  );
  const connectString = clientPorts.map((port) => `127.0.0.1:${port}`).join(",");
  t.after(() => rm(root, { recursive: true }));
  for (const port of clientPorts) await (await connect(`127.0.0.1:${port}`, { connectTimeoutMs: 30_000 })).close();

  return {
    connectString,
    /** With SIGKILL. Resolves once it is dead. */
    async killLeader(): Promise<void> {
      for (const { port, program } of servers) {
        if ((await ask(port, "srvr")).includes("Mode: leader")) return program.kill();
      }
      throw new Error("No peer leads.");
    },
  };
}
