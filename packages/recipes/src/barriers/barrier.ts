import type { WaitOptions } from "@pocketzoo/client";
import type { Coordinator } from "../shared/coordinator.ts";
import { ensure, retry, unlessMissing, watchUntil } from "../shared/retry.ts";

/** Holds back everyone who calls `passBarrier`, until someone lowers it. It outlives the session that raised it. */
export function raiseBarrier(zk: Coordinator, path: string, options?: WaitOptions): Promise<void> {
  return ensure(zk, path, options?.signal);
}

export function lowerBarrier(zk: Coordinator, path: string, { signal }: WaitOptions = {}): Promise<void> {
  return retry(zk, signal, () => zk.delete(path, { signal }).catch(unlessMissing));
}

/** Resolves once the barrier has been down, even if it was raised again at once. */
export async function passBarrier(zk: Coordinator, path: string, { signal }: WaitOptions = {}): Promise<void> {
  let raisedAt: bigint | undefined;
  await watchUntil(zk, signal, async (options) => {
    // A lagging server might not have heard of the barrier yet.
    await zk.sync(path, options);
    const node = await zk.get(path, options).catch(unlessMissing);
    raisedAt ??= node?.stat.czxid;
    return node === undefined || node.stat.czxid !== raisedAt || undefined;
  });
}
