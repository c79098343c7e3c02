import { checkOptions, type WaitOptions } from "@pocketzoo/client";
import type { Coordinator } from "../common/coordinator.ts";
import { ensure, retry, unlessMissing, watchUntil } from "../common/retry.ts";

/** Holds back everyone who calls `passBarrier`, until someone lowers it. It outlives the session that raised it. */
export async function raiseBarrier(zk: Coordinator, path: string, options?: WaitOptions): Promise<void> {
  return ensure(zk, path, checkOptions(options).signal);
}

/** Lets everyone pass who waits in `passBarrier`. */
export async function lowerBarrier(zk: Coordinator, path: string, options?: WaitOptions): Promise<void> {
  const { signal } = checkOptions(options);
  return retry(zk, signal, () => zk.delete(path, { signal }).catch(unlessMissing));
}

/** Resolves once the barrier has been down, even if it was raised again at once. */
export async function passBarrier(zk: Coordinator, path: string, options?: WaitOptions): Promise<void> {
  const { signal } = checkOptions(options);
  let raisedAt: bigint | undefined;
  await watchUntil(zk, signal, async (watching) => {
    // A lagging server might not have heard of the barrier yet.
    await zk.sync(path, { signal: watching.signal });
    const node = await zk.get(path, watching).catch(unlessMissing);
    raisedAt ??= node?.stat.czxid;
    return node === undefined || node.stat.czxid !== raisedAt || undefined;
  });
}
