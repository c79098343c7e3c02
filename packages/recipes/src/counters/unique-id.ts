import { checkOptions, checkPath, childPath, type WaitOptions } from "@pocketzoo/client";
import type { Coordinator } from "../common/coordinator.ts";
import { retry, unlessMissing, unlessPresent } from "../common/retry.ts";

/**
 * A number that nobody else gets, greater than every id returned before the call. Ids have gaps.
 * It is the zxid of a write, so it never conflicts or wraps, and a lost reply merely skips one.
 */
export async function uniqueId(zk: Coordinator, path: string, options?: WaitOptions): Promise<bigint> {
  const { signal } = checkOptions(options);
  const source = childPath(checkPath(path), "ids");
  for (;;) {
    const stat = await retry(zk, signal, () => zk.set(source, "", { signal }).catch(unlessMissing));
    if (stat) return stat.mzxid;
    const create = () => zk.createWithStat(source, "", { parents: true, signal }).catch(unlessPresent);
    const created = await retry(zk, signal, create);
    if (created) return created.stat.czxid;
  }
}
