import { channel } from "node:diagnostics_channel";
import {
  baseName,
  checkOptions,
  elapsedMs,
  type Instant,
  NoNodeError,
  now,
  type Operation,
  type OperationResult,
  type RequestError,
  type WaitOptions,
} from "@pocketzoo/client";
import { list, type Rules } from "@pocketzoo/utilities";
import { writeOnce } from "../common/exactly-once.ts";
import { LockLostError } from "../errors.ts";
import { parseOwner } from "./owner.ts";
import { QueueNode } from "./queue-node.ts";

export interface ReleaseOptions {
  /**
   * Committed in one transaction with the release, and only if the grant is still held. That saves the next holder a
   * commit's wait. If an operation fails, nothing is written, the grant is released all the same, and the call rejects
   * with that error. If the connection breaks and the grant's node is then gone, it rejects with `OutcomeUnknownError`.
   */
  readonly commit?: readonly Operation[] | undefined;
}

const grantStarts = channel("pocketzoo:grant:start");
const grantEnds = channel("pocketzoo:grant:end");

const RELEASE_RULES: Rules<ReleaseOptions> = { commit: list };

/** Something held on the session's lease. */
export interface Holding extends AsyncDisposable {
  /**
   * True only while the session cannot have expired. Reads only clocks, so it is right straight after a freeze, and
   * once false it stays false. A pause after the check can outdate it, as can an operator who deletes the node or
   * ends the session: only a token or `commit` is proof against those.
   */
  readonly held: boolean;
  /**
   * Aborts with `LockLostError` or `LockReleasedError` when `held` turns false, as soon as the event loop runs. The
   * grant watches its node from when this is first read, or else from 20 ms after the node's creation.
   */
  readonly signal: AbortSignal;
  /** A multi that commits only if this is still held, and otherwise rejects with the signal's reason. */
  commit(operations: readonly Operation[], options?: WaitOptions): Promise<OperationResult[]>;
  /**
   * Ends `held` at once, and resolves when the ensemble knows or after a session timeout. Repeatable. With `commit` it
   * resolves only if the operations have committed, and releases even if they fail.
   */
  release(options?: ReleaseOptions): Promise<void>;
}

/** A held lock, permit, term of leadership or queue item. */
export interface Grant extends Holding {
  /** Greater than that of every earlier holder that this one excludes. Give it to whatever must fence them off. */
  readonly token: bigint;
  /** The holder's ephemeral node. */
  readonly path: string;
}

/** Resolves once the node has a token and its session a lease. */
export async function leased(node: QueueNode): Promise<QueueNode> {
  await node.session.leased(node);
  if (node.token === 0n) await node.confirm();
  node.throwIfEnded();
  return node;
}

export class NodeGrant implements Grant {
  readonly token: bigint;
  readonly path: string;
  readonly #node: QueueNode;
  readonly #holdMsMax: number;
  /** Only if the hold is limited. */
  readonly #grantedAt: Instant | undefined;

