import { Alarm, type Runtime } from "@pocketzoo/client";
import { ignore } from "@pocketzoo/utilities";

/** A node that ends sooner, and whose signal nobody reads, is spared its watch and its timers. */
const MONITOR_DELAY_MS = 20;

type Task = () => void;

/**
 * Whether a node has ended, why, and what is to run then. It stands in for an `AbortController`, which costs as much as
 * the requests of a free lock, and so is made only when `signal` is read.
 */
export class Lifetime {
  #hasEnded = false;
  #reason: unknown;
  #controller: AbortController | undefined;
  readonly #endTasks: Task[] = [];
  /** Undefined once monitoring has begun. */
  #monitors: Task[] | undefined = [];
  #cancelDelay = ignore;
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  get reason(): unknown {
    return this.#reason;
  }

  /** Whoever reads it may wait on it, so monitoring begins at once. */
  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      if (this.#hasEnded) this.#controller.abort(this.#reason);
      else this.#beginMonitoring();
    }
    return this.#controller.signal;
  }

  throwIfEnded(): void {
    if (this.#hasEnded) throw this.#reason;
  }

  /** Runs `task` at the end, before the signal's listeners, or at once if that is past. It is kept until then. */
  onEnd(task: Task): void {
    if (this.#hasEnded) task();
    else this.#endTasks.push(task);
  }

  /** Stops waiting for `work` at the end. The work itself goes on. */
  unlessEnded<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      let isSettled = false;
      // Rejecting a settled promise calls into Node's own bookkeeping, which is slow.
      this.onEnd(() => isSettled || reject(this.#reason));
      work.then((result) => {
        isSettled = true;
        resolve(result);
      }, reject);
    });
  }

  /** Runs `start`, which looks out for a loss, once `signal` is read or a short delay has passed, unless the end is first. */
  monitor(start: Task): void {
    if (this.#hasEnded) return;
    if (!this.#monitors) start();
    else if (this.#monitors.push(start) === 1)
      this.#cancelDelay = this.#runtime.setTimer(MONITOR_DELAY_MS, () => this.#beginMonitoring());
  }

  /** Asks `isHeld` now, and whenever `leftMs` has run out. Asking must end it if its time is up. */
  watchDeadline(isHeld: () => boolean, leftMs: () => number): void {
    const alarm = new Alarm(this.#runtime);
    const check = (): void => {
      if (isHeld()) alarm.set(Math.max(1, Math.ceil(leftMs())), check);
    };
    check();
    this.onEnd(() => alarm.clear());
  }

  /** Call it once. */
  protected end(reason: unknown): void {
    this.#hasEnded = true;
    this.#reason = reason;
    this.#cancelDelay();
    for (const task of this.#endTasks.splice(0)) task();
    this.#controller?.abort(reason);
  }

  #beginMonitoring(): void {
    const monitors = this.#monitors ?? [];
    this.#monitors = undefined;
    this.#cancelDelay();
    for (const start of monitors) this.monitor(start);
  }
}
