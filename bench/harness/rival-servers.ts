/** Starts the servers of other systems on loopback. Each syncs every write to disk before it answers. */
import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { reservePort } from "../../test/support/ports.ts";
import { inLanes } from "./measure.ts";
import type { Scope } from "./scope.ts";
import { Unavailable } from "./unavailable.ts";

export const LOOPBACK = "127.0.0.1";

const START_MS_MAX = 30_000;
/** Release 3.4 refuses to start on arm64 without this. */
const ETCD_ENVIRONMENT = { ...process.env, ETCD_UNSUPPORTED_ARCH: process.arch };

function checkInstalled(program: string, debianPackage: string): void {
  if (!spawnSync(program, ["--version"], { env: ETCD_ENVIRONMENT }).error) return;
  throw new Unavailable(`${program} is not on the PATH. On Debian or Ubuntu, run "apt-get install ${debianPackage}".`);
}

async function awaitReady(program: string, isReady: () => boolean | Promise<boolean>): Promise<void> {
  for (const endMs = performance.now() + START_MS_MAX; !(await isReady()); await sleep(50)) {
    if (performance.now() > endMs) throw new Error(`${program} did not serve within ${START_MS_MAX / 1000} s.`);
  }
}

/** Resolves with the ports of `count` independent servers. */
export function startRedis(scope: Scope, count: number): Promise<number[]> {
  checkInstalled("redis-server", "redis-server");
  return inLanes(count, 1, async () => {
    const port = await reservePort();
    const options = { bind: LOOPBACK, port, dir: scope.directory(), appendonly: "yes", appendfsync: "always" };
    const flags = Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);
    let log = "";
    scope.spawn("redis-server", flags, { stdio: ["ignore", "pipe", "inherit"] }).stdout?.on("data", (text) => {
      log = (log + text).slice(-1000);
    });
    await awaitReady("redis-server", () => log.includes("Ready to accept connections"));
    return port;
  });
}

/** Resolves with the client ports of one cluster, once each member has a leader. */
export async function startEtcd(scope: Scope, size: number): Promise<number[]> {
  checkInstalled("etcd", "etcd-server");
  const urlOf = (port: number): string => `http://${LOOPBACK}:${port}`;
  const members = await inLanes(size, 1, async (index) => ({
    name: `member-${index}`,
    port: await reservePort(),
    peerUrl: urlOf(await reservePort()),
  }));
  for (const { name, port, peerUrl } of members) {
    const options = {
      name,
      "data-dir": scope.directory(),
      "initial-cluster": members.map((member) => `${member.name}=${member.peerUrl}`).join(),
      "listen-client-urls": urlOf(port),
      "advertise-client-urls": urlOf(port),
      "listen-peer-urls": peerUrl,
      "initial-advertise-peer-urls": peerUrl,
    };
    const flags = Object.entries(options).map(([key, value]) => `--${key}=${value}`);
    scope.spawn("etcd", flags, { stdio: "ignore", env: ETCD_ENVIRONMENT });
  }
  for (const { port } of members) {
    await awaitReady("etcd", async () => (await fetch(`${urlOf(port)}/health`).catch(() => undefined))?.ok === true);
  }
  return members.map(({ port }) => port);
}
