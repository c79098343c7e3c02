import {
  ConnectionLossError,
  NodeExistsError,
  NoNodeError,
  NotReadOnlyError,
  type ReadOptions,
  SessionExpiredError,
  SessionMovedError,
  sleep,
  ThrottledError,
  TooManyRequestsError,
  UnknownSessionError,
  type WatchEvent,
} from "@pocketzoo/client";
import { abortable, onAbort } from "@pocketzoo/utilities";
import { type Coordinator, checkCoordinator } from "./coordinator.ts";

const PAUSE_MS_MAX = 100;
const BACK_OFF_MS_MAX = 50;
/** How many requests one recipe keeps in flight. */
const BATCH_SIZE = 500;
/** Shared, since a stack trace is costly. */
const FINISHED = new Error("The wait is over.");

const TRANSIENT = [
  ConnectionLossError,
  SessionExpiredError,
  SessionMovedError,
  UnknownSessionError,
  NotReadOnlyError,
  ThrottledError,
  TooManyRequestsError,
];

/** Whether the error says nothing about the request itself. If that was a write, it may have happened. */
export function isTransient(error: unknown): boolean {
  return TRANSIENT.some((type) => error instanceof type);
}

/** For `catch`. */
export function unlessMissing(error: unknown): undefined {
  if (error instanceof NoNodeError) return undefined;
  throw error;
}

/** For `catch`. */
export function unlessPresent(error: unknown): undefined {
  if (error instanceof NodeExistsError) return undefined;
  throw error;
}

/**
 * Repeats a request that is safe to repeat until it gets a real answer. `request` is called in the same step that
 * checks the signal, so with a signal that follows a session's, it never runs under another session.
 */
export async function retry<Result>(
  zk: Coordinator,
  signal: AbortSignal | undefined,
  request: () => Promise<Result>,
): Promise<Result> {
  checkCoordinator(zk);
  for (;;) {
    signal?.throwIfAborted();
    try {
      return await request();
    } catch (error) {
      if (!isTransient(error)) throw error;
      // After a lost connection the client itself holds the next request back.
      if (!(error instanceof ConnectionLossError)) await sleep(zk.runtime, PAUSE_MS_MAX * zk.runtime.random(), signal);
    }
  }
}

/** A random pause that grows with each conflict in a row. */
export function backOff({ runtime }: Coordinator, conflicts: number, signal: AbortSignal | undefined): Promise<void> {
  return sleep(runtime, runtime.random() * Math.min(BACK_OFF_MS_MAX, 2 ** conflicts), signal);
}

/** A missing node counts as having no children. */
export async function listChildren(zk: Coordinator, path: string, signal: AbortSignal | undefined): Promise<string[]> {
  return (await retry(zk, signal, () => zk.children(path, { signal }).catch(unlessMissing))) ?? [];
}

/** Creates an empty persistent node, and its parents, unless it exists. */
export async function ensure(zk: Coordinator, path: string, signal: AbortSignal | undefined): Promise<void> {
  await retry(zk, signal, () => zk.create(path, "", { parents: true, signal }).catch(unlessPresent));
}

type Check<Result> = (watching: ReadOptions, lastEvent: WatchEvent | undefined) => Promise<Result | undefined>;

/** Calls `check` until it has a result, and between calls waits for the watch that it passed to a read. */
export async function checkUntil<Result>(zk: Coordinator, signal: AbortSignal, check: Check<Result>): Promise<Result> {
  for (let event: WatchEvent | undefined; ; ) {
    let watch: ReadOptions["watch"];
    const changed = new Promise<WatchEvent>((resolve) => {
      watch = resolve;
    });
    const result = await retry(zk, signal, () => check({ watch, signal }, event));
    if (result !== undefined) return result;
    event = await abortable(changed, signal);
  }
}

/** Resolves once the node is gone. Its watch ends with the node, or with the signal. */
export function awaitDeletion(zk: Coordinator, path: string, signal: AbortSignal): Promise<true> {
  return checkUntil(zk, signal, async (watching, event) => {
    return event?.type === "deleted" || !(await zk.get(path, watching).catch(unlessMissing)) || undefined;
  });
}

/** `checkUntil`, with no watch outliving the call. */
export async function watchUntil<Result>(
  zk: Coordinator,
  outer: AbortSignal | undefined,
  check: Check<Result>,
): Promise<Result> {
  const scope = new AbortController();
  const unsubscribe = onAbort(outer, () => scope.abort(outer?.reason));
  try {
    return await checkUntil(zk, scope.signal, check);
  } finally {
    unsubscribe();
    scope.abort(FINISHED);
  }
}

/** `Promise.all` over a list of any length, with a bounded number of requests in flight. */
export async function mapInBatches<Item, Result>(
  items: readonly Item[],
  request: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  while (results.length < items.length) {
    results.push(...(await Promise.all(items.slice(results.length, results.length + BATCH_SIZE).map(request))));
  }
  return results;
}

/** Waits for a clean-up, but no longer than a session timeout. It then goes on in the background. */
export function awaitCleanUp(zk: Coordinator, cleanUp: Promise<unknown>): Promise<void> {
  return new Promise((resolve, reject) => {
    const cancel = zk.runtime.setTimer(zk.session.timeoutMs, resolve);
    cleanUp.then(
      () => {
        cancel();
        resolve();
      },
      (error) => {
        cancel();
        reject(error);
      },
    );
  });
}
