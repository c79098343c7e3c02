/**
 * The real clocks and timers. An application's tests may fake the global ones, but sessions, leases and elections
 * involve other threads and machines, whose time goes on.
 *
 * Each function is taken once, from a place that test runners leave alone.
 */
import { performance } from "node:perf_hooks";
import timers from "node:timers";
import { runInNewContext, runInThisContext } from "node:vm";

/** Jest runs this module in a sandbox, and fakes only the sandbox's globals. */
const thread: typeof globalThis = runInThisContext("globalThis");

export const setTimeout: typeof timers.setTimeout = timers.setTimeout;
export const clearTimeout: typeof timers.clearTimeout = timers.clearTimeout;
export const setInterval: typeof timers.setInterval = timers.setInterval;
export const clearInterval: typeof timers.clearInterval = timers.clearInterval;
export const setImmediate: typeof timers.setImmediate = timers.setImmediate;
export const nextTick: (task: () => void) => void = thread.process.nextTick;
export const queueMicrotask: (task: () => void) => void = thread.queueMicrotask;

/** Replaces `performance.now`. Each thread may have its own origin. */
export const monotonicMs: () => number = performance.now.bind(performance);

let dateNow: (() => number) | undefined;

/** Replaces `Date.now`. A new context has a `Date` of its own. */
export function wallMs(): number {
  dateNow ??= runInNewContext("Date.now") as () => number;
  return dateNow();
}

const { timeOrigin } = performance;

/** A monotonic clock in whole milliseconds that reads the same in every thread, as `hrtime` does not on Bun or Deno. */
export function processClockMs(): number {
  return Math.floor(timeOrigin + monotonicMs());
}

/** Replaces `AbortSignal.timeout`. Its timer does not keep the process alive either. */
export function timeoutSignal(timeoutMs: number): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => controller.abort(new DOMException("The operation timed out.", "TimeoutError"));
  setTimeout(abort, Math.min(timeoutMs, 2 ** 31 - 1)).unref();
  return controller.signal;
}
