/** A program that takes locks which nobody else wants. Its argument is a `Setup` in JSON, and it answers each `Order`. */
import assert from "node:assert/strict";
import { closedLoop, during } from "../harness/measure.ts";
import type { Figure } from "../harness/rows.ts";
import { type Setup, SYSTEMS } from "./systems.ts";

export interface Load {
  /** A new name for each lock, as for orders, or one that recurs for each caller, as for users. */
  readonly names: "new" | "recurring";
  readonly callers: number;
  readonly limit: { readonly seconds: number } | { readonly count: number };
}

export interface Usage {
  /** Of the application's thread, after a full collection. */
  readonly heapBytes: number;
  readonly residentBytes: number;
  readonly nodeCount: number;
}

export type Order = Load | "usage";

const setup: Setup = JSON.parse(process.argv[2] as string);
const locker = await SYSTEMS[setup.system](setup);
let [askedCount, heldCount] = [0, 0];

async function task(): Promise<void> {
  heldCount++;
}

async function load({ names, callers, limit }: Load): Promise<Figure> {
  const askedBefore = askedCount;
  const running = "seconds" in limit ? during(limit.seconds) : () => askedCount - askedBefore < limit.count;
  const figure = await closedLoop(callers, running, (caller) => {
    askedCount++;
    return locker.withLock(`${names}-${setup.index}-${names === "new" ? askedCount : caller}`, task);
  });
  assert.equal(heldCount, askedCount, "each call runs its task once");
  return figure;
}

async function usage(): Promise<Usage> {
  globalThis.gc?.();
  const { heapUsed, rss } = process.memoryUsage();
  return { heapBytes: heapUsed, residentBytes: rss, nodeCount: (await locker.countNodes?.()) ?? 0 };
}

process.on("disconnect", () => process.exit());
process.on("message", async (order: Order) => process.send?.(await (order === "usage" ? usage() : load(order))));
process.send?.(locker.isBesideLeader);
