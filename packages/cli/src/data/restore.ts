import { statSync } from "node:fs";
import { openFile, refuseZooKeeperData, withFile } from "@pocketzoo/storage";
import { InvalidOptionError } from "@pocketzoo/utilities";
import { loadBackup } from "./loading.ts";
import { type DataOptions, ProgressReporter } from "./options.ts";
import { refuseExistingData, type SeedSummary, seedDirectory, withDirectoryLock } from "./seeding.ts";

export interface RestoreOptions extends DataOptions {
  file: string;
  /** Proceeds even if the directory holds data. Its files are kept. */
  force?: boolean | undefined;
}

/** Makes a directory the seed of a new ensemble that starts from a backup. */
export async function restoreDirectory(options: RestoreOptions): Promise<SeedSummary> {
  const path = options.file;
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new InvalidOptionError(`${path} is not a file. Name a backup to restore.`);
  const progress = new ProgressReporter(options.onProgress);
  progress.expect(stats.size);
  return withDirectoryLock(options, (disk) => {
    if (!options.force) {
      refuseExistingData(disk);
      refuseZooKeeperData(disk);
    }
    const loaded = withFile(progress.track(openFile(path, "r")), (file) => loadBackup(file, path));
    const summary = seedDirectory(disk, path, loaded);
    progress.finish();
    return summary;
  });
}
