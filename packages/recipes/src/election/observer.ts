import { baseName, type WaitOptions } from "@pocketzoo/client";
import { BackgroundRecipe, type FailureEvents } from "../background/background-recipe.ts";
import { cacheChildren, type NodeCache } from "../caches/caches.ts";
import type { Coordinator } from "../common/coordinator.ts";
import { parseName } from "../common/sequence.ts";
import { LOCK_KINDS } from "../wait-queue/roles.ts";

export interface Leader {
  readonly data: Buffer;
  /** The fencing token of the leader's term. */
  readonly token: bigint;
}

export interface LeaderEvents extends FailureEvents {
  changed: [leader: Leader | undefined];
}

/** Follows who is first in an election. It trails the ensemble: only a term's `held` says who may act. */
export class LeaderObserver extends BackgroundRecipe<LeaderEvents> {
  readonly #candidates: NodeCache;
  #leader: Leader | undefined;

  constructor(zk: Coordinator, candidates: NodeCache) {
    super(zk);
    this.#candidates = candidates;
    candidates.on("changed", () => this.#findLeader()).on("failure", (error) => this.emitSafely("failure", error));
    this.#findLeader();
  }

  get leader(): Leader | undefined {
    return this.#leader;
  }

  protected override cleanUp(): Promise<void> {
    return this.#candidates.close();
  }

  #findLeader(): void {
    let first: Leader | undefined;
    for (const { path, data, stat } of this.#candidates.nodes.values()) {
      if (first && first.token < stat.czxid) continue;
      if (parseName(baseName(path), LOCK_KINDS)) first = { data, token: stat.czxid };
    }
    // A leader writes the same data again to record when its term began.
    if (first?.token === this.#leader?.token && (!first || this.#leader?.data.equals(first.data))) return;
    this.#leader = first;
    this.emitSafely("changed", first);
  }
}

/** Follows who leads the election at `path`, without standing in it. */
export async function observeLeader(zk: Coordinator, path: string, options?: WaitOptions): Promise<LeaderObserver> {
  return new LeaderObserver(zk, await cacheChildren(zk, path, options));
}
