// biome-ignore-all lint/style/noRestrictedGlobals: Dates are made from given times here, and no clock is read.
import { checkOptions, NoNodeError, type Operation, type WaitOptions } from "@pocketzoo/client";
import { InvalidOptionError } from "@pocketzoo/utilities";
import type { Coordinator } from "../common/coordinator.ts";
import { commitOnce } from "../common/exactly-once.ts";
import { listChildren, mapInBatches, retry, unlessMissing } from "../common/retry.ts";
import { addUnlessDuplicate, type Enqueued } from "./keys.ts";
import { layoutOf, parseDead, renamed } from "./layout.ts";

const ID = /^[a-z\d-]+$/;

/** An item whose last attempt failed. */
export interface DeadItem {
  readonly id: string;
  readonly data: Buffer;
  readonly priority: number;
  readonly attempts: number;
  /** What ended the last attempt, as text. Empty if there was no room for it. */
  readonly error: string;
  /** By the leader's clock. */
  readonly diedAt: Date;
  /** Delete this node to discard the item. */
  readonly path: string;
}

/** In the order of their deaths. Includes every item that died before the call. */
export async function deadItems(zk: Coordinator, path: string, options?: WaitOptions): Promise<DeadItem[]> {
  const { signal } = checkOptions(options);
  const { dead } = layoutOf(path);
  await retry(zk, signal, () => zk.sync(path, { signal }));
  const nodes = await mapInBatches(await listChildren(zk, dead, signal), async (id) => {
    const node = await retry(zk, signal, () => zk.get(`${dead}/${id}`, { signal }).catch(unlessMissing));
    return node ? [{ id, path: `${dead}/${id}`, ...node }] : [];
  });
  return nodes
    .flat()
    .sort((a, b) => Number(a.stat.czxid - b.stat.czxid))
    .map(({ id, path, stat, data: stored }) => {
      const { entry, error, data } = parseDead(stored, path);
      return {
        id,
        data,
        priority: entry.priority,
        attempts: entry.attempts,
        error,
        diedAt: new Date(stat.ctime),
        path,
      };
    });
}

/**
 * Returns a dead item to its place, with its id and all its attempts. It stays dead if another item now has its key. An
 * item near the limit on a request's size is refused as too large.
 */
export async function requeue(zk: Coordinator, path: string, id: string, options?: WaitOptions): Promise<Enqueued> {
  const { signal } = checkOptions(options);
  const layout = layoutOf(path);
  if (typeof id !== "string" || !ID.test(id)) throw new InvalidOptionError("The id must be one that deadItems gave.");
  const deadPath = `${layout.dead}/${id}`;
  await retry(zk, signal, () => zk.sync(path, { signal }));
  const node = await retry(zk, signal, () => zk.get(deadPath, { signal }).catch(unlessMissing));
  if (node === undefined) {
    const message = `${JSON.stringify(path)} has no dead item ${JSON.stringify(id)}. It may have been requeued already.`;
    throw new NoNodeError(message, { path: deadPath });
  }
  const { entry, data } = parseDead(node.data, deadPath);
  const move: Operation[] = [
    { type: "delete", path: deadPath },
    { type: "create", path: `${layout.items}/${renamed(entry, 0)}`, data },
  ];
  return addUnlessDuplicate(zk, layout, entry, signal, async (takeKey) => {
    await commitOnce(zk, path, [...takeKey, ...move], signal);
    return id;
  });
}
