/** `npm run soak -- --minutes N` churns three processes, and fails unless their memory and disk use stay flat. */
import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { checkInteger } from "@pocketzoo/utilities";
import { DEFAULT_LIMITS } from "@pocketzoo/zab";
import type { PeerProcess } from "../support/peer-process.ts";
import { ProcessEnsemble } from "../support/process-ensemble.ts";
import { until } from "../support/until.ts";
import { Churn } from "./churn.ts";

const MIB = 1024 * 1024;
const LANES = 2;
const SAMPLE_MS = 250;
/** Just short of where a snapshot is cut, so that a sample is sure to see it. */
const FULL_LOG_MIB = DEFAULT_LIMITS.snapshotLogBytes / MIB - 2;
/** Both are sawtooths, so their peaks are compared. A peak on disk varies by a log segment of 16 MiB. */
const GROWTH_MIB_MAX = { memory: 24, disk: 24 };
/** Each takes a third of the time. The last is compared with the other two. */
const PERIODS = ["warm-up", "earlier", "later"];

function diskBytes({ options: { dataDir } }: PeerProcess) {
  const sizes = readdirSync(dataDir).map((name) => statSync(join(dataDir, name), { throwIfNoEntry: false })?.size ?? 0);
  return sizes.reduce((total, size) => total + size, 0);
}

/** Goes on past the duration until each log has once been full, so that even a slow run's warm-up holds a peak. */
async function peaksOver(durationMs: number, peers: PeerProcess[], diskMibMin: number) {
  const peaks = peers.map(() => ({ memory: 0, disk: 0 }));
  const endMs = performance.now() + durationMs;
  while (performance.now() < endMs || peaks.some(({ disk }) => disk < diskMibMin)) {
    await sleep(SAMPLE_MS);
    for (const [index, peer] of peers.entries()) {
      const peak = peaks[index];
      peak.memory = Math.max(peak.memory, Math.round((await peer.call<number>("residentBytes")) / MIB));
      peak.disk = Math.max(peak.disk, Math.round(diskBytes(peer) / MIB));
    }
  }
  return peaks;
}

async function holdings(peer: PeerProcess) {
  const { znodes, ephemerals, sessions, watches, connections, pendingRequests } = await peer.metrics();
  return JSON.stringify({ znodes, ephemerals, sessions, watches, connections, pendingRequests });
}

const { values } = parseArgs({ options: { minutes: { type: "string", default: "20" } } });
const periodMs = (checkInteger("--minutes", Number(values.minutes), 2) * 60_000) / PERIODS.length;

const ensemble = await ProcessEnsemble.onLoopback(3, { sweepIntervalMs: 1000 });
const churn = new Churn(ensemble.connectString);
try {
  await ensemble.start();
  const idle = await holdings(ensemble.peers[0]);
  const driving = Promise.all(Array.from({ length: LANES }, () => churn.drive()));

  const peaks = {};
  for (const period of PERIODS) {
    const diskMibMin = period === "warm-up" ? FULL_LOG_MIB : 0;
    peaks[period] = await Promise.race([peaksOver(periodMs, ensemble.peers, diskMibMin), driving]);
    const figures = peaks[period].map(({ memory, disk }) => `${memory}/${disk}`).join(", ");
    console.log(`${period}: peak MiB in memory/on disk ${figures}; ${churn.visits} sessions so far`);
  }
  churn.isRunning = false;
  await driving;

  for (const [index, peer] of ensemble.peers.entries()) {
    for (const [resource, growthMax] of Object.entries(GROWTH_MIB_MAX)) {
      const [warmUp, earlier, later] = PERIODS.map((period) => peaks[period][index][resource]);
      const growth = later - Math.max(warmUp, earlier);
      assert.ok(growth <= growthMax, `Peer ${peer.id}'s ${resource} use grew by ${growth} MiB.`);
    }
    await until(`peer ${peer.id} is back at ${idle}`, async () => (await holdings(peer)) === idle);
  }
  console.log(`Flat, and nothing is left of ${churn.visits} sessions (${churn.interruptions} were interrupted).`);
} finally {
  churn.isRunning = false;
  await ensemble.close();
}
