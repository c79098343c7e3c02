import { PocketzooError } from "@pocketzoo/protocol";

export class DataDamagedError extends PocketzooError {
  static override readonly code = "DATA_DAMAGED";
}

export class DataDirLockedError extends PocketzooError {
  static override readonly code = "DATA_DIR_LOCKED";
}

/** The directory holds something other than this peer's data. */
export class DataDirMismatchError extends PocketzooError {
  static override readonly code = "DATA_DIR_MISMATCH";
}

export class UnsupportedFormatError extends PocketzooError {
  static override readonly code = "UNSUPPORTED_FORMAT";
}

export function damaged(path: string, problem: string): DataDamagedError {
  return new DataDamagedError(`${path} is damaged: ${problem}.`);
}
