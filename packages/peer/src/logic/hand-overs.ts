import type { Tree } from "@pocketzoo/core";
import { makeZxid, type Zxid } from "@pocketzoo/zab";
import { RENEW_REQUEST } from "./batch.ts";
import type { Clients } from "./clients.ts";
import type { Connection } from "./connection.ts";
import type { HandOver } from "./peer-messages.ts";
import { NOBODY } from "./submitter.ts";

/** Past this many, a successor hears of a hand-over only when it commits. */
const PREMATURE_MAX = 1024;

/**
 * Tells a lock's next holder of a hand-over as soon as it arrives. The last holder gave the lock up for good before it
 * sent that, so the next one need not wait for it to commit, and is safe even if it never does.
 *
 * The commit would also put the two holders' work in order. These rules do that instead:
 *
 * - Nobody is told while a write of the last holder is pending.
 * - A peer tells only once it has applied all that the last holder's peer had, so those watches have fired.
 * - A connection that was told is _ahead_. Its requests, other than hand-overs, wait until the node is gone, or until a
 *   write submitted since has been applied. Either way this peer then has all that was committed before the hand-over.
 */
export class HandOvers {
  readonly #clients: Clients;
  readonly #tree: Tree;
  /** The node that each connection has been told is gone. */
  readonly #ahead = new Map<Connection, string>();
  /** From peers that had applied more than this one. */
  #premature: HandOver[] = [];
  #isCatchingUp = false;

  constructor(clients: Clients, tree: Tree) {
    this.#clients = clients;
    this.#tree = tree;
  }

  /** For a hand-over that is its connection's only pending write. */
  begin(holder: Connection, path: string): void {
    if (this.#tree.ownerOf(path) !== holder.sessionId || this.#tell(path)) return;
    this.#clients.spread({ type: "handOver", path, zxid: this.#applied });
  }

  receive(handOver: HandOver): void {
    if (!this.#clients.isServing) return;
    if (handOver.zxid <= this.#applied) this.#tell(handOver.path);
    else if (this.#premature.length < PREMATURE_MAX) this.#premature.push(handOver);
  }

  isAhead(connection: Connection): boolean {
    const path = this.#ahead.size > 0 ? this.#ahead.get(connection) : undefined;
    if (path === undefined) return false;
    if (this.#tree.ownerOf(path) !== undefined) return true;
    this.#ahead.delete(connection);
    return false;
  }

  endTurn(): void {
    if (this.#premature.length > 0) for (const handOver of this.#premature.splice(0)) this.receive(handOver);
  }

  /** A hand-over may be lost with its sender, whose node would then stay for a session timeout. */
  tick(): void {
    const ahead = [...this.#ahead].filter(([connection]) => this.isAhead(connection));
    if (ahead.length === 0 || this.#isCatchingUp) return;
    this.#isCatchingUp = true;
    const settle = (tree: Tree): void => {
      tree.applyNext();
      this.#isCatchingUp = false;
      for (const [connection, path] of ahead) if (this.#ahead.get(connection) === path) this.#ahead.delete(connection);
    };
    this.#clients.submitter.submit(NOBODY, { settle }, RENEW_REQUEST);
  }

  get #applied(): Zxid {
    return makeZxid(this.#tree.epoch, this.#tree.counter);
  }

  /** Returns whether a successor waits on this peer. */
  #tell(path: string): boolean {
    const successors = this.#tree.successorsOf(path);
    for (const { connectionId } of successors) {
      const connection = this.#clients.connections.get(connectionId);
      if (!connection || this.isAhead(connection) || !this.#tree.foretellHandOver(connection, path)) continue;
      this.#ahead.set(connection, path);
      this.#clients.counters.earlyHandOvers++;
      connection.flush();
    }
    return successors.length > 0;
  }
}
