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
/** How many places a line may run ahead of its commits. */
const UNCOMMITTED_MAX = 16;

/** A node that a successor has been told is gone. */
export interface Foretold {
  readonly path: string;
  readonly owner: number;
  ageTicks: number;
  /** This peer has submitted a deletion of its own. */
  isCompleting: boolean;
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
 * deletion of that node, so that a line can move several places in one commit. Each successor therefore inherits every
 * node whose deletion is still to come. Its client is given their paths too, in case this peer is lost.
 */
export class HandOvers {
  readonly #clients: Clients;
  readonly #tree: Tree;
  readonly #foretold = new Map<string, Foretold>();
  /** Those that came before this peer had applied their zxid. Only nodes that a client here waits for are kept. */
  readonly #premature = new Map<string, HandOver>();

  constructor(clients: Clients, tree: Tree) {
    this.#clients = clients;
    this.#tree = tree;
  }

  /** For a hand-over that is its connection's only pending write. */
  begin(holder: Connection, path: string): void {
    const inherited = holder.foretold.filter((node) => !this.#isGone(node)).map((node) => node.path);
    if (inherited.length >= UNCOMMITTED_MAX || !this.#tree.succession.mayHandOver(holder, path)) return;
    const handOver: HandOver = { type: "handOver", path, inherited, zxid: this.#applied };
    // Of several readers, those on other peers then wait for the commit.
    if (this.#tree.succession.successorsOf(path).length > 0) this.#tell(handOver);
    else this.#clients.spread(handOver);
  }

  receive(handOver: HandOver): void {
    const { path, zxid } = handOver;
    this.#premature.delete(path);
    if (!this.#clients.isServing || this.#tree.succession.successorsOf(path).length === 0) return;
    if (zxid <= this.#applied) this.#tell(handOver);
    else this.#premature.set(path, handOver);
  }

  /** Call before submitting a hand-over from the connection. */
  keepOrder({ foretold }: Connection): void {
    for (const node of foretold) this.#complete(node);
  }

  isAhead({ foretold }: Connection): boolean {
    while (foretold.length > 0 && this.#isGone(foretold.at(-1) as Foretold)) foretold.pop();
    return foretold.length > 0;
  }

  endTurn(): void {
    for (const handOver of this.#premature.values()) if (handOver.zxid <= this.#applied) this.receive(handOver);
  }

  tick(): void {
    for (const node of this.#foretold.values()) {
      if (this.#isGone(node)) this.#foretold.delete(node.path);
      else if (++node.ageTicks >= OVERDUE_TICKS) this.#complete(node);
    }
  }

  get #applied(): Zxid {
    return makeZxid(this.#tree.epoch, this.#tree.counter);
  }

  #isGone(node: Foretold): boolean {
    node.isGone ||= this.#tree.succession.ownerOf(node.path) !== node.owner;
    return node.isGone;
  }

  #tell({ path, inherited }: HandOver): void {
    const { connections, counters, settings } = this.#clients;
    const { succession } = this.#tree;
    // A read-only connection would be served without catching up.
    if (succession.ownerOf(path) === undefined || settings.readOnlyMode) return;
    for (const { connectionId } of succession.successorsOf(path)) {
      const connection = connections.get(connectionId);
      if (connection?.pendingCount !== 0 || this.isAhead(connection)) continue;
      if (!succession.foretell(connection, path, inherited)) continue;
      for (const each of [...inherited, path]) this.#putAhead(connection, each);
      counters.earlyHandOvers++;
      connection.flush();
    }
  }

  #putAhead(connection: Connection, path: string): void {
    const owner = this.#tree.succession.ownerOf(path);
    if (owner === undefined) return;
    const node = this.#foretold.get(path) ?? { path, owner, ageTicks: 0, isCompleting: false, isGone: false };
    this.#foretold.set(path, node);
    connection.foretold.push(node);
  }

  /** Deletes the node for its owner, whose own request may be late or lost. */
  #complete(node: Foretold): void {
    if (node.isCompleting || this.#isGone(node)) return;
    node.isCompleting = true;
    const request = new Writer().int(InternalOpcode.release).longFromNumber(node.owner).string(node.path).take();
    const settle = (tree: Tree): void => {
      tree.applyNext();
      node.isGone = true;
    };
    this.#clients.submitter.submit(NOBODY, { settle }, request);
  }
}
