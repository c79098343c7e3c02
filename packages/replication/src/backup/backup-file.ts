import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { link, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { syncDirectory } from "@pocketzoo/storage";
import { InvalidOptionError } from "@pocketzoo/utilities";
import type { Zxid } from "@pocketzoo/zab";
import type { BackupPart } from "./backup-stream.ts";

const BAD_PATH_CODES = ["EACCES", "EISDIR", "ELOOP", "ENAMETOOLONG", "ENOENT", "ENOTDIR", "EPERM", "EROFS"];

export interface BackupOptions {
  signal?: AbortSignal | undefined;
}

export interface Backup {
  /** The backup holds exactly the writes up to this one. */
  readonly zxid: Zxid;
  readonly bytes: number;
}

export interface BackupFileOptions extends BackupOptions {
  /** Whether to replace an existing file. Undefined if the caller offers no such option. */
  force?: boolean | undefined;
}

/** Resolves with the file's size. It appears under its name only when it is whole and durable. */
export async function writeBackupFile(
  path: string,
  read: () => BackupPart | Promise<BackupPart>,
  { force, signal }: BackupFileOptions,
): Promise<number> {
  const draft = `${path}.${randomUUID()}.part`;
  let total = 0;
  try {
    const file = await open(draft, "wx", 0o600);
    try {
      for (let isDone = false; !isDone; ) {
        signal?.throwIfAborted();
        const { bytes, isLast } = await read();
        await file.appendFile(bytes);
        total += bytes.length;
        isDone = isLast;
      }
      await file.datasync();
    } finally {
      await file.close();
    }
    await (force ? rename : link)(draft, path);
    syncDirectory(dirname(path));
    return total;
  } catch (error) {
    const code = (error as NodeJS.ErrnoException | null)?.code ?? "";
    if (code === "EEXIST") throw backupExists(path, force);
    if (!BAD_PATH_CODES.includes(code)) throw error;
    throw new InvalidOptionError(
      `Cannot write ${path} (${code}). Name a file in a directory that exists and is writable.`,
    );
  } finally {
    if (existsSync(draft)) await rm(draft);
  }
}

export function backupExists(path: string, force: BackupFileOptions["force"]): InvalidOptionError {
  return new InvalidOptionError(`${path} exists already. Choose a new name for the backup.`, {
    remedy: force === undefined ? undefined : { condition: "To replace it", action: "enable", option: "force" },
  });
}
