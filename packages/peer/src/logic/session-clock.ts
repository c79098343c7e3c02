import type { Session, Tree } from "@pocketzoo/core";

/**
 * The leader's count of how long each session has been silent.
 *
 * Invariant: the count never runs ahead of real time, which is what leases rely on. It starts at the first tick after
 * the latest activity, or after the leader took over, and time that the leader spent paused is left out.
 */
export class SessionClock {
  /** Silent for their whole timeout, and not heard from since. */
  readonly due: Set<number> = new Set();
  readonly #tree: Tree;
  readonly #silentSinceMs = new WeakMap<Session, number>();
  #nowMs = 0;

  constructor(tree: Tree) {
    this.#tree = tree;
  }

  touch(sessionId: number): void {
    const session = this.#tree.sessions.get(sessionId);
    if (session) this.#silentSinceMs.delete(session);
    this.due.delete(sessionId);
  }

  tick(elapsedMs: number): void {
    this.#nowMs += elapsedMs;
    for (const session of this.#tree.sessions.values()) {
      const sinceMs = this.#silentSinceMs.get(session);
      if (sinceMs === undefined) this.#silentSinceMs.set(session, this.#nowMs);
      else if (this.#nowMs - sinceMs >= session.timeoutMs) this.due.add(session.id);
    }
  }
}
