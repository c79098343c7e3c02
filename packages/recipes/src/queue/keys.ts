import { NodeExistsError, NoNodeError, type Operation } from "@pocketzoo/client";
import type { Coordinator } from "../common/coordinator.ts";
import { retry, unlessMissing } from "../common/retry.ts";
import { ensureContainer, ensureLayout, itemIdOf, type Prefix, type QueueLayout } from "./layout.ts";

export interface Enqueued {
  /** What the item's deliveries have as `id`. For a duplicate, that of the item which holds the key. */
  readonly id: string;
  /** False for a duplicate, which committed nothing. */
  readonly isNew: boolean;
}

/** `holder` is the child of `key` that only this item ever has. Undefined for an item with no key. */
export function keyPathsOf({ keys }: QueueLayout, prefix: Prefix): { key: string; holder: string } | undefined {
  if (!prefix.keyDigest) return undefined;
  const key = `${keys}/${prefix.keyDigest}`;
  return { key, holder: `${key}/${itemIdOf(prefix, "")}` };
}

/**
 * Adds an item unless another holds its key. `add` commits the given operations first, together with the item, and
 * resolves with the item's id.
 */
export async function addUnlessDuplicate(
  zk: Coordinator,
  layout: QueueLayout,
  prefix: Prefix,
  signal: AbortSignal | undefined,
  add: (takeKey: Operation[]) => Promise<string>,
): Promise<Enqueued> {
  const paths = keyPathsOf(layout, prefix);
  if (paths === undefined) return { id: await add([]), isNew: true };
  const path = paths.key;
  const takeKey: Operation[] = [
    { type: "create", path, data: itemIdOf(prefix, "") },
    { type: "create", path: paths.holder },
  ];
  for (;;) {
    try {
      return { id: await add(takeKey), isNew: true };
    } catch (error) {
      const isRefusal = error instanceof NodeExistsError || error instanceof NoNodeError;
      if (!isRefusal || error.path !== path) throw error;
      if (error instanceof NoNodeError) {
        await ensureLayout(zk, layout, signal);
        await ensureContainer(zk, layout.keys, signal);
      }
      const key = await retry(zk, signal, () => zk.get(path, { signal }).catch(unlessMissing));
      if (key) return { id: key.data.toString(), isNew: false };
    }
  }
}
