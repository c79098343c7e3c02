/** Pocketzoo as a guest in someone's process, and on someone's disk. */
import { blockedPool, firstWrite, idle, othersTraffic } from "./guest/hosting.ts";
import { largeTree } from "./guest/large-tree.ts";
import { slowDiskReads, slowDiskWrites } from "./guest/slow-disk.ts";
import type { Group } from "./harness/run.ts";

export const guest: Group = {
  benchmarks: {
    idle,
    "first-write": firstWrite,
    "others-traffic": othersTraffic,
    "blocked-pool": blockedPool,
    "slow-fsync-reads": slowDiskReads,
    "slow-fsync-writes": slowDiskWrites,
    "large-tree": largeTree,
  },
};
