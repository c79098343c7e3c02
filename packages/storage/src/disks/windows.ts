/**
 * Windows refuses to open, rename or delete a file that another program has open, as virus scanners, indexers and
 * backup tools do for a moment. A refused call has changed nothing, so it is safe to repeat.
 */
import { pause, RETRY_MS } from "./pause.ts";

const IN_USE_CODES = ["EPERM", "EACCES", "EBUSY"];
/** A lasting lack of permission has the same codes, and must be reported in the end. */
const IN_USE_WAIT_MS = 10_000;

export function isWindows(): boolean {
  return process.platform === "win32";
}

function isInUse(error: unknown): boolean {
  return isWindows() && IN_USE_CODES.includes((error as NodeJS.ErrnoException).code ?? "");
}

/** Blocks the thread while another program has the file. */
export function whenFree<Result>(call: () => Result): Result {
  for (let waitedMs = 0; ; waitedMs += RETRY_MS) {
    try {
      return call();
    } catch (error) {
      if (!isInUse(error) || waitedMs >= IN_USE_WAIT_MS) throw error;
      pause();
    }
  }
}

/** Undefined if another program has the file. */
export function ifFree<Result>(call: () => Result): Result | undefined {
  try {
    return call();
  } catch (error) {
    if (isInUse(error)) return undefined;
    throw error;
  }
}
