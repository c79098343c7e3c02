import { randomBytes } from "node:crypto";
import { importTree, NodeKind, type NodeRecord } from "@pocketzoo/core";
import { TreeMachine } from "@pocketzoo/peer/logic";
import { chunksOf, newDiskId } from "@pocketzoo/replication/internals";
import {
  claimDataDir,
  DataDamagedError,
  DirectoryDisk,
  filesOf,
  MANIFEST_NAME,
  readManifest,
  seed,
} from "@pocketzoo/storage";
import { InvalidOptionError } from "@pocketzoo/utilities";
import type { Zxid } from "@pocketzoo/zab";
import { type Contents, type ReplicaCounts, replicaCountsOf, type TreeCounts } from "./contents.ts";
import { refuseFiles } from "./frozen-directory.ts";
import { type Loaded, reportingDamage } from "./loading.ts";
import type { DataOptions } from "./options.ts";

const DATA_FILE_NAME = /^(manifest(\.before-.+)?|(log|snapshot)-.+-\d+)$/;

interface Seeded {
  /** The state that the directory now holds. Every later zxid is higher. */
  readonly zxid: Zxid;
  /** The directory's earlier data. No peer reads or deletes these files. */
  readonly keptFiles: readonly string[];
}

export interface TreeSeedSummary extends Seeded, TreeCounts {
  /** Sessions do not come along, so that no holder of a lock outlives a rollback. */
  readonly droppedEphemerals: number;
}

export type SeedSummary = TreeSeedSummary | (Seeded & ReplicaCounts);

interface Source {
  /** Errors name the source by this path. */
  readonly path: string;
  readonly records: Iterable<NodeRecord>;
  readonly zxid: Zxid;
  /** The highest epoch that the source is known to have promised. */
  readonly acceptedEpoch?: number;
}

/** Runs `act` under the directory's lock, creating the directory if need be. */
export async function withDirectoryLock<Result>(
  options: DataOptions,
  act: (disk: DirectoryDisk) => Result,
): Promise<Result> {
  const disk = new DirectoryDisk(options.dataDir, options.dataLogDir);
  refuseFiles(disk);
  const lock = await claimDataDir(disk);
  try {
    return act(disk);
  } finally {
    lock.release();
  }
}

export function refuseExistingData(disk: DirectoryDisk): void {
  const [found] = dataFiles(disk);
  if (!found) return;
  throw new InvalidOptionError(`${disk.directories[0]} holds data already (${found}). Choose an empty dataDir.`, {
    remedy: { condition: "To replace the data and keep its old files", action: "enable", option: "force" },
  });
}

/** Makes a locked directory the seed of a new ensemble. `path` is the source's, for errors. */
export function seedDirectory(
  disk: DirectoryDisk,
  path: string,
  { machine, checkpoint: { zxid } }: Loaded,
): SeedSummary {
  if (machine instanceof TreeMachine) return seedTree(disk, { path, records: machine.tree.nodes(), zxid });
  return { zxid, ...replicaCountsOf(machine), keptFiles: writeSeed(disk, machine, zxid) };
}

export function seedTree(disk: DirectoryDisk, { path, records, zxid, acceptedEpoch }: Source): TreeSeedSummary {
  let droppedEphemerals = 0;
  function* counted(): Generator<NodeRecord> {
    for (const record of records) {
      if (record.kind === NodeKind.ephemeral) droppedEphemerals++;
      yield record;
    }
  }
  const tree = reportingDamage(path, () => importTree(counted(), zxid));
  const keptFiles = writeSeed(disk, new TreeMachine(tree), zxid, acceptedEpoch);
  return { zxid, nodes: tree.nodeCount, droppedEphemerals, keptFiles };
}

/** Returns the paths of the directory's earlier data. */
function writeSeed(disk: DirectoryDisk, machine: Contents, zxid: Zxid, acceptedEpoch = 0): string[] {
  seed(disk, {
    newDiskId: newDiskId({ randomBytes }),
    zxid,
    acceptedEpoch: Math.max(acceptedEpoch, promisedEpoch(disk)),
    chunks: chunksOf(machine.snapshot()),
  });
  const manifest = readManifest(disk);
  const inUse = [MANIFEST_NAME, ...(manifest ? filesOf(manifest) : [])];
  const kept = dataFiles(disk).filter((name) => !inUse.includes(name));
  return kept.map((name) => disk.locate(name));
}

/** Fencing tokens must also rise past those of the data being replaced, if it can still tell. */
function promisedEpoch(disk: DirectoryDisk): number {
  try {
    return readManifest(disk)?.record.acceptedEpoch ?? 0;
  } catch (error) {
    if (error instanceof DataDamagedError) return 0;
    throw error;
  }
}

function dataFiles(disk: DirectoryDisk): string[] {
  return disk
    .list()
    .filter((name) => DATA_FILE_NAME.test(name))
    .sort();
}
