import { Queue } from "@pocketzoo/utilities";
import type { Zxid } from "@pocketzoo/zab";
import type { SyncMessage } from "../links/messages.ts";

const WAITING_MAX = 50_000;

export interface SyncWaiter {
  /** The machine holds all that was acknowledged anywhere before the call. */
  synced(): void;
  /** No round can be had, since the new leader is of format version 2. */
  abandon(): void;
}

interface Request {
  readonly serial: number;
  readonly waiters: readonly SyncWaiter[];
}

/** This replica's syncs, which are answered in their order. Those of one turn share a request. */
export class SyncRequests {
  #unsent: SyncWaiter[] = [];
  #sent = new Queue<Request>();
  /** The leader's answers, by serial. */
  readonly #zxids = new Map<number, Zxid | undefined>();
  #lastSerial: number;
  #waitingCount = 0;

  /** Serials start at random, so that no answer to an earlier process is taken for this one's. */
  constructor(firstSerial: number) {
    this.#lastSerial = firstSerial;
  }

  get isEmpty(): boolean {
    return this.#waitingCount === 0;
  }

  get isFull(): boolean {
    return this.#waitingCount >= WAITING_MAX;
  }

  add(waiter: SyncWaiter): void {
    this.#unsent.push(waiter);
    this.#waitingCount++;
  }

  takeUnsent(epoch: number): SyncMessage | undefined {
    if (this.#unsent.length === 0) return undefined;
    const serial = ++this.#lastSerial;
    this.#sent.push({ serial, waiters: this.#unsent });
    this.#zxids.set(serial, undefined);
    this.#unsent = [];
    return { type: "sync", epoch, serial };
  }

  answered(serial: number, zxid: Zxid): void {
    if (this.#zxids.has(serial)) this.#zxids.set(serial, zxid);
  }

  settle(applied: Zxid): void {
    for (let next = this.#sent.peek(); next; next = this.#sent.peek()) {
      const zxid = this.#zxids.get(next.serial);
      if (zxid === undefined || zxid > applied) return;
      this.#sent.shift();
      this.#zxids.delete(next.serial);
      this.#waitingCount -= next.waiters.length;
      for (const waiter of next.waiters) waiter.synced();
    }
  }

  /** For a new leader, or a new link to the same one. The last one's zxids may never be reached. */
  askAgain(): void {
    this.#unsent = this.#takeAll();
  }

  abandon(): void {
    this.#waitingCount = 0;
    for (const waiter of this.#takeAll()) waiter.abandon();
  }

  #takeAll(): SyncWaiter[] {
    const waiters = [...this.#sent.toArray().flatMap((request) => request.waiters), ...this.#unsent];
    this.#sent = new Queue();
    this.#unsent = [];
    this.#zxids.clear();
    return waiters;
  }
}
