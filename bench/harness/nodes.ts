import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import type { Client, CreateOptions } from "@pocketzoo/client";
import { inLanes } from "./measure.ts";

/** The usual value of a node. */
export const VALUE = randomBytes(100);
export const IN_FLIGHT = 1000;

export function createRoot(zk: Client): Promise<string> {
  return zk.create("/bench-", "", { sequential: true });
}

/** Resolves with their paths. */
export function createChildren(
  zk: Client,
  parent: string,
  count: number,
  data: Buffer = VALUE,
  options?: CreateOptions,
): Promise<string[]> {
  return inLanes(count, IN_FLIGHT, (index) => zk.create(`${parent}/node-${index}`, data, options));
}

/** How often these nodes have been set, all told. */
export async function countWrites(zk: Client, paths: readonly string[]): Promise<number> {
  await zk.sync();
  const stats = await inLanes(paths.length, IN_FLIGHT, (index) => zk.exists(paths[index] as string));
  return stats.reduce((sum, stat) => sum + (stat?.version ?? NaN), 0);
}

export async function checkWrites(zk: Client, paths: readonly string[], acknowledged: number): Promise<void> {
  assert.equal(await countWrites(zk, paths), acknowledged, "each acknowledged write is applied once");
}
