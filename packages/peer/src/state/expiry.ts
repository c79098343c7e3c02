import type { SessionRecord, Tree } from "@pocketzoo/core";
import { isRevoked } from "./revocation.ts";

/** Above 1, so that after a single change of leader every session still has its whole timeout. */
const TIMEOUTS_ACROSS_LEADERS = 2;

/**
 * The leader's count of how long each session has been silent. A session is due after its timeout under this leader, or
 * after twice that under this one and those before it.
 *
 * For the second, a leader logs the silence of the sessions that it has not heard from at all, each time that its term
 * has doubled in length. The batch that holds a session's next request takes that back.
 *
 * Invariant: the count never runs ahead of real time, which is what leases rely on. It starts at the first tick after
 * the latest activity, and time that the leader spent paused is left out.
 */
export class SessionExpiry {
  /** Silent for too long, and not heard from since. */
  readonly due: Set<number> = new Set();
  readonly #tree: Tree;
  readonly #silentSinceMs = new WeakMap<SessionRecord, number>();
  /** The sessions not heard from in this term, with their silence under earlier leaders. */
  readonly #unheard = new Map<number, number>();
  /** Heard from, but silent according to the log. */
  #revived: number[] = [];
  /** Their revocation is planned, and has not been applied. */
  readonly #revoking = new Set<number>();
  #termMs = 0;
  #loggedTermMs = 0;

  /** The tree holds the leader's whole starting history. */
  constructor(tree: Tree) {
    this.#tree = tree;
    for (const id of tree.sessions.keys()) this.#unheard.set(id, tree.silences.get(id) ?? 0);
  }

  touch(sessionId: number): void {
    const session = this.#tree.sessions.get(sessionId);
    if (isRevoked(session)) return;
    if (session) this.#silentSinceMs.delete(session);
    this.due.delete(sessionId);
    const isLogged = this.#loggedTermMs > 0 || this.#tree.silences.has(sessionId);
    if (this.#unheard.delete(sessionId) && isLogged) this.#revived.push(sessionId);
  }

  /** The session's last timeout starts when its revocation has committed, however long that takes. */
  revoking(sessionId: number): void {
    this.touch(sessionId);
    this.#revoking.add(sessionId);
  }

  tick(elapsedMs: number): void {
    const { sessions } = this.#tree;
    this.#termMs += elapsedMs;
    for (const id of this.#revoking) {
      if (!sessions.has(id) || isRevoked(sessions.get(id))) this.#revoking.delete(id);
      else this.touch(id);
    }
    for (const session of sessions.values()) {
      const sinceMs = this.#silentSinceMs.get(session);
      if (sinceMs === undefined) this.#silentSinceMs.set(session, this.#termMs);
      else if (this.#termMs - sinceMs >= session.timeoutMs) this.due.add(session.id);
    }
    for (const [id, inheritedMs] of this.#unheard) {
      const session = sessions.get(id);
      if (!session) this.#unheard.delete(id);
      else if (inheritedMs + this.#termMs >= TIMEOUTS_ACROSS_LEADERS * session.timeoutMs) this.due.add(id);
    }
  }

  get hasSilences(): boolean {
    return this.#revived.length > 0 || this.#isLogDue;
  }

  /** For the batch that has just been planned. */
  takeSilences(): number[] {
    const silences = this.#revived.flatMap((id) => [id, 0]);
    this.#revived = [];
    if (!this.#isLogDue) return silences;
    this.#loggedTermMs = this.#termMs;
    for (const [id, inheritedMs] of this.#unheard) silences.push(id, Math.floor(inheritedMs + this.#termMs));
    return silences;
  }

  get #isLogDue(): boolean {
    return this.#unheard.size > 0 && this.#termMs > 2 * this.#loggedTermMs;
  }
}
