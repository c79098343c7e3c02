/** Calls into the application's code. Its exceptions must neither end the process nor interrupt the caller. */
import type { EventEmitter } from "node:events";
import { inspect } from "node:util";

/**
 * Calls `callback`. If it throws, or returns a promise that rejects, the error becomes the `cause` of a process warning.
 * `description` names the callback in that warning, as in "A watch callback".
 */
export function callSafely(description: string, callback: () => unknown): void {
  try {
    const result = callback();
    if (result !== undefined) Promise.resolve(result).catch((error: unknown) => warn(description, error));
  } catch (error) {
    warn(description, error);
  }
}

/** Like `emitter.emit`, but a listener that throws does not stop the others, and `error` needs no listener. */
export function emitSafely(emitter: Pick<EventEmitter, "rawListeners">, name: string, ...args: unknown[]): void {
  for (const listener of emitter.rawListeners(name)) {
    callSafely(`A listener for "${name}"`, () => Reflect.apply(listener, emitter, args));
  }
}

function warn(description: string, cause: unknown): void {
  const warning = new Error(`${description} threw. Pocketzoo carried on.`, { cause });
  process.emitWarning(
    Object.assign(warning, { name: "PocketzooWarning", code: "CALLBACK_THREW", detail: inspect(cause) }),
  );
}
