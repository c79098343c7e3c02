import { processClockMs, wallMs } from "@pocketzoo/utilities";
import type { Lease } from "../sessions/renewer.ts";

const MONOTONIC = 0;
const WALL = 1;

/** By the clocks of the session's own process. */
export interface Deadline {
  readonly processClockMs: number;
  readonly wallMs: number;
}

/** A lease counts from before its renewal was sent, however late the outcome or the deadline arrives. */
export function beginRenewal(nowMs: number, extend: (deadline: Deadline) => void): (timeoutMs: number) => void {
  const nowWallMs = wallMs();
  return (timeoutMs) => extend({ processClockMs: nowMs + timeoutMs, wallMs: nowWallMs + timeoutMs });
}

/** An in-process session's deadline by both clocks, written by the peer's worker and read by the application. */
export class SharedLease implements Lease {
  readonly memory: SharedArrayBuffer;
  readonly #deadlinesMs: BigInt64Array;

  constructor(memory: SharedArrayBuffer = new SharedArrayBuffer(16)) {
    this.memory = memory;
    this.#deadlinesMs = new BigInt64Array(memory);
  }

  renewing(): (timeoutMs: number) => void {
    return beginRenewal(processClockMs(), (deadline) => this.extend(deadline));
  }

  extend(deadline: Deadline): void {
    Atomics.store(this.#deadlinesMs, MONOTONIC, BigInt(deadline.processClockMs));
    Atomics.store(this.#deadlinesMs, WALL, BigInt(deadline.wallMs));
  }

  leftMs(): number {
    return Math.min(this.monotonicLeftMs(), this.#deadlineMs(WALL) - wallMs());
  }

  monotonicLeftMs(): number {
    return this.#deadlineMs(MONOTONIC) - processClockMs();
  }

  #deadlineMs(clock: number): number {
    return Number(Atomics.load(this.#deadlinesMs, clock));
  }
}
