/** Jobs on whole trees, for which ZooKeeper has no counterpart. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { backUpDirectory, importZooKeeper, restoreDirectory } from "@pocketzoo/cli/data";
import type { Client } from "@pocketzoo/client";
import { startPeer } from "@pocketzoo/peer";
import { Cluster } from "../harness/cluster.ts";
import { pick } from "../harness/measure.ts";
import { createChildren, createRoot } from "../harness/nodes.ts";
import type { Scope } from "../harness/scope.ts";
import { ZOOKEEPER } from "../harness/servers.ts";
import type { Job } from "../harness/workload.ts";

export const TREE_NODES = 20_000;

async function fill(zk: Client, size: number): Promise<void> {
  await createChildren(zk, await createRoot(zk), size);
  await zk.close();
}

/** A stopped peer's directory. */
async function storedTree(scope: Scope, size: number): Promise<string> {
  const dataDir = scope.directory();
  const peer = await scope.own(startPeer({ dataDir }));
  await fill(await peer.connect(), size);
  await peer.close();
  return dataDir;
}

function copying(size: number, copy: () => Promise<{ readonly nodes: number }>): Job {
  return { run: async () => assert.ok((await copy()).nodes > size, "the copy holds every node") };
}

export const DATA_TOOLS: Record<string, (scope: Scope, size: number) => Promise<Job>> = {
  async backup(scope, size) {
    const options = { dataDir: await storedTree(scope, size), file: join(scope.directory(), "backup"), force: true };
    return copying(size, () => backUpDirectory(options));
  },

  async restore(scope, size) {
    const file = join(scope.directory(), "backup");
    await backUpDirectory({ dataDir: await storedTree(scope, size), file });
    return copying(size, () => restoreDirectory({ file, dataDir: scope.directory() }));
  },

  async import(scope, size) {
    const source = pick((await Cluster.start(scope, ZOOKEEPER, { voters: 1 })).members, 0);
    await fill(await source.connect(), size);
    await source.kill();
    return copying(size, () => importZooKeeper({ sourceDir: source.dataDir, dataDir: scope.directory() }));
  },
};
