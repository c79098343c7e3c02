import { childPath, sleep } from "@pocketzoo/client";
import { retry } from "../common/retry.ts";
import { ForeignNodeError } from "../errors.ts";
import type { QueueNode } from "./queue-node.ts";

/** A holder checks its path at most about this often, and a brief holder never does. */
const CHECK_INTERVAL_MS = 500;

export function foreignNodeError(parent: string, name: string): ForeignNodeError {
  const path = childPath(parent, name);
  const message =
    `${JSON.stringify(path)} is not a node that this recipe can share ${JSON.stringify(parent)} with, so it cannot ` +
    "exclude the node's owner. Give each recipe a path of its own, or delete the node.";
  return new ForeignNodeError(message, path);
}

/** Ends a holder's grant if a foreign child appears under `path`. `check` rejects when there is one. */
export function guardAgainstForeignNodes(node: QueueNode, path: string, check: () => Promise<unknown>): void {
  node.monitor(() => guard(node, path, check));
}

function guard(node: QueueNode, path: string, check: () => Promise<unknown>): void {
  const { zk, signal } = node;
  // Random, so that holders who were granted together can use one listing.
  const intervalMs = (): number => CHECK_INTERVAL_MS * (0.5 + zk.runtime.random());
  const watchAndCheck = async (): Promise<void> => {
    for (;;) {
      const changes = await retry(zk, signal, () => zk.watch(path, { signal }));
      try {
        await check();
        await changes.next();
      } finally {
        changes.close();
      }
      await sleep(zk.runtime, intervalMs(), signal);
    }
  };
  const start = (): void => {
    watchAndCheck().catch((error) => node.lose(`its path failed a check (${error?.message})`, error));
  };
  node.onEnd(zk.runtime.setTimer(intervalMs(), start));
}
