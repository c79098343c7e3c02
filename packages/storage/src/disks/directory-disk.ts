import {
  closeSync,
  fdatasyncSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  statfsSync,
  statSync,
  writeSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Disk, type DiskFile, type FileIdentity, isSegmentName, type Volume, withFile } from "./disk.ts";
import { ifFree, isWindows, whenFree } from "./windows.ts";

const PRIVATE_FILE = 0o600;
const PRIVATE_DIRECTORY = 0o700;

/** Real files, readable by their owner alone. The log may live in a directory of its own. */
export class DirectoryDisk implements Disk {
  readonly #dataDir: string;
  readonly #logDir: string;
  /** On Windows a removed file stays while another program has it open. These are hidden, and removed again. */
  readonly #lingering = new Set<string>();

  constructor(dataDir: string, logDir: string = dataDir) {
    this.#dataDir = resolve(dataDir);
    this.#logDir = resolve(logDir);
  }

  get isLogApart(): boolean {
    return this.#logDir !== this.#dataDir;
  }

  get directories(): string[] {
    return [...new Set([this.#dataDir, this.#logDir])];
  }

  /** Creates whichever directories are missing, durably. */
  makeDirectories(): void {
    for (const directory of this.directories) {
      const first = mkdirSync(directory, { recursive: true, mode: PRIVATE_DIRECTORY });
      for (let made = directory; first && made.length >= first.length; made = dirname(made)) syncParent(made);
    }
  }

  locate(name: string): string {
    return join(this.#directoryOf(name), name);
  }

  list(): string[] {
    const names = this.directories.flatMap((directory) =>
      readdirSync(directory).filter((name) => this.#directoryOf(name) === directory),
    );
    for (const name of this.#lingering) {
      if (names.includes(name)) this.remove(name);
      else this.#lingering.delete(name);
    }
    return names.filter((name) => !this.#lingering.has(name));
  }

  create(name: string): DiskFile {
    this.#lingering.delete(name);
    return openFile(this.locate(name), "w+");
  }

  open(name: string): DiskFile {
    return openFile(this.locate(name), "r+");
  }

  rename(from: string, to: string): void {
    whenFree(() => renameSync(this.locate(from), this.locate(to)));
    this.#lingering.delete(to);
    // In place of syncing the directory: NTFS writes its journal up to a file's last change when the file is synced.
    if (isWindows()) withFile(this.open(to), (file) => file.sync());
  }

  remove(name: string): void {
    if (isWindows()) this.#lingering.add(name);
    ifFree(() => rmSync(this.locate(name), { force: true }));
  }

  syncNames(): void {
    for (const directory of this.directories) syncDirectory(directory);
  }

  /**
   * Inode numbers are reused, so the times of creation count too. Without those, Node reports the last change or 0.
   * Windows gives a renamed file the time of the one that it replaces, but NTFS does not reuse its numbers.
   */
  identify(name: string): FileIdentity {
    const directory = statSync(this.#directoryOf(name), { bigint: true });
    const hasBirthTimes = !isWindows() && directory.birthtimeNs !== 0n && directory.birthtimeNs !== directory.ctimeNs;
    return [directory, statSync(this.locate(name), { bigint: true })].flatMap(({ ino, birthtimeNs }) => [
      `${ino}`,
      hasBirthTimes ? `${birthtimeNs}` : null,
    ]);
  }

  measure(names: readonly string[]): { data: Volume; log: Volume } {
    const volumeOf = (directory: string): Volume => {
      const { bavail, blocks, bsize } = statfsSync(directory);
      const here = names.filter((name) => this.#directoryOf(name) === directory);
      return {
        // A file system that has no size, such as ramfs, reports no blocks.
        freeBytes: blocks === 0 ? Number.MAX_SAFE_INTEGER : bavail * bsize,
        usedBytes: here.reduce((sum, name) => sum + (ifFree(() => statSync(this.locate(name)).size) ?? 0), 0),
      };
    };
    const data = volumeOf(this.#dataDir);
    return { data, log: this.isLogApart ? volumeOf(this.#logDir) : data };
  }

  #directoryOf(name: string): string {
    return isSegmentName(name) ? this.#logDir : this.#dataDir;
  }
}

export function openFile(path: string, flags: "r" | "r+" | "w+" | "wx"): DiskFile {
  const descriptor = whenFree(() => openSync(path, flags, PRIVATE_FILE));
  return {
    size: () => fstatSync(descriptor).size,
    read(offset, length) {
      const bytes = Buffer.allocUnsafeSlow(length);
      let done = 0;
      for (let count = 1; count > 0 && done < length; done += count) {
        count = readSync(descriptor, bytes, done, length - done, offset + done);
      }
      return bytes.subarray(0, done);
    },
    write(offset, bytes) {
      for (let done = 0; done < bytes.length; ) {
        done += writeSync(descriptor, bytes, done, bytes.length - done, offset + done);
      }
    },
    truncate: (size) => ftruncateSync(descriptor, size),
    sync: () => fdatasyncSync(descriptor),
    close: () => closeSync(descriptor),
  };
}

/**
 * The parent may be out of bounds, by its mode or under `node --permission`. The new directory itself is synced before
 * anything in it counts, which on a journalling file system makes its name durable too.
 */
function syncParent(path: string): void {
  try {
    syncDirectory(dirname(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "EACCES" && code !== "ERR_ACCESS_DENIED") throw error;
  }
}

export function syncDirectory(path: string): void {
  // Windows refuses to sync a directory that is open for reading.
  if (isWindows()) return;
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
