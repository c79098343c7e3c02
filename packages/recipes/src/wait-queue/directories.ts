import { ignore } from "@pocketzoo/utilities";
import type { Coordinator } from "../common/coordinator.ts";
import { isTransient } from "../common/retry.ts";

/** A container that was used this recently has seldom been swept: by default, sweeps are twenty times as far apart. */
const RECENT_MS = 500;
const RECENT_COUNT_MAX = 10_000;

const CONTAINER = { container: true };

const recents = new WeakMap<Coordinator, { readonly sinceMs: number; readonly paths: Set<string> }>();

/**
 * Runs `create`, which makes a child of `path`, straight after the creation of that container, unless this client has
 * just used it. A session's requests run in order, so a queue on a new path costs one commit's wait.
 */
export function createInDirectory<Result>(
  zk: Coordinator,
  path: string,
  create: () => Promise<Result>,
): Promise<Result> {
  if (path === "/" || noteUse(zk, path)) return create();
  const made = zk.create(path, "", CONTAINER).catch(ignore);
  return create().catch(async (error: unknown) => {
    // A container that has never had a child is not swept.
    if (!isTransient(error) && (await made)) zk.delete(path).catch(ignore);
    throw error;
  });
}

/** Returns whether the last use was recent. */
function noteUse(zk: Coordinator, path: string): boolean {
  const nowMs = zk.runtime.monotonicMs();
  let recent = recents.get(zk);
  if (!recent || nowMs - recent.sinceMs > RECENT_MS || recent.paths.size >= RECENT_COUNT_MAX) {
    recent = { sinceMs: nowMs, paths: new Set() };
    recents.set(zk, recent);
  }
  const { size } = recent.paths;
  return recent.paths.add(path).size === size;
}
