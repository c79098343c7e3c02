import { ignore } from "@pocketzoo/utilities";
import type { Coordinator } from "../common/coordinator.ts";
import { join, type LockOptions, takeTurn } from "../locks/acquire.ts";
import { type Grant, NodeGrant } from "../wait-queue/grant.ts";
import { contend, type QueueNode } from "../wait-queue/queue-node.ts";
import { CANDIDATE } from "../wait-queue/roles.ts";
import { Waiter } from "../wait-queue/waiter.ts";

interface Progress {
  /** Called with each queue node, before its creation. */
  readonly track?: (node: QueueNode) => void;
  /** Called once that node is in the queue. */
  readonly joined?: () => void;
}

/** Stands in the election at `path` until it is won. */
export async function awaitTerm(
  zk: Coordinator,
  path: string,
  options: LockOptions,
  { track, joined }: Progress = {},
): Promise<Grant> {
  const leader = await contend(zk, options.signal, async (node) => {
    track?.(node);
    const waiter = await join(new Waiter(node, path, CANDIDATE), options);
    joined?.();
    return takeTurn(waiter);
  });
  return new NodeGrant(leader, options.holdMsMax);
}

/** Has `repeat` serve one term after another. Resolves once the first has joined its queue, and rejects if it cannot. */
export function repeatOnceJoined(
  serve: (joined: () => void) => Promise<void>,
  repeat: (step: () => Promise<void>) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const firstTerm = [serve(resolve)];
    firstTerm[0]?.catch(reject);
    repeat(() => firstTerm.pop() ?? serve(ignore));
  });
}
