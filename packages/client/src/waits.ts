import { abortable, ignore, onAbort } from "@pocketzoo/utilities";
import type { Runtime } from "./runtime.ts";

export interface WaitOptions {
  /** Ends the wait, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

export async function sleep(runtime: Runtime, delayMs: number, signal?: AbortSignal): Promise<void> {
  let cancel = ignore;
  try {
    const elapsed = new Promise<void>((resolve) => {
      cancel = runtime.setTimer(delayMs, resolve);
    });
    await abortable(elapsed, signal);
  } finally {
    cancel();
  }
}

/** Tasks that wait for something to change. One that gives up leaves nothing behind. */
export class Waiters {
  readonly #wakers = new Set<() => void>();
  /** Kept between calls, since a new iterator steps over every deleted entry. All before it have been woken. */
  #cursor: Iterator<() => void> | undefined;

  get size(): number {
    return this.#wakers.size;
  }

  /** Resolves at the next `wake`. */
  wait(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const waker = (): void => {
        unsubscribe();
        resolve();
      };
      this.#wakers.add(waker);
      const unsubscribe = onAbort(signal, () => {
        this.#wakers.delete(waker);
        this.#cursor = undefined;
        reject(signal?.reason);
      });
    });
  }

  /** Wakes the `count` that have waited longest. */
  wake(count: number = Number.POSITIVE_INFINITY): void {
    for (let left = Math.min(count, this.size); left > 0; left--) {
      this.#cursor ??= this.#wakers.values();
      const waker = this.#cursor.next().value;
      this.#wakers.delete(waker);
      waker();
    }
  }
}
