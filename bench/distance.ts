/** Writes with 0.5 ms between peers and one follower 10 ms away, beside the same with that follower stopped. */
import assert from "node:assert/strict";
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { type Client, connect } from "@pocketzoo/client";
import { reserveAddresses } from "../test/support/ports.ts";
import type { RelayPlan } from "./distance/relay.ts";
import { closedLoop, during, inTurns, pick } from "./harness/measure.ts";
import { checkWrites, createChildren, createRoot, VALUE } from "./harness/nodes.ts";
import type { Row } from "./harness/rows.ts";
import type { Group } from "./harness/run.ts";
import { inRepository, kill, type Scope } from "./harness/scope.ts";
import { settings } from "./harness/settings.ts";
import { Unavailable } from "./harness/unavailable.ts";
import { mapValues } from "./harness/workload.ts";

const DELAYS = { nearMs: 0.5, farMs: 10, farId: 1, peerHost: "127.0.0.2" };
const COST_MAX = 1.1;

type Sessions = Record<"leading" | "following", Client>;

async function startProgram<Reply>(scope: Scope, name: string, options: object): Promise<[ChildProcess, Reply]> {
  const args = [inRepository(`bench/dist/${name}.js`), JSON.stringify(options)];
  const child = scope.spawn(process.execPath, args, { stdio: ["ignore", "inherit", "inherit", "ipc"] });
  return [child, (await once(child, "message"))[0]];
}

/** Resolves with a session on each of the two near peers. */
async function startEnsemble(scope: Scope, isFarStopped: boolean): Promise<Sessions> {
  const peers = await reserveAddresses(3);
  const ports = mapValues(peers, (address) => Number(address.split(":")[1]));
  await startProgram(scope, "relay", { ...DELAYS, ports } satisfies RelayPlan);
  const startPeer = (id: number) =>
    startProgram<{ role: keyof Sessions; clientPort: number }>(scope, "peer", {
      id,
      peers,
      dataDir: scope.directory(),
      listenHost: DELAYS.peerHost,
      clientPort: 0,
    });
  const [[far, { role }], ...near] = await Promise.all([startPeer(DELAYS.farId), startPeer(2), startPeer(3)]);
  assert.equal(role, "following", "the far peer follows");
  if (isFarStopped) await kill(far);
  const sessions = near.map(async ([, each]) => [each.role, await scope.own(connect(`127.0.0.1:${each.clientPort}`))]);
  return Object.fromEntries(await Promise.all(sessions));
}

async function timeWrites(zk: Client, lanes: number, seconds: number) {
  const paths = await createChildren(zk, await createRoot(zk), lanes);
  let writes = 0;
  const figure = await closedLoop(lanes, during(seconds), (lane) => {
    writes++;
    return zk.set(pick(paths, lane), VALUE);
  });
  await checkWrites(zk, paths, writes);
  return { ...figure, value: figure.p50Ms };
}

export const distance: Group = {
  benchmarks: {
    async "far-follower"(scope) {
      if (process.platform !== "linux") throw new Unavailable(`it listens on ${DELAYS.peerHost}, which needs Linux.`);
      const sides = [await startEnsemble(scope, false), await startEnsemble(scope, true)];
      const rows: Row[] = [];
      for (const role of ["following", "leading"] as const) {
        for (const lanes of [100, 1]) {
          for (const side of sides) await timeWrites(side[role], lanes, 2 * settings.seconds);
          const [far, stopped = far] = await inTurns(sides, (side) =>
            timeWrites(side[role], lanes, settings.seconds / 2),
          );
          const name = `${role === "leading" ? "leader" : "follower"}, ${lanes} at a time`;
          const valueMax = Number((stopped.value * COST_MAX).toFixed(2));
          rows.push({ name: `${name}, far`, unit: "ms", ours: far, valueMax });
          rows.push({ name: `${name}, stopped`, unit: "ms", ours: stopped });
        }
      }
      return rows;
    },
  },
};
