import {
  checkOptions,
  elapsedMs,
  InvalidOptionError,
  now,
  type Operation,
  type OperationResult,
  type WaitOptions,
} from "@pocketzoo/client";
import { abortable, list, type Rules } from "@pocketzoo/utilities";
import type { Grant, ReleaseOptions } from "../../wait-queue/grant.ts";
import { type Claim, nextAttempt } from "./claim.ts";
import { acknowledge, type RetryPolicy } from "./outcomes.ts";

const RELEASE_RULES: Rules<ReleaseOptions> = { commit: list };

/** What a worker adds to its deliveries. */
export interface Supervision extends RetryPolicy {
  readonly timeoutMs: number;
  /** Must end the claim at once. */
  readonly timeOut: () => void;
}

/** A claimed item. It returns to the queue if it is released or lost before `ack`. */
export class Delivery implements Grant {
  /** The same each time this item is delivered. */
  readonly id: string;
  readonly priority: number;
  readonly data: Buffer;
  /** From 1. */
  readonly attempt: number;
  readonly token: bigint;
  /** The holder's ephemeral node, which deliveries that `processQueue` claimed in one commit share. */
  readonly path: string;
  readonly #claim: Claim;
  readonly #policy: RetryPolicy | undefined;
  /** Ends the claim if its time is up. */
  readonly #checkTime: (() => void) | undefined;

  constructor(claim: Claim, supervision?: Supervision) {
    claim.isStarted = true;
    this.id = claim.id;
    this.priority = claim.item.entry.priority;
    // A copy, since a retry stores the original again.
    this.data = Buffer.from(claim.item.data);
    this.attempt = nextAttempt(claim.item);
    this.token = claim.group.node.token;
    this.path = claim.group.node.path;
    this.#claim = claim;
    this.#policy = supervision;
    if (!supervision || !Number.isFinite(supervision.timeoutMs)) return;
    const { timeoutMs, timeOut } = supervision;
    const { runtime } = claim.group.node.zk;
    const startedAt = now(runtime);
    const leftMs = (): number => timeoutMs - elapsedMs(runtime, startedAt);
    this.#checkTime = () => {
      if (leftMs() <= 0) timeOut();
    };
    claim.watchDeadline(() => this.held, leftMs);
  }

  get held(): boolean {
    if (this.#claim.isHeld) this.#checkTime?.();
    return !this.#claim.hasEnded;
  }

  get signal(): AbortSignal {
    return this.#claim.signal;
  }

  /**
   * Removes the item for good, in one transaction with `operations`. If they fail, the item returns to the queue. It
   * rejects with `LockLostError` if the grant is lost before the commit.
   */
  readonly ack = async (operations: readonly Operation[] = [], options?: WaitOptions): Promise<void> => {
    const { signal } = checkOptions(options);
    if (!Array.isArray(operations)) throw new InvalidOptionError("ack takes a list of operations, or nothing.");
    await abortable(acknowledge(this.#heldClaim(), [...operations], this.#policy), signal);
  };

  async commit(operations: readonly Operation[], options?: WaitOptions): Promise<OperationResult[]> {
    return this.#heldClaim().group.grant.commit(operations, options);
  }

  async release(options?: ReleaseOptions): Promise<void> {
    const { commit } = checkOptions(options, RELEASE_RULES);
    await (commit ? this.#heldClaim().releaseWith([...commit]) : this.#claim.release());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }

  #heldClaim(): Claim {
    if (!this.held) throw this.#claim.reason;
    return this.#claim;
  }
}
