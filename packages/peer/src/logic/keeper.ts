import type { Caller, Tree } from "@pocketzoo/core";
import { ErrorCode, Writer } from "@pocketzoo/protocol";
import { InternalOpcode } from "./batch.ts";
import type { Submitter } from "./submitter.ts";

const RENEWALS_PER_TIMEOUT = 4;
const RENEW_REQUEST = new Writer().int(InternalOpcode.renew).take();

/** Where an in-process client reads its lease. */
export interface Lease {
  /** Notes the time before a renewal is sent. Calling the result extends the lease to that time plus `timeoutMs`. */
  renewing(): (timeoutMs: number) => void;
}

/** Renews an in-process session for an application whose thread may be busy, but has not hung. */
export class Keeper {
  readonly lease: Lease;
  heardAtMs: number;
  readonly #maxStallMs: number;
  #renewedAtMs: number;
  #isRenewing = false;

  constructor(lease: Lease, maxStallMs: number, nowMs: number) {
    this.lease = lease;
    this.#maxStallMs = maxStallMs;
    this.heardAtMs = nowMs;
    this.#renewedAtMs = nowMs;
  }

  tick(nowMs: number, caller: Caller, timeoutMs: number, submitter: Submitter): void {
    const isDue = nowMs - this.#renewedAtMs >= timeoutMs / RENEWALS_PER_TIMEOUT;
    if (!isDue || this.#isRenewing || nowMs - this.heardAtMs > this.#maxStallMs) return;
    this.#isRenewing = true;
    this.#renewedAtMs = nowMs;
    const confirm = this.lease.renewing();
    const settle = (tree: Tree): void => {
      this.#isRenewing = false;
      if (tree.applyNext() === ErrorCode.ok) confirm(timeoutMs);
    };
    submitter.submit(caller, { settle }, RENEW_REQUEST);
  }
}