  /** After `holdMsMax` the node is lost. */
  constructor(node: QueueNode, holdMsMax: number = Number.POSITIVE_INFINITY) {
    this.#node = node;
    this.token = node.token;
    this.path = node.path;
    this.#holdMsMax = holdMsMax;
    this.#grantedAt = holdMsMax < Number.POSITIVE_INFINITY ? now(node.zk.runtime) : undefined;
    if (this.#grantedAt) this.#watchClocks();
    else node.monitor(() => this.#watchClocks());
    if (grantStarts.hasSubscribers || grantEnds.hasSubscribers) publishGrant(node);
  }

  /** Commits the operations if all the grants, which are of one session, are still held. */
  static async commitAll(
    grants: readonly NodeGrant[],
    operations: readonly Operation[],
    options: WaitOptions | undefined,
  ): Promise<OperationResult[]> {
    const nodes = NodeGrant.#heldNodes(grants);
    const checks = nodes.map((node): Fence => ({ node, operation: { type: "check", path: node.path } }));
    return fencedMulti(checks, operations, options);
  }

  static async releaseAll(grants: readonly NodeGrant[], options: ReleaseOptions | undefined): Promise<void> {
    const { commit } = checkOptions(options, RELEASE_RULES);
    if (!commit) return void (await Promise.all(grants.map((grant) => grant.#node.release())));
    const nodes = NodeGrant.#heldNodes(grants);
    const [{ zk, session, path }] = nodes as [QueueNode];
    const deletions = nodes.flatMap((node) =>
      (node.deleteOperations ?? [{ type: "delete", path: node.path }]).map((operation): Fence => ({ node, operation })),
    );
    const operations = [...commit];
    const write = () => fencedMulti(deletions, operations, undefined);
    // A node that is still there proves that nothing committed. One that is gone may have been deleted by an operator.
    const lookUp = async (): Promise<undefined> => {
      if (!(await zk.exists(path))) throw new Error(`${JSON.stringify(path)} is gone.`);
    };
    await QueueNode.releaseThrough(nodes, () => writeOnce(zk, session, undefined, write, lookUp));
  }

  /** The error for a grant whose release has shown that it was lost before. */
  static lossFoundByRelease(grants: readonly Holding[]): LockLostError | undefined {
    for (const grant of grants) {
      if (#node in grant && grant.#node.wasFoundDeleted) return grant.#node.lossError("its node was deleted");
    }
    return undefined;
  }

  static #heldNodes(grants: readonly NodeGrant[]): QueueNode[] {
    for (const grant of grants) if (!grant.held) throw grant.signal.reason;
    return grants.map((grant) => grant.#node);
  }

  get signal(): AbortSignal {
    return this.#node.signal;
  }

  get held(): boolean {
    const node = this.#node;
    if (node.hasEnded) return false;
    if (node.session.leaseLeftMs() <= 0) node.lose(node.session.leaseEndReason());
    else if (this.#holdLeftMs() > 0) return true;
    else node.lose(`it was held for longer than holdMsMax, ${this.#holdMsMax} ms`);
    return false;
  }

  commit(operations: readonly Operation[], options?: WaitOptions): Promise<OperationResult[]> {
    return NodeGrant.commitAll([this], operations, options);
  }

  release(options?: ReleaseOptions): Promise<void> {
    return options === undefined ? this.#node.release() : NodeGrant.releaseAll([this], options);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }

  #watchClocks(): void {
    const node = this.#node;
    node.watchDeadline(
      () => this.held,
      () => Math.min(node.session.leaseLeftMs(), this.#holdLeftMs()),
    );
  }

  #holdLeftMs(): number {
    if (!this.#grantedAt) return Number.POSITIVE_INFINITY;
    return this.#holdMsMax - elapsedMs(this.#node.zk.runtime, this.#grantedAt);
  }
}

/** Both channels get the same object, so that a subscriber can pair them. */
function publishGrant(node: QueueNode): void {
  const { zk, path, token, askedAtMs } = node;
  const { label } = parseOwner(baseName(path));
  const message = { path, token, label, waitedMs: zk.runtime.monotonicMs() - askedAtMs };
  grantStarts.publish(message);
  node.onEnd(() => grantEnds.publish(Object.assign(message, { reason: node.reason })));
}

/** An operation that fails once its node is gone. */
interface Fence {
  readonly node: QueueNode;
  readonly operation: Operation;
}

/** Puts the fences before the operations, and leaves them out of the results and of an error's `operationIndex`. */
async function fencedMulti(
  fences: readonly Fence[],
  operations: readonly Operation[],
  options: WaitOptions | undefined,
): Promise<OperationResult[]> {
  const { zk } = (fences[0] as Fence).node;
  try {
    return (await zk.multi([...fences.map(({ operation }) => operation), ...operations], options)).slice(fences.length);
  } catch (error) {
    const index = (error as RequestError | undefined)?.operationIndex;
    if (index === undefined) throw error;
    const node = fences[index]?.node;
    if (node === undefined) throw Object.assign(error as RequestError, { operationIndex: index - fences.length });
    if (!(error instanceof NoNodeError)) throw error;
    const loss = node.lossError("its node was deleted");
    node.discard(loss);
    throw node.reason instanceof LockLostError ? node.reason : loss;
  }
}
