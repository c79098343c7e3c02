import { baseName, type WaitOptions } from "@pocketzoo/client";
import { cacheChildren, type NodeCache } from "../caches/caches.ts";
import { ALL_KINDS } from "../locks/roles.ts";
import type { Coordinator } from "../shared/coordinator.ts";
import { type FailureEvents, Running } from "../shared/running.ts";
import { isInLine } from "../shared/sequence.ts";

export interface Leader {
  readonly data: Buffer;
  /** That of its term. */
  readonly token: bigint;
}

export interface LeaderEvents extends FailureEvents {
  changed: [leader: Leader | undefined];
}

/** Follows who is first in an election. It trails the ensemble: only a term's `held` says who may act. */
export class LeaderObserver extends Running<LeaderEvents> {
  readonly #candidates: NodeCache;
  #leader: Leader | undefined;

  constructor(zk: Coordinator, candidates: NodeCache) {
    super(zk);
    this.#candidates = candidates;
    candidates.on("changed", () => this.#review()).on("failure", (error) => this.announce("failure", error));
    this.#review();
  }

  get leader(): Leader | undefined {
    return this.#leader;
  }

  protected override cleanUp(): Promise<void> {
    return this.#candidates.close();
  }

  #review(): void {
    let first: Leader | undefined;
    for (const { path, data, stat } of this.#candidates.nodes.values()) {
      if (first && first.token < stat.czxid) continue;
      if (isInLine(baseName(path), ALL_KINDS)) first = { data, token: stat.czxid };
    }
    if (first?.token === this.#leader?.token && first?.data === this.#leader?.data) return;
    this.#leader = first;
    this.announce("changed", first);
  }
}

export async function observeLeader(zk: Coordinator, path: string, options?: WaitOptions): Promise<LeaderObserver> {
  return new LeaderObserver(zk, await cacheChildren(zk, path, options));
}
