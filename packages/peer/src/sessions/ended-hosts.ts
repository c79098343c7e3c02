/**
 * Finds the in-process sessions of a host that has ended, so that their locks need not wait for a timeout.
 *
 * Such a session's password ends in a tag, which ties it to its host and to the connection that opened it. A session
 * that has been resumed since has another connection, and no longer matches.
 */
import { createHash } from "node:crypto";
import type { Caller, SessionRecord, Tree } from "@pocketzoo/core";
import { PASSWORD_BYTES } from "@pocketzoo/protocol";
import type { OutcomeWaiter } from "../state/tree-machine.ts";

const RANDOM_BYTES = 10;

/** A thread that ran this peer and its in-process clients, and that the kernel shows to have ended. */
export interface EndedHost {
  readonly id: string;
  /** Their clients closed with `keepSession`. */
  readonly keptSessionIds: readonly number[];
}

export function tagPassword(password: Uint8Array, hostId: string, connectionId: number): Buffer {
  const random = password.subarray(0, RANDOM_BYTES);
  const tag = createHash("sha256").update(random).update(`${hostId} ${connectionId}`).digest();
  return Buffer.concat([random, tag], PASSWORD_BYTES);
}

/** As their own connections, so that the leader refuses to close one that has moved meanwhile. */
function sessionsOf({ id: hostId, keptSessionIds }: EndedHost, sessions: Iterable<SessionRecord>): Caller[] {
  const kept = new Set(keptSessionIds);
  return [...sessions]
    .filter(
      ({ id, password, connectionId }) => !kept.has(id) && tagPassword(password, hostId, connectionId).equals(password),
    )
    .map(({ id, connectionId }) => ({ sessionId: id, connectionId, identities: [] }));
}

export class EndedHosts {
  /** Resolves once none of their sessions is left. Until then the proof of their end must be kept. */
  readonly closed: Promise<void>;
  #hosts: readonly EndedHost[];
  #resolve = (): void => {};

  constructor(hosts: readonly EndedHost[]) {
    this.#hosts = hosts;
    this.closed = new Promise((resolve) => {
      this.#resolve = resolve;
    });
  }

  /** Called each time that the peer comes to serve, since a snapshot's install drops the outcomes of pending writes. */
  closeSessions(tree: Tree, submit: (caller: Caller, waiter: OutcomeWaiter) => void): void {
    const callers = this.#hosts.flatMap((host) => sessionsOf(host, tree.sessions.values()));
    let openCount = callers.length;
    const finishIfDone = (): void => {
      if (openCount > 0) return;
      this.#hosts = [];
      this.#resolve();
    };
    const settle = (tree: Tree): void => {
      tree.applyNext();
      openCount--;
      finishIfDone();
    };
    for (const caller of callers) submit(caller, { settle });
    finishIfDone();
  }
}
