import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Cluster, ONE_SECOND_TIMEOUT } from "./harness/cluster.ts";
import { closedLoop, Latencies, pick, throughout } from "./harness/measure.ts";
import { countWrites, createChildren, createRoot, VALUE } from "./harness/nodes.ts";
import type { Group } from "./harness/run.ts";
import { Scope } from "./harness/scope.ts";
import { POCKETZOO } from "./harness/servers.ts";
import { settings } from "./harness/settings.ts";

const IN_FLIGHT = 50;

/** Writes through a follower while the leader is killed, then brings that peer back. */
async function killLeader(scope: Scope, cluster: Cluster): Promise<{ longestMs: number; failures: number }> {
  const [leader, follower] = [await cluster.find("leader"), await cluster.find("follower")];
  const { epoch } = await leader.state();
  const zk = await scope.own(follower.connect());
  const paths = await createChildren(zk, await createRoot(zk), IN_FLIGHT);
  const waits = new Latencies();
  let failures = 0;
  const write = (lane: number) => zk.set(pick(paths, lane), VALUE).catch(() => failures++);
  const crash = async (): Promise<void> => {
    await sleep(settings.seconds * 250);
    await leader.kill();
    await sleep(settings.seconds * 250);
  };
  await throughout(crash, (running) => closedLoop(IN_FLIGHT, running, write, waits));

  await leader.start();
  assert.ok((await follower.state()).epoch > epoch, "there was an election");
  const applied = await countWrites(await scope.own(leader.connect()), paths);
  assert.ok(applied >= waits.count - failures && applied <= waits.count, "no write is lost or applied twice");
  return { longestMs: waits.longestMs, failures };
}

export const failover: Group = {
  benchmarks: {
    async "kill-leader"(scope) {
      const cluster = await Cluster.start(scope, POCKETZOO, ONE_SECOND_TIMEOUT);
      const kills = [];
      while (kills.length < settings.rounds) kills.push(await Scope.run((round) => killLeader(round, cluster)));
      const waitsMs = kills.map(({ longestMs }) => longestMs);
      const failed = kills.reduce((sum, { failures }) => sum + failures, 0);
      const note = `each kill: ${waitsMs.map(Math.round).join(", ")}`;
      return [
        {
          name: `longest wait, ${IN_FLIGHT} in flight`,
          unit: "ms",
          ours: { value: Math.max(...waitsMs) },
          valueMax: 100,
          note,
        },
        { name: "failed writes", unit: "writes", ours: { value: failed }, valueMax: 0 },
      ];
    },
  },
};
