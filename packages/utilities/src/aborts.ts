import { clearTimeout, setTimeout } from "./clock.ts";

export const TIMER_MS_MAX: number = 2 ** 31 - 1;

export function ignore(): void {}

/**
 * A link in a ring of one signal's tasks, whose head has no task of its own. A `Set` would keep deleted tasks in its
 * outgrown tables, and all that they refer to, until a full collection.
 */
class Link {
  readonly task: () => void;
  #previous: Link = this;
  #next: Link = this;

  constructor(task: () => void) {
    this.task = task;
  }

  get isAlone(): boolean {
    return this.#next === this;
  }

  append(link: Link): void {
    link.#previous = this.#previous;
    link.#next = this;
    this.#previous.#next = link;
    this.#previous = link;
  }

  remove(): void {
    this.#previous.#next = this.#next;
    this.#next.#previous = this.#previous;
    this.#previous = this;
    this.#next = this;
  }

  /** Makes the head an event listener. */
  handleEvent(): void {
    for (let link = this.#next; link !== this; link = this.#next) {
      link.remove();
      link.task();
    }
  }
}

const headsBySignal = new WeakMap<AbortSignal, Link>();

/**
 * Runs `task` when the signal aborts, at once if it has. Returns the function that unsubscribes it.
 * All tasks share one listener, because Node searches its listeners linearly and prints a warning at the eleventh.
 */
export function onAbort(signal: AbortSignal | undefined, task: () => void): () => void {
  if (signal === undefined) return ignore;
  if (signal.aborted) {
    task();
    return ignore;
  }
  const head = headsBySignal.get(signal) ?? new Link(ignore);
  if (head.isAlone) {
    headsBySignal.set(signal, head);
    signal.addEventListener("abort", head, { once: true });
  }
  const link = new Link(task);
  head.append(link);
  return () => {
    if (link.isAlone) return;
    link.remove();
    if (head.isAlone) signal.removeEventListener("abort", head);
  };
}

/** Stops waiting for `work` when the signal aborts. The work itself goes on. */
export function abortable<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  if (signal === undefined) return work;
  return new Promise((resolve, reject) => {
    const unsubscribe = onAbort(signal, () => reject(signal.reason));
    work.then(resolve, reject).then(unsubscribe);
  });
}

/** The promise's value, or undefined if it fails or takes longer. */
export function within<Value>(timeoutMs: number, promise: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.min(timeoutMs, TIMER_MS_MAX), undefined);
    promise.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}
