/** What clients notice while a large tree is written out or sent to a new peer. */
import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { DirectoryDisk, readManifest } from "@pocketzoo/storage";
import { until } from "../../test/support/until.ts";
import { Cluster, type Member, ONE_SECOND_TIMEOUT } from "../harness/cluster.ts";
import { prepareLoad, WRITES } from "../harness/load.ts";
import { throughout } from "../harness/measure.ts";
import { createChildren, createRoot } from "../harness/nodes.ts";
import { formatNumber } from "../harness/rows.ts";
import type { Benchmark } from "../harness/run.ts";
import { POCKETZOO } from "../harness/servers.ts";
import { scaled } from "../harness/settings.ts";

/** Resolves once the member has begun and finished another snapshot. */
function nextSnapshot({ id, dataDir }: Member): Promise<unknown> {
  const known = new Set([null, undefined, ...readdirSync(dataDir)]);
  return until(`peer ${id} has a new snapshot`, () => !known.has(readManifest(new DirectoryDisk(dataDir))?.snapshot));
}

export const largeTree: Benchmark = async (scope) => {
  const cluster = await Cluster.start(scope, POCKETZOO, ONE_SECOND_TIMEOUT);
  const leader = await cluster.find("leader");
  const zk = await scope.own(leader.connect());
  const [root, size] = [await createRoot(zk), scaled(1_000_000)];
  await createChildren(zk, root, size);

  const disturb = async (name: string, members: readonly Member[], event: () => Promise<unknown>) => {
    const load = await prepareLoad(scope, members, WRITES);
    const before = await leader.state();
    const outcome = await throughout(event, load);
    const elections = (await leader.state()).epoch - before.epoch;
    const note = `${formatNumber(size)} nodes, ${formatNumber(outcome.value)} writes/s`;
    return [
      {
        name: `${name}, slowest request`,
        unit: "ms",
        ours: { ...outcome, value: outcome.longestMs },
        valueMax: 100,
        note,
      },
      { name: `${name}, elections`, unit: "", ours: { value: elections }, valueMax: 0 },
    ];
  };
  const snapshotting = await disturb("snapshot", cluster.members, () => Promise.all(cluster.members.map(nextSnapshot)));

  const newcomer = await cluster.find("follower");
  await newcomer.kill();
  rmSync(newcomer.dataDir, { recursive: true });
  const syncing = await disturb(
    "new peer",
    cluster.members.filter((member) => member !== newcomer),
    () => newcomer.start(),
  );
  assert.equal((await (await scope.own(newcomer.connect())).exists(root))?.numChildren, size);
  return [...snapshotting, ...syncing];
};
