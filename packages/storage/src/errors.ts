import { PocketzooError } from "@pocketzoo/utilities";

/** A file is damaged, and no other voter has a copy. */
export class DataDamagedError extends PocketzooError {
  static override readonly code = "DATA_DAMAGED";
}

/** A running peer or command has the directory, or on a network file system may have it. */
export class DataDirLockedError extends PocketzooError {
  static override readonly code = "DATA_DIR_LOCKED";
}

/**
 * The directory holds something other than this peer's data, its whole log is missing, or its ensemble has given way to
 * another.
 */
export class DataDirMismatchError extends PocketzooError {
  static override readonly code = "DATA_DIR_MISMATCH";
}

/** A later release wrote the data. */
export class UnsupportedFormatError extends PocketzooError {
  static override readonly code = "UNSUPPORTED_FORMAT";
}

export function damaged(path: string, problem: string): DataDamagedError {
  return new DataDamagedError(`${path} is damaged: ${problem}.`);
}
