import { type Data, NoNodeError, type Operation } from "@pocketzoo/client";
import { ignore } from "@pocketzoo/utilities";
import { BATCH_BYTES_MAX } from "../../common/batching.ts";
import { settleWrites } from "../../common/exactly-once.ts";
import { awaitCleanUp, retry, unlessMissing } from "../../common/retry.ts";
import { LockLostError, LockReleasedError } from "../../errors.ts";
import { Lifetime } from "../../wait-queue/lifetime.ts";
import { type ItemName, itemIdOf, type QueueLayout, renamed } from "../layout.ts";
import type { ClaimGroup } from "./claim-group.ts";
import { commitEnding } from "./endings.ts";

/** Shared, since a stack trace would cost more than the rest of an acknowledgement. */
const ENDED = new LockReleasedError("The delivery has ended: it was acknowledged or released, or its attempt failed.");
const NONE: readonly Operation[] = [];

/** An item as it was read. */
export interface Item {
  readonly entry: ItemName;
  readonly data: Buffer;
  readonly version: number;
}

/** Deletes the claim's node and takes `steps`, in one transaction after the application's `operations`. */
export type Commit = (steps: readonly Operation[], bytes?: number, operations?: readonly Operation[]) => Promise<void>;

/** The number of the attempt that a claim on this item would count. */
export function nextAttempt({ entry, version }: Item): number {
  return entry.attempts + version + 1;
}

/**
 * One attempt's hold on an item.
 *
 * Invariant: it ends before its node's deletion is sent, and the node is deleted once it has ended, unless its session
 * ends first.
 */
export class Claim extends Lifetime {
  readonly group: ClaimGroup;
  readonly layout: QueueLayout;
  readonly item: Item;
  readonly id: string;
  readonly itemPath: string;
  readonly path: string;
  /** Fails if an operator has deleted the claim's node and the item has been claimed again. */
  readonly deleteItem: Operation;
  /** Until then, a release takes the attempt back. */
  isStarted = false;
  #removal: Promise<void> | undefined;

  constructor(group: ClaimGroup, layout: QueueLayout, item: Item) {
    super(group.node.zk.runtime);
    const { entry, version } = item;
    this.group = group;
    this.layout = layout;
    this.item = item;
    this.id = itemIdOf(entry, entry.sequence);
    this.itemPath = `${layout.items}/${entry.name}`;
    this.path = `${layout.claims}/${entry.name}`;
    this.deleteItem = { type: "delete", path: this.itemPath, version: version + 1 };
  }

  get isHeld(): boolean {
    // A group's claims are abandoned in turn, and a listener of an earlier one may ask about this one.
    if (!this.hasEnded && !this.group.grant.held) this.abandon(this.group.node.reason);
    return !this.hasEnded;
  }

  /** Ends the claim at once, and then runs `work`, of whose commits at most one may succeed. If none does, it releases. */
  endThrough(work: (commit: Commit) => Promise<void>, reason: Error = ENDED): Promise<void> {
    this.throwIfEnded();
    const fenced = (fence: Operation) => work((...parts) => this.#commit(fence, ...parts));
    const committed = Promise.resolve().then(() => this.group.endClaim(fenced));
    this.#endWith(reason, committed);
    return committed;
  }

  /** Returns the item to its place, in one transaction with `operations`. */
  releaseWith(operations: readonly Operation[]): Promise<void> {
    const [steps, bytes] = this.isStarted
      ? [[{ ...this.deleteItem, type: "check" } as Operation], 0]
      : [this.handBack(), this.item.data.length];
    return this.endThrough((commit) => commit(steps, bytes, operations));
  }

  /** Resolves once the claim's node is gone, or after a session timeout. A lost claim is not waited for. */
  async release(): Promise<void> {
    if (!this.hasEnded) void this.releaseWith(NONE);
    if (this.#removal && !(this.reason instanceof LockLostError)) await awaitCleanUp(this.group.node.zk, this.#removal);
  }

  /** For when the group's node has ended first. */
  abandon(reason: unknown): void {
    if (this.hasEnded) return;
    const isGone = () => Promise.reject(reason);
    this.#endWith(reason, this.group.node.discard(reason).then(isGone));
  }

  /** A version cannot be lowered, so the node is made again: with version 1 if the item was interrupted, or else 0. */
  handBack(): Operation[] {
    const { entry, data, version } = this.item;
    if (version === 0) return this.moveTo(this.itemPath, data);
    const path = `${this.layout.items}/${renamed(entry, entry.attempts + version - 1, entry)}`;
    return [...this.moveTo(path, ""), { type: "set", path, data }];
  }

  moveTo(path: string, data: Data): Operation[] {
    return [this.deleteItem, { type: "create", path, data }];
  }

  #endWith(reason: unknown, committed: Promise<void>): void {
    this.#removal = this.#remove(committed);
    this.#removal.catch(ignore);
    this.end(reason);
  }

  async #remove(committed: Promise<void>): Promise<void> {
    await committed.catch(() => this.#deleteIfOurs());
    await this.group.leave();
    this.#removal = undefined;
  }

  async #commit(fence: Operation, steps: readonly Operation[], bytes = 0, operations = NONE): Promise<void> {
    const { node } = this.group;
    const { zk, session, token } = node;
    const deletedPath = steps[0] === this.deleteItem ? this.itemPath : this.path;
    // Last, or every consumer would offer an acknowledged item again for a moment.
    const unclaim: Operation = { type: "delete", path: this.path };
    const ending = {
      operations,
      fence,
      deletedPath,
      token,
      steps: [...steps, unclaim],
    };
    try {
      await commitEnding(
        { zk, session, path: this.layout.root },
        ending,
        operations.length > 0 ? BATCH_BYTES_MAX : bytes,
      );
    } catch (error) {
      if (!(error instanceof NoNodeError && error.path === fence.path)) throw error;
      node.lose("its node was deleted");
      throw node.reason instanceof LockLostError ? node.reason : node.lossError("its node was deleted");
    }
  }

  /** Others may have the node's name later, so its token tells whose it is. */
  async #deleteIfOurs(): Promise<void> {
    const { zk, session, token } = this.group.node;
    const deleteIfOurs = async (): Promise<void> => {
      await settleWrites(zk, session);
      const isOurs = (await zk.exists(this.path))?.czxid === token;
      if (isOurs && !session.signal.aborted) await zk.delete(this.path).catch(unlessMissing);
    };
    await retry(zk, session.signal, deleteIfOurs).catch((error) => {
      if (!session.signal.aborted) throw error;
    });
  }
}
