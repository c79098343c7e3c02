import type { Tree } from "@pocketzoo/core";
import type { ServedClient } from "./client-state.ts";

/** How long a peer without a leader keeps a TCP client waiting, and waits itself before it turns read-only. */
const LEADERLESS_MS_MAX = 2000;

/** Whether this peer answers clients, and for how long it has been unable to. */
export class Availability {
  /** In sync with an established leader. Otherwise connections are held, and nothing is answered. */
  isServing = false;
  readonly #machine: { readonly tree: Tree };
  readonly #readOnlyMode: boolean;
  #leaderlessMs = 0;

  constructor(machine: { readonly tree: Tree }, readOnlyMode: boolean) {
    this.#machine = machine;
    this.#readOnlyMode = readOnlyMode;
  }

  /** A peer that has never synced has nothing true to say. */
  get isReadOnly(): boolean {
    return this.#readOnlyMode && this.#leaderlessMs >= LEADERLESS_MS_MAX && this.#machine.tree.epoch > 0;
  }

  setServing(isServing: boolean): void {
    this.isServing = isServing;
    if (isServing) this.#leaderlessMs = 0;
  }

  tick(elapsedMs: number): void {
    if (!this.isServing) this.#leaderlessMs += elapsedMs;
  }

  /** The client should now try another peer, while its session lasts. */
  hasHeldTooLong({ arrival, timeoutMs }: ServedClient): boolean {
    return this.#leaderlessMs > (arrival.remote ? Math.min(LEADERLESS_MS_MAX, timeoutMs / 3) : (2 * timeoutMs) / 3);
  }
}
