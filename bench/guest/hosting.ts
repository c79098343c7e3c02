/** What a peer takes from the application that hosts it, and what it needs from it. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { open, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Cluster, ONE_SECOND_TIMEOUT } from "../harness/cluster.ts";
import { followerOf, startEmbedded } from "../harness/embedded.ts";
import { prepareLoad, WRITES } from "../harness/load.ts";
import { closedLoop, during, inTurns, pick, throughout, times } from "../harness/measure.ts";
import { checkWrites, createRoot, VALUE } from "../harness/nodes.ts";
import { formatNumber } from "../harness/rows.ts";
import type { Benchmark } from "../harness/run.ts";
import { inRepository, Scope } from "../harness/scope.ts";
import { POCKETZOO } from "../harness/servers.ts";
import { settings } from "../harness/settings.ts";
import type { HostCommands } from "./host.ts";

const POOL_THREADS = Number(process.env.UV_THREADPOOL_SIZE ?? 4);

type Ask = <Name extends keyof HostCommands>(
  name: Name,
  ...argument: Parameters<HostCommands[Name]>
) => Promise<Awaited<ReturnType<HostCommands[Name]>>>;

function startHost(scope: Scope): Ask {
  const child = scope.spawn(process.execPath, [inRepository("bench/dist/host.js")], {
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  const ended = once(child, "exit").then(() => []);
  return async (name, ...argument) => {
    child.send([name, ...argument]);
    const [answer] = await Promise.race([once(child, "message"), ended]);
    assert.ok(answer, "the host application is still running");
    return answer[0];
  };
}

/** Three peers, of which the first lives in a host application. */
async function startHosted(scope: Scope): Promise<{ cluster: Cluster; ask: Ask }> {
  const cluster = await Cluster.configure(scope, POCKETZOO, ONE_SECOND_TIMEOUT);
  const { id, dataDir, port } = pick(cluster.members, 0);
  const peers = Object.fromEntries(cluster.members.map((member) => [member.id, member.address]));
  const ask = startHost(scope);
  const others = cluster.members.slice(1).map((member) => member.start());
  await Promise.all([ask("host", { id, dataDir, clientPort: port, peers }), ...others]);
  return { cluster, ask };
}

export const idle: Benchmark = async (scope) => {
  const alone = startHost(scope);
  await alone("host", { dataDir: scope.directory() });
  const { ask } = await startHosted(scope);
  await sleep(settings.seconds * 1000);
  const usages = await Promise.all([alone, ask].map((each) => each("usage", settings.seconds * 4)));
  return ["idle, alone", "idle, one of three"].map((name, index) => ({
    name,
    unit: "% core",
    ours: { value: pick(usages, index).process },
    valueMax: 1,
  }));
};

/** Each round is a new process, as a test run is. */
export const firstWrite: Benchmark = async () => {
  const [ours] = await inTurns([startHost], (start) =>
    Scope.run(async (scope) => ({ value: await start(scope)("firstWrite") })),
  );
  return [{ unit: "ms", ours, valueMax: 100 }];
};

export const othersTraffic: Benchmark = async (scope) => {
  const { cluster, ask } = await startHosted(scope);
  const load = await prepareLoad(scope, cluster.members, WRITES);
  const quiet = await ask("usage", settings.seconds);
  const measuring = ask("usage", settings.seconds);
  const { value } = await throughout(() => measuring, load);
  const note = `under ${formatNumber(value)} writes/s`;
  return [
    { name: "host's thread, no traffic", unit: "% busy", ours: { value: quiet.thread } },
    { name: "host's thread, others' traffic", unit: "% busy", ours: { value: (await measuring).thread }, note },
  ];
};

/** Opening a pipe that has no writer holds a pool thread without using the processor. */
async function withPoolBlocked<Result>(pipe: string, work: () => Promise<Result>): Promise<Result> {
  const readers = times(POOL_THREADS, () => open(pipe, "r"));
  let isBlocked = true;
  const probe = stat(pipe).then(() => {
    isBlocked = false;
  });
  try {
    const result = await work();
    assert.ok(isBlocked, "the pool was blocked throughout");
    return result;
  } finally {
    const writer = openSync(pipe, "r+");
    await Promise.all([probe, ...readers.map(async (reader) => (await reader).close())]);
    closeSync(writer);
  }
}

export const blockedPool: Benchmark = async (scope) => {
  const pipe = join(scope.directory(), "pipe");
  execFileSync("mkfifo", [pipe]);
  const zk = await followerOf(await startEmbedded(scope)).connect();
  const path = await createRoot(zk);
  let writes = 0;
  const measure = () => closedLoop(1, during(settings.seconds / 2), () => zk.set(path, VALUE, { version: writes++ }));
  await measure();
  const [free, blocked = free] = await inTurns([measure, () => withPoolBlocked(pipe, measure)], (side) => side());
  await checkWrites(zk, [path], writes);
  return [
    { name: "commits, libuv pool free", unit: "writes/s", ours: free },
    { name: "commits, libuv pool blocked", unit: "writes/s", ours: blocked },
  ];
};
