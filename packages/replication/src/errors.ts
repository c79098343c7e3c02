import {
  BadArgumentsError,
  NewConfigNoQuorumError,
  ReconfigDisabledError,
  ReconfigInProgressError,
  UnimplementedError,
} from "@pocketzoo/protocol";
import { DataDamagedError, DataDirLockedError, DataDirMismatchError, UnsupportedFormatError } from "@pocketzoo/storage";
import { ListenError } from "@pocketzoo/transport";
import type { Failure } from "@pocketzoo/utilities";
import { errorName, InvalidOptionError, OutcomeUnknownError, PocketzooError } from "@pocketzoo/utilities";

export { OutcomeUnknownError } from "@pocketzoo/utilities";

/** A wait for the ensemble timed out. The message says who is missing. */
export class NoQuorumError extends PocketzooError {
  static override readonly code = "NO_QUORUM";
}

/** A listed replica serves or is silent, or no replica has data to recover. Nothing has changed. */
export class RecoveryRefusedError extends PocketzooError {
  static override readonly code = "RECOVERY_REFUSED";
}

/** The peer or replica is closed. A command that was in flight may still be applied. */
export class PeerClosedError extends PocketzooError {
  static override readonly code = "PEER_CLOSED";
}

/** A read, write or fsync failed. The peer has stopped. */
export class DiskError extends PocketzooError {
  static override readonly code = "DISK";
}

/**
 * The peer met a bug or ran out of memory, and has stopped. A replica also stops if its machine throws, which is then
 * the `cause`, or gives another outcome than was recorded.
 */
export class PeerFailedError extends PocketzooError {
  static override readonly code = "PEER_FAILED";
}

/** A state machine's `apply` throws this to refuse a command. That `submit` rejects with it, and the replica goes on. */
export class CommandRefusedError extends PocketzooError {
  static override readonly code = "COMMAND_REFUSED";
}

/** The command is over 1 MiB when encoded, is nested over 200 deep, or would not come back equal. It was not sent. */
export class InvalidCommandError extends PocketzooError {
  static override readonly code = "INVALID_COMMAND";
}

/** A member lacks the code of a version, or this replica lacks that of the ensemble's. */
export class MachineVersionError extends PocketzooError {
  static override readonly code = "MACHINE_VERSION";
}

/** A million calls, or 256 MiB of commands, wait to be sent already. This one was not sent. */
export class TooManyCommandsError extends PocketzooError {
  static override readonly code = "TOO_MANY_COMMANDS";
}

export function toFailure(thrown: unknown): Failure {
  const { code, message, stack } =
    thrown instanceof PocketzooError ? thrown : classify(thrown as NodeJS.ErrnoException);
  return { code, message, stack: (thrown as Error).stack ?? stack };
}

function classify({ code, message, syscall, resource }: NodeJS.ErrnoException & { resource?: string }): PocketzooError {
  if (code === "ERR_ACCESS_DENIED") {
    return new InvalidOptionError(
      `Node's permission model stopped the peer${resource ? ` at ${resource}` : ""} (${message}). Allow that, or run without --permission.`,
    );
  }
  const remedy =
    code === "ENOENT"
      ? "See that it exists and nothing else deletes its files"
      : "Check its permissions and free space";
  return syscall
    ? new DiskError(`The data directory failed (${message}). ${remedy}, then start the peer again.`)
    : new PeerFailedError(
        `The peer stopped unexpectedly (${message}). Its data is intact: start it again, and report this.`,
      );
}

const WORKER_ERRORS = [
  BadArgumentsError,
  DataDamagedError,
  DataDirLockedError,
  DataDirMismatchError,
  DiskError,
  InvalidOptionError,
  ListenError,
  NewConfigNoQuorumError,
  OutcomeUnknownError,
  PeerFailedError,
  ReconfigDisabledError,
  ReconfigInProgressError,
  RecoveryRefusedError,
  UnimplementedError,
  UnsupportedFormatError,
];

/** The code alone decides `instanceof`, but Node prints an uncaught error under the name of its class. */
export function fromFailure({ code, message, stack }: Failure): PocketzooError {
  const ErrorClass = WORKER_ERRORS.find((each) => each.code === code) ?? PocketzooError;
  const error = new ErrorClass(message);
  return Object.assign(error, { code, name: errorName(code), stack: stack ?? error.stack });
}
