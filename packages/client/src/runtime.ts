import { clearTimeout, monotonicMs, nextTick, setTimeout, wallMs } from "@pocketzoo/utilities";
import { type Step, TimeSlicer } from "./time-slicer.ts";

/** Every source of time and randomness that the client and the recipes use, so that a simulator can replace them. */
export interface Runtime {
  monotonicMs(): number;
  wallMs(): number;
  /** Uniform in [0, 1). */
  random(): number;
  /** Runs `task` once the current turn's work is done. */
  defer(task: () => void): void;
  /** Calls `step` until it returns false. Other work may run before and between the calls. */
  runInSlices(step: Step): void;
  /** Returns the function that cancels the timer. */
  setTimer(delayMs: number, task: () => void): () => void;
  /** What grants record in place of the real host name and process id. */
  readonly process?: { readonly host: string; readonly pid: number };
}

/** Shared by every client on this thread, since they share its event loop. */
const slicer = new TimeSlicer(monotonicMs);

export const nodeRuntime: Runtime = {
  monotonicMs,
  wallMs,
  random: () => Math.random(),
  defer: nextTick,
  runInSlices: (step) => slicer.run(step),
  setTimer(delayMs, task) {
    const timer = setTimeout(task, delayMs);
    return () => clearTimeout(timer);
  },
};

/** One moment on both clocks. The monotonic clock may stop while the machine sleeps; the wall clock may be set back. */
export interface Instant {
  readonly monotonicMs: number;
  readonly wallMs: number;
}

export function now(runtime: Runtime): Instant {
  return { monotonicMs: runtime.monotonicMs(), wallMs: runtime.wallMs() };
}

/** By whichever clock has run further. */
export function elapsedMs(runtime: Runtime, since: Instant): number {
  return Math.max(runtime.monotonicMs() - since.monotonicMs, runtime.wallMs() - since.wallMs);
}

/** A timer that is set for at most one task at a time. */
export class Alarm {
  readonly #runtime: Runtime;
  #cancel: (() => void) | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  set(delayMs: number, task: () => void): void {
    this.#cancel?.();
    this.#cancel = this.#runtime.setTimer(delayMs, task);
  }

  clear(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }
}
