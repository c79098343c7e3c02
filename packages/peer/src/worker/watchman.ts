import { statSync } from "node:fs";
import type { DirectoryDisk } from "@pocketzoo/storage";

const CHECK_MS = 1000;

/**
 * Throws, uncaught, once a directory or a file that counts has gone. Writes would still succeed, and be lost with the
 * process. Each thread names the files while it has the store, so none is replaced in the middle of a check.
 */
export function watchFiles(disk: DirectoryDisk, files: () => readonly string[] | undefined): NodeJS.Timeout {
  return setInterval(() => {
    for (const directory of disk.directories) statSync(directory);
    for (const name of files() ?? []) statSync(disk.locate(name));
  }, CHECK_MS);
}
