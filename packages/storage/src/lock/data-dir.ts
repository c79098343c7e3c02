import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { DirectoryDisk } from "../disks/directory-disk.ts";
import { DataDirMismatchError } from "../errors.ts";
import { MANIFEST_NAME } from "../formats/manifest.ts";
import { type DirectoryLock, lockDirectory } from "./lock.ts";

/** Creates the data directory if need be, and locks it. */
export function claimDataDir(disk: DirectoryDisk): Promise<DirectoryLock> {
  disk.makeDirectories();
  return lockDirectory(disk.directories[0] as string);
}

/** Starting empty beside ZooKeeper's data would look like losing it. */
export function refuseZooKeeperData(disk: DirectoryDisk): void {
  if (existsSync(disk.locate(MANIFEST_NAME))) return;
  for (const directory of disk.directories) {
    const found = [directory, join(directory, "version-2")].find(
      (each) =>
        existsSync(each) && readdirSync(each).some((name) => /^(snapshot|log)\.[0-9a-f]+(\.gz|\.snappy)?$/.test(name)),
    );
    if (!found) continue;
    throw new DataDirMismatchError(
      `${found} holds Apache ZooKeeper's data, which Pocketzoo does not read in place. ` +
        'Convert it with "pocketzoo import", or choose an empty dataDir.',
    );
  }
}
