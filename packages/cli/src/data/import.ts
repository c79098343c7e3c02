import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { InvalidOptionError } from "@pocketzoo/utilities";
import { isFile } from "./frozen-directory.ts";
import { type DataOptions, ProgressReporter } from "./options.ts";
import { refuseExistingData, seedTree, type TreeSeedSummary, withDirectoryLock } from "./seeding.ts";
import { FILE_BYTES_MAX, type SourceFile } from "./zookeeper/files.ts";
import { replay } from "./zookeeper/replay.ts";

export interface ImportOptions extends DataOptions {
  /** ZooKeeper's dataDir. Default: `dataDir`, which converts in place and leaves ZooKeeper's files as they are. */
  sourceDir?: string | undefined;
  /** ZooKeeper's dataLogDir. Default: `sourceDir`, or in place `dataLogDir`. If given, it may hold no log. */
  sourceLogDir?: string | undefined;
  /** Proceeds even if the directory holds Pocketzoo's data. Its files are kept. */
  force?: boolean | undefined;
}

export interface ImportSummary extends TreeSeedSummary {
  /** The snapshot that the import started from, if any. */
  readonly snapshot: string | null;
  /** What is wrong with each newer snapshot. ZooKeeper leaves an unfinished snapshot when it is killed. */
  readonly skippedSnapshots: readonly string[];
  /** How many transactions were replayed from the logs. */
  readonly transactions: number;
}

/** Makes a directory the seed of a new ensemble that starts from the files of a stopped Apache ZooKeeper server. */
export async function importZooKeeper(options: ImportOptions): Promise<ImportSummary> {
  const { dataDir, dataLogDir, sourceDir, sourceLogDir } = options;
  const path = versionDirectory(sourceDir ?? dataDir);
  const logPath = versionDirectory(sourceLogDir ?? sourceDir ?? dataLogDir ?? dataDir);
  const snapshots = filesIn(path, /^snapshot\.([0-9a-f]{1,16})(?:\.gz|\.snappy)?$/);
  const logs = filesIn(logPath, /^log\.([0-9a-f]{1,16})$/);
  if (snapshots.length + logs.length === 0) {
    throw new InvalidOptionError(`${path} holds no ZooKeeper snapshot or log. Name the dataDir of its zoo.cfg.`);
  }
  if (logs.length === 0 && sourceLogDir === undefined) {
    throw new InvalidOptionError(
      `${logPath} holds no ZooKeeper log, so the latest writes would be lost. Name the dataLogDir of its zoo.cfg ` +
        "as the source's log directory, or this same directory to import the snapshot alone.",
    );
  }
  const progress = new ProgressReporter(options.onProgress);
  return withDirectoryLock(options, (disk) => {
    if (!options.force) refuseExistingData(disk);
    const { records, zxid, ...findings } = replay(snapshots, logs, progress);
    const summary = seedTree(disk, { path, records, zxid, acceptedEpoch: acceptedEpochIn(path) });
    progress.finish();
    return { ...summary, ...findings };
  });
}

function versionDirectory(directory: string): string {
  if (!existsSync(directory)) throw new InvalidOptionError(`${directory} does not exist. Name ZooKeeper's directory.`);
  if (isFile(directory)) throw new InvalidOptionError(`${directory} is a file. Name ZooKeeper's directory.`);
  const inner = join(directory, "version-2");
  return existsSync(inner) ? inner : directory;
}

function filesIn(directory: string, pattern: RegExp): SourceFile[] {
  return readdirSync(directory).flatMap((name) => {
    const digits = pattern.exec(name)?.[1];
    if (!digits) return [];
    const path = join(directory, name);
    const bytes = statSync(path).size;
    const read = (): Buffer => {
      if (bytes <= FILE_BYTES_MAX) return readFileSync(path);
      throw new InvalidOptionError(`${path} has ${bytes} bytes, but an import reads at most ${FILE_BYTES_MAX} a file.`);
    };
    return [{ path, zxid: BigInt(`0x${digits}`), bytes, read }];
  });
}

/** A standalone server keeps no such file. */
function acceptedEpochIn(directory: string): number {
  const path = join(directory, "acceptedEpoch");
  return existsSync(path) ? Number(/^\d{1,9}\b/.exec(readFileSync(path, "utf8"))?.[0] ?? 0) : 0;
}
