/** A flat directory with synchronous calls. Any call may throw, and after a throw nothing may be assumed. */
export interface Disk {
  /** The log has a directory of its own. */
  readonly isLogApart?: boolean;
  /** Where a person would find this file. */
  locate(name: string): string;
  list(): string[];
  /** Creates the file, empty, whether or not it existed. */
  create(name: string): DiskFile;
  open(name: string): DiskFile;
  rename(from: string, to: string): void;
  remove(name: string): void;
  /** Makes creations, renames and removals durable. */
  syncNames(): void;
  /** What tells this file, in this directory, from a copy. It outlasts renames, remounts and restarts. */
  identify?(name: string): FileIdentity;
  /** The volumes of the snapshots and of the log, and what these files take on each. */
  measure?(names: readonly string[]): { readonly data: Volume; readonly log: Volume };
}

/** Null stands for a part that the file system does not keep. */
export type FileIdentity = readonly (string | null)[];

export interface Volume {
  readonly freeBytes: number;
  readonly usedBytes: number;
}

export interface DiskFile {
  size(): number;
  /** Fewer bytes only at the end of the file. The caller owns the result. */
  read(offset: number, length: number): Buffer;
  /** Keeps no hold on `bytes`. */
  write(offset: number, bytes: Uint8Array): void;
  truncate(size: number): void;
  /** Makes the contents durable. */
  sync(): void;
  close(): void;
}

export function withFile<Result>(file: DiskFile, use: (file: DiskFile) => Result): Result {
  try {
    return use(file);
  } finally {
    file.close();
  }
}

export function readWhole(disk: Disk, name: string): Buffer {
  return withFile(disk.open(name), (file) => file.read(0, file.size()));
}

/** A segment of the log may lie in another directory than the rest. */
export function isSegmentName(name: string): boolean {
  return name.startsWith("log-");
}
