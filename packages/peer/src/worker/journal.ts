/**
 * Decides which thread runs the store.
 *
 * Passing a write to another thread and back costs more than a quick fdatasync does, so while the disk is quick the
 * peer's own thread writes. Once it is slow, and for every snapshot, the store moves to the disk's worker, where it
 * holds up neither reads nor heartbeats. Both threads call the disk synchronously: Node's asynchronous calls would
 * queue behind the application's own use of the thread pool.
 *
 * Invariant: one thread at a time has the store, and it moves only when no write is under way.
 */
import type { Worker } from "node:worker_threads";
import { type Disk, encode, type Layout, recycle, Store } from "@pocketzoo/storage";
import type { Write } from "@pocketzoo/zab";
import { fromFailure } from "../errors.ts";
import type { FromDisk, ToDisk } from "./contract.ts";

/** A write is quick if it takes no longer than this, plus its time at this rate. */
const QUICK_MS = 0.5;
const QUICK_BYTES_PER_MS = 256 * 1024;
/**
 * A slow write adds its time to a debt, and a quick one pays off `CREDIT_MS`: on a busy machine any write can look slow,
 * but on a slow disk none is quick. Past `DEBT_MS_HIGH` the store moves away, and at zero it returns.
 */
const CREDIT_MS = 5;
const DEBT_MS_HIGH = 20;
const DEBT_MS_MAX = 100;
/** A peer this busy will need the worker, and should not have to wait for it then. An idle one does without. */
const WRITES_BEFORE_WORKER = 100;
const MEMORY_SEGMENT_BYTES = 1024 * 1024;

export class Journal {
  readonly disk: Disk;
  /** For the writes that `persist` did not finish itself. */
  onPersisted: (count: number, tookMs: number) => void = () => {};

  /** Undefined in memory, where nothing is slow. */
  readonly #spawn: (() => Worker) | undefined;
  #worker: Worker | undefined;
  /** Undefined while the worker has it. */
  #store: Store | undefined;
  #atWorker: readonly Write[] = [];
  /** Whatever arrives during one fsync shares the next. */
  #waiting: Write[] = [];
  #shared = new SharedArrayBuffer(0);
  #debtMs = 0;
  #writeCount = 0;
  #onIdle: (() => void) | undefined;

  constructor(disk: Disk, layout: Layout, spawn: (() => Worker) | undefined) {
    this.disk = disk;
    this.#spawn = spawn;
    this.#store = new Store(disk, layout, spawn ? undefined : MEMORY_SEGMENT_BYTES);
  }

  /** Undefined while the disk's worker has the store. */
  get files(): string[] | undefined {
    return this.#store?.files;
  }

  /** Returns how long it took, if the writes are durable already. */
  persist(writes: readonly Write[]): number | undefined {
    const store = this.#store;
    const staysHere =
      !this.#spawn || (this.#debtMs < DEBT_MS_HIGH && writes.every(({ kind }) => kind !== "snapshotBegin"));
    if (store && staysHere) {
      if (++this.#writeCount === WRITES_BEFORE_WORKER) this.#startWorker();
      const startedAtMs = performance.now();
      store.write(writes);
      return this.#charge(writes, performance.now() - startedAtMs);
    }
    for (const write of writes) this.#waiting.push(write);
    if (this.#atWorker.length === 0) this.#sendWaiting();
    return undefined;
  }

  /** Resolves when every write is durable. */
  flushed(): Promise<void> {
    return new Promise((resolve) => {
      if (this.#atWorker.length === 0) resolve();
      else this.#onIdle = resolve;
    });
  }

  #sendWaiting(): void {
    const writes = this.#waiting.splice(0);
    const request: ToDisk = {
      layout: this.#store?.release(),
      writes: this.#share(writes),
      wantsStoreBack: this.#debtMs === 0,
    };
    this.#store = undefined;
    this.#atWorker = writes;
    this.#startWorker()?.postMessage(request);
  }

  /** Valid until the next call. The worker collects garbage so rarely that a buffer per request would pile up there. */
  #share(writes: readonly Write[]): Uint8Array {
    const bytes = encode(writes);
    if (bytes.length > this.#shared.byteLength) this.#shared = new SharedArrayBuffer(2 * bytes.length);
    const copy = new Uint8Array(this.#shared, 0, bytes.length);
    copy.set(bytes);
    recycle(bytes);
    return copy;
  }

  #receive(reply: FromDisk): void {
    if ("failure" in reply) throw fromFailure(reply.failure);
    this.onPersisted(this.#atWorker.length, this.#charge(this.#atWorker, reply.tookMs));
    this.#atWorker = [];
    if (reply.layout) this.#store = new Store(this.disk, reply.layout);
    const writes = this.#waiting.splice(0);
    const tookMs = writes.length > 0 ? this.persist(writes) : undefined;
    if (tookMs !== undefined) this.onPersisted(writes.length, tookMs);
    if (this.#atWorker.length === 0) this.#onIdle?.();
  }

  #charge(writes: readonly Write[], tookMs: number): number {
    let bytes = 0;
    for (const write of writes) {
      if (write.kind === "append") for (const { payload } of write.entries) bytes += payload?.length ?? 0;
    }
    const isQuick = tookMs <= QUICK_MS + bytes / QUICK_BYTES_PER_MS;
    this.#debtMs = Math.min(Math.max(0, this.#debtMs + (isQuick ? -CREDIT_MS : tookMs)), DEBT_MS_MAX);
    return tookMs;
  }

  /** An error in it is left unhandled, which stops the peer. */
  #startWorker(): Worker | undefined {
    this.#worker ??= this.#spawn?.().on("message", (reply: FromDisk) => this.#receive(reply));
    return this.#worker;
  }
}
