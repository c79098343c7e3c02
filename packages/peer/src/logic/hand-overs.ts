import type { Tree } from "@pocketzoo/core";
import { Writer } from "@pocketzoo/protocol";
import { makeZxid, type Zxid } from "@pocketzoo/zab";
import { InternalOpcode } from "./batch.ts";
import type { Clients } from "./clients.ts";
import type { Connection } from "./connection.ts";
import type { HandOver } from "./peer-messages.ts";
import { NOBODY } from "./submitter.ts";

/** A hand-over that has not committed after this many ticks may have been lost with its sender. */
const OVERDUE_TICKS = 2;

/** A node that a successor has been told is gone. */
export interface Foretold {
  readonly path: string;
  readonly owner: number;
  ageTicks: number;
  isGone: boolean;
}

/**
 * Tells a lock's next holder of a hand-over as soon as it arrives. The last holder gave the lock up for good before it
 * sent that, so the next one need not wait for it to commit, and is safe even if it never does.
 *
 * The commit also puts the two holders' work in order. So that a successor cannot tell the difference, it is told early
 * only if:
 *
 * - the holder's connection has no other write pending, and this peer has applied all that the holder's peer had;
 * - it awaits no reply and watches nothing but its place in line, so that the news overtakes nothing.
 *
 * It is then _ahead_: its requests wait until the node is really gone. Only its own hand-over goes through, behind a
 * deletion of that node, so that a line can move several places in one commit.
 */
export class HandOvers {
  readonly #clients: Clients;
  readonly #tree: Tree;
  readonly #foretold = new Set<Foretold>();
  /** What must be applied before each hand-over is told. Only nodes that a client here waits for are kept. */
  readonly #premature = new Map<string, Zxid>();

  constructor(clients: Clients, tree: Tree) {
    this.#clients = clients;
    this.#tree = tree;
  }

  /** For a hand-over that is its connection's only pending write. */
  begin(holder: Connection, path: string): void {
    if (!this.#tree.succession.mayHandOver(holder, path)) return;
    // Of several readers, those on other peers then wait for the commit.
    if (this.#tree.succession.successorsOf(path).length > 0) this.#tell(path);
    else this.#clients.spread({ type: "handOver", path, zxid: this.#applied });
  }

  receive({ path, zxid }: Omit<HandOver, "type">): void {
    this.#premature.delete(path);
    if (!this.#clients.isServing || this.#tree.succession.successorsOf(path).length === 0) return;
    if (zxid <= this.#applied) this.#tell(path);
    else this.#premature.set(path, zxid);
  }

  /** Call before submitting a hand-over from the connection. */
  keepOrder(connection: Connection): void {
    if (this.isAhead(connection)) this.#complete(connection.foretold as Foretold);
  }

  isAhead({ foretold }: Connection): boolean {
    return foretold !== undefined && !this.#isGone(foretold);
  }

  endTurn(): void {
    for (const [path, zxid] of this.#premature) if (zxid <= this.#applied) this.receive({ path, zxid });
  }

  tick(): void {
    for (const foretold of this.#foretold) {
      if (this.#isGone(foretold)) this.#foretold.delete(foretold);
      else if (++foretold.ageTicks === OVERDUE_TICKS) this.#complete(foretold);
    }
  }

  get #applied(): Zxid {
    return makeZxid(this.#tree.epoch, this.#tree.counter);
  }

  #isGone(foretold: Foretold): boolean {
    foretold.isGone ||= this.#tree.succession.ownerOf(foretold.path) !== foretold.owner;
    return foretold.isGone;
  }

  #tell(path: string): void {
    const { connections, counters, settings } = this.#clients;
    const owner = this.#tree.succession.ownerOf(path);
    // A read-only connection would be served without catching up.
    if (owner === undefined || settings.readOnlyMode) return;
    const foretold: Foretold = { path, owner, ageTicks: 0, isGone: false };
    for (const { connectionId } of this.#tree.succession.successorsOf(path)) {
      const connection = connections.get(connectionId);
      if (connection?.pendingCount !== 0 || this.isAhead(connection)) continue;
      if (!this.#tree.succession.foretell(connection, path)) continue;
      this.#foretold.add(foretold);
      connection.foretold = foretold;
      counters.earlyHandOvers++;
      connection.flush();
    }
  }

  /** Deletes the node for its owner, whose own request may be late or lost. */
  #complete(foretold: Foretold): void {
    const request = new Writer()
      .int(InternalOpcode.release)
      .longFromNumber(foretold.owner)
      .string(foretold.path)
      .take();
    const settle = (tree: Tree): void => {
      tree.applyNext();
      foretold.isGone = true;
    };
    this.#clients.submitter.submit(NOBODY, { settle }, request);
  }
}
