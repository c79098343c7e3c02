import { InvalidOptionError, PocketzooError } from "@pocketzoo/utilities";

export const Exit = {
  ok: 0,
  failed: 1,
  usage: 2,
  unavailable: 3,
  noNode: 4,
  conflict: 5,
  denied: 6,
  /** A check ran, and its answer is no. */
  no: 7,
} as const;

const EXIT_BY_ERROR_CODE: Record<string, number> = {
  INVALID_OPTION: Exit.usage,
  BAD_ARGUMENTS: Exit.usage,
  INVALID_ACL: Exit.usage,
  CONNECT_TIMEOUT: Exit.unavailable,
  CONNECTION_LOSS: Exit.unavailable,
  SESSION_EXPIRED: Exit.unavailable,
  NO_QUORUM: Exit.unavailable,
  NEW_CONFIG_NO_QUORUM: Exit.unavailable,
  NO_NODE: Exit.noNode,
  NODE_EXISTS: Exit.conflict,
  NOT_EMPTY: Exit.conflict,
  BAD_VERSION: Exit.conflict,
  RECONFIG_IN_PROGRESS: Exit.conflict,
  NO_AUTH: Exit.denied,
  AUTH_FAILED: Exit.denied,
  AUTH_REQUIRED: Exit.denied,
  RECONFIG_DISABLED: Exit.denied,
};

export function exitCodeOf(error: unknown): number {
  return (error instanceof PocketzooError && EXIT_BY_ERROR_CODE[error.code]) || Exit.failed;
}

/** Rejects an argument or a setting. */
export function refuse(problem: string): never {
  throw new InvalidOptionError(problem);
}

/** Aborts on SIGINT or SIGTERM, or when the output cannot be written. A repeated signal ends the process at once. */
export function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stopping.abort());
  process.stdout.once("error", () => stopping.abort());
  return stopping.signal;
}
