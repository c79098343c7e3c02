import type { Operation } from "@pocketzoo/client";
import { NodeGrant } from "../../wait-queue/grant.ts";
import { QueueNode } from "../../wait-queue/queue-node.ts";

/**
 * The claims that one commit made. They share one node that names their owner, and so one token, lease and watch.
 *
 * Invariant: the node outlives every commit that ends one of the claims, unless it is lost.
 */
export class ClaimGroup {
  readonly node: QueueNode;
  /** Fails once the node is gone. */
  readonly check: Operation;
  #grant: NodeGrant | undefined;
  /** The claims whose nodes may still exist. */
  #openCount: number;

  constructor(node: QueueNode, path: string, size: number) {
    this.node = node;
    this.check = { type: "check", path };
    this.#openCount = size;
  }

  /** First read once the node has a token and a lease. */
  get grant(): NodeGrant {
    this.#grant ??= new NodeGrant(this.node);
    return this.#grant;
  }

  /** `commit` ends a claim, and must include `fence`. For the last claim that is the node's deletion. */
  endClaim(commit: (fence: Operation) => Promise<void>): Promise<void> {
    if (this.#openCount > 1) return commit(this.check);
    return QueueNode.releaseThrough([this.node], () => commit({ type: "delete", path: this.check.path }));
  }

  /** Call it when a claim's node is gone. After the last, it resolves when the group's is gone too. */
  leave(): Promise<void> | undefined {
    return --this.#openCount === 0 ? this.node.release() : undefined;
  }
}
