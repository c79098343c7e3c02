/**
 * The tree as replication's machine. These are stored formats:
 *
 *   a request's context   session id, connection id, identities       the request is a client's frame
 *   a batch's body        outcomes, silences                          see core's outcomes.ts, and expiry.ts
 *   a snapshot's chunk    a slice, in msgpack
 *
 * Silences are pairs of a session id and milliseconds. Format version 1 writes none, and ignores them.
 */

import { type Outcomes, type Tree, TreeLoader } from "@pocketzoo/core";
import { DataDirMismatchError } from "@pocketzoo/replication";
import type { Machine, Preparer, Term } from "@pocketzoo/replication/internals";
import { isReplicaChunk } from "@pocketzoo/replication/internals";
import { decode, encodeApart } from "@pocketzoo/transport";
import type { Entry, SnapshotSink, SnapshotSource, ZxidParts } from "@pocketzoo/zab";
import { configText } from "./server-lines.ts";
import { type PreparerHost, TreePreparer } from "./tree-preparer.ts";

function refuseReplicaData(): never {
  throw new DataDirMismatchError(
    "This data is a state machine's, not a tree's. Give the peer a dataDir and peers of its own.",
  );
}

/** A write that waits for its outcome. */
export interface OutcomeWaiter {
  /** Must apply the tree's next outcome, and do so exactly once. */
  settle(tree: Tree): void;
  /** Called in its place if a snapshot hides the outcome. */
  abandon?(): void;
}

export class TreeMachine implements Machine<OutcomeWaiter> {
  /** A snapshot's install replaces it. */
  tree: Tree;
  readonly #host: PreparerHost | undefined;

  /** Without a `host`, the machine can replay but not lead. */
  constructor(tree: Tree, host?: PreparerHost) {
    this.tree = tree;
    this.#host = host;
  }

  get bytes(): number {
    return this.tree.bytes;
  }

  snapshot(): SnapshotSource {
    const writer = this.tree.snapshot();
    return {
      next() {
        const slice = writer.next();
        return slice && encodeApart(slice);
      },
      cancel: () => writer.cancel(),
    };
  }

  restore(): SnapshotSink {
    const loader = new TreeLoader(this.tree.settings);
    return {
      add: (chunk) => (isReplicaChunk(chunk) ? refuseReplicaData() : loader.add(decode(chunk))),
      finish: () => {
        this.tree = loader.finish();
      },
    };
  }

  beginBatch([outcomes, logged]: readonly unknown[], _: Entry, first: ZxidParts): void {
    if (!Array.isArray(outcomes)) refuseReplicaData();
    const { tree } = this;
    tree.beginBatch(outcomes as Outcomes, first.epoch, first.counter);
    // A leader that logs no silences may have heard from any session.
    const silences = (logged as number[] | undefined) ?? [...tree.silences.keys()].flatMap((id) => [id, 0]);
    for (let at = 0; at < silences.length; at += 2)
      tree.applySilence(silences[at] as number, silences[at + 1] as number);
  }

  applyNext(waiter: OutcomeWaiter | undefined): void {
    if (waiter) waiter.settle(this.tree);
    else this.tree.applyNext();
  }

  applyMembership({ membership }: Entry, { epoch, counter }: ZxidParts): void {
    this.tree.applyConfig(epoch, counter, membership && !membership.goal ? configText(membership) : undefined);
  }

  prepare(term: Term): Preparer {
    return new TreePreparer(this.tree, term, this.#host as PreparerHost);
  }
}
