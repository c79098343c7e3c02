import { existsSync, statSync } from "node:fs";
import { fromFailure, type RecoveryAnswer, StoredMachine } from "@pocketzoo/replication/internals";
import { askForRecovery, DataDirLockedError, findHolders } from "@pocketzoo/storage";
import { InvalidOptionError } from "@pocketzoo/utilities";
import { earlier, type Zxid } from "@pocketzoo/zab";
import type { Contents } from "./contents.ts";
import { FrozenDirectory, noData } from "./frozen-directory.ts";
import { loadDirectory } from "./loading.ts";
import { type DataOptions, ProgressReporter } from "./options.ts";
import { type SeedSummary, seedDirectory, withDirectoryLock } from "./seeding.ts";

export interface RecoverOptions extends DataOptions {
  /** With this option, whatever a state machine's `apply` gives for the logged commands at the next start stands. */
  forgetOutcomes?: boolean | undefined;
}

export type RecoverSummary = SeedSummary & {
  /** The writes after this one, up to `zxid`, were kept although this peer never learned that they had committed. */
  readonly committedZxid: Zxid;
};

/** Asks the peer that runs in the directory to recover its ensemble. Resolves with false if none runs there. */
export async function recoverRunning(dataDir: string): Promise<boolean> {
  const [holder] = statSync(dataDir, { throwIfNoEntry: false })?.isDirectory() ? await findHolders(dataDir) : [];
  const answer = holder && (await askForRecovery<RecoveryAnswer>(dataDir, holder.lockPath));
  if (answer?.failure) throw fromFailure(answer.failure);
  return answer !== undefined;
}

/**
 * Makes a stopped survivor's directory the seed of a new ensemble. The whole log counts: the lost peers may have
 * acknowledged writes at its end.
 */
export async function recoverDirectory(options: RecoverOptions): Promise<RecoverSummary> {
  const path = options.dataDir;
  const absent = [path, options.dataLogDir ?? path].find((each) => !existsSync(each));
  if (absent) throw noData(absent);
  const progress = new ProgressReporter(options.onProgress);
  return withDirectoryLock(options, (disk) => {
    const loaded = FrozenDirectory.use(options, (frozen) => loadDirectory(frozen.disk(progress), frozen.manifest));
    const { zxid } = loaded.checkpoint;
    if (zxid === 0n) {
      throw new InvalidOptionError(`${path} holds no writes. Recover from another survivor, or restore a backup.`);
    }
    if (options.forgetOutcomes) forgetOutcomes(loaded.machine, path);
    const summary = seedDirectory(disk, path, loaded);
    progress.finish();
    return { ...summary, committedZxid: earlier(loaded.stored.committed, zxid) };
  }).catch((error: unknown) => {
    if (!options.forgetOutcomes || !(error instanceof DataDirLockedError)) throw error;
    throw new DataDirLockedError(
      `${path} is in use, and outcomes are forgotten only in a stopped replica's data. Stop every replica first.`,
      { cause: error },
    );
  });
}

function forgetOutcomes(machine: Contents, path: string): void {
  if (!(machine instanceof StoredMachine)) {
    throw new InvalidOptionError(
      `${path} holds a tree, and only a state machine's replica has outcomes to forget. Recover it without that option.`,
    );
  }
  machine.forgetOutcomes();
}
