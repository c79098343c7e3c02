export function ignore(): void {}

class Tasks extends Set<() => void> {
  readonly run = (): void => {
    for (const task of this) task();
    this.clear();
  };
}

const tasksBySignal = new WeakMap<AbortSignal, Tasks>();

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
  const tasks = tasksBySignal.get(signal) ?? new Tasks();
  if (tasks.size === 0) {
    tasksBySignal.set(signal, tasks);
    signal.addEventListener("abort", tasks.run, { once: true });
  }
  tasks.add(task);
  return () => {
    if (tasks.delete(task) && tasks.size === 0) signal.removeEventListener("abort", tasks.run);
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
