import { existsSync, statSync } from "node:fs";
import {
  copyOpenSegment,
  DataDamagedError,
  DirectoryDisk,
  type Disk,
  type DiskFile,
  filesOf,
  MANIFEST_NAME,
  type Manifest,
  openFile,
  readManifest,
  sourceOf,
} from "@pocketzoo/storage";
import { InvalidOptionError } from "@pocketzoo/utilities";
import { reportingDamage } from "./loading.ts";
import type { DataOptions, ProgressReporter } from "./options.ts";

const ATTEMPTS_MAX = 20;

/** Opens every file for reading only. */
class ReadOnlyDirectory extends DirectoryDisk {
  override open(name: string): DiskFile {
    return openFile(this.locate(name), "r");
  }
}

function refuse(): never {
  throw new TypeError("A frozen directory cannot be changed.");
}

/**
 * A data directory as of one moment, taken without its lock and without writing to it. A running peer never changes a
 * snapshot, so holding that open keeps it readable after a purge. Segments are appended to and reused, so they are copied.
 */
export class FrozenDirectory {
  readonly manifest: Manifest;
  readonly #directory: DirectoryDisk;
  readonly #files = new Map<string, DiskFile>();

  private constructor(directory: DirectoryDisk) {
    const path = directory.locate(MANIFEST_NAME);
    const manifest = reportingDamage(path, () => readManifest(directory));
    if (!manifest) throw noData(directory.directories[0]);
    this.manifest = manifest;
    this.#directory = directory;
    try {
      for (const name of reportingDamage(path, () => filesOf(manifest))) {
        const file = directory.open(name);
        this.#files.set(name, file);
        if (name === manifest.snapshot) continue;
        const bytes = name === manifest.openSegment ? copyOpenSegment(file) : file.read(0, file.size());
        this.#files.set(name, { ...file, ...sourceOf(bytes) });
        // A segment gives up its name for good before it is written over. If this finds it, the copy is of one segment.
        statSync(directory.locate(name));
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Lends out the directory as it is now. */
  static use<Result>({ dataDir, dataLogDir }: DataOptions, use: (frozen: FrozenDirectory) => Result): Result {
    const directory = new ReadOnlyDirectory(dataDir, dataLogDir);
    refuseFiles(directory);
    const absent = directory.directories.find((each) => !existsSync(each));
    if (absent) throw noData(absent);
    const frozen = FrozenDirectory.#take(directory);
    try {
      return use(frozen);
    } finally {
      frozen.close();
    }
  }

  /** A file can be purged or reused between the reading of the manifest and its own. A lost one stays missing. */
  static #take(directory: DirectoryDisk): FrozenDirectory {
    for (let attempt = 1; ; attempt++) {
      try {
        return new FrozenDirectory(directory);
      } catch (error) {
        const { code, path } = error as NodeJS.ErrnoException;
        if (code !== "ENOENT" && !(error instanceof DataDamagedError)) throw error;
        if (attempt < ATTEMPTS_MAX) continue;
        if (code !== "ENOENT") throw error;
        throw new DataDamagedError(`${path} is missing.`, {
          remedy: { condition: "If the log has a directory of its own", action: "set", option: "dataLogDir" },
        });
      }
    }
  }

  get bytes(): number {
    return [...this.#files.values()].reduce((sum, file) => sum + file.size(), 0);
  }

  disk(progress?: ProgressReporter): Disk {
    progress?.expect(this.bytes);
    return {
      locate: (name) => this.#directory.locate(name),
      list: () => [...this.#files.keys()],
      open: (name) => {
        const file = { ...(this.#files.get(name) as DiskFile), close() {} };
        return progress?.track(file) ?? file;
      },
      create: refuse,
      rename: refuse,
      remove: refuse,
      syncNames: refuse,
    };
  }

  private close(): void {
    for (const file of this.#files.values()) file.close();
  }
}

export function isFile(path: string): boolean {
  return existsSync(path) && !statSync(path).isDirectory();
}

export function refuseFiles({ directories }: DirectoryDisk): void {
  const file = directories.find(isFile);
  if (file) throw new InvalidOptionError(`${file} is a file. Name a data directory.`);
}

export function noData(directory: string | undefined): InvalidOptionError {
  return new InvalidOptionError(`${directory} holds no Pocketzoo data. Name the dataDir of a peer that has run.`);
}
