import { MessageChannel, type MessagePort, type Worker } from "node:worker_threads";
import { type Disk, type Layout, lendLogBlock, type Space, Store } from "@pocketzoo/storage";
import { lendEncoded } from "@pocketzoo/transport";
import type { Write, Zxid } from "@pocketzoo/zab";
import { fromFailure } from "../../errors.ts";
import type { DiskOpening, FromDisk } from "./messages.ts";

const MEMORY_SEGMENT_BYTES = 1024 * 1024;

export interface DiskListener {
  /** The next `count` writes are durable, and took the disk `tookMs`. */
  persisted(count: number, tookMs: number): void;
  measured(space: Space): void;
}

/** Makes ZAB's writes durable, in order. */
export interface DiskWriter {
  persist(writes: readonly Write[]): void;
  /** Resolves when every write is durable. */
  flushed(): Promise<void>;
}

export function memoryWriter(disk: Disk, layout: Layout, listener: DiskListener): DiskWriter {
  const store = new Store(disk, layout, MEMORY_SEGMENT_BYTES);
  return {
    persist(writes) {
      store.write(writes);
      listener.persisted(writes.length, 0);
    },
    flushed: () => Promise.resolve(),
  };
}

/**
 * Hands writes to the disk's worker, where a slow or hung disk holds up neither reads nor heartbeats.
 *
 * Invariant: one group is at the worker at a time. Whatever arrives meanwhile shares the next fdatasync.
 */
export class WorkerWriter implements DiskWriter {
  readonly #memoryPort: MessagePort;
  readonly #listener: DiskListener;
  readonly #fail: (error: unknown) => void;
  readonly #pendingBytes = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  readonly #blockZxid = new BigUint64Array(new SharedArrayBuffer(BigUint64Array.BYTES_PER_ELEMENT));
  #countAtWorker = 0;
  #waiting: Write[] = [];
  #shared = new Uint8Array(new SharedArrayBuffer(0));
  #onIdle: (() => void) | undefined;

  constructor(worker: Worker, layout: Layout, listener: DiskListener, fail: (error: unknown) => void) {
    const { port1, port2: memoryPort } = new MessageChannel();
    this.#memoryPort = port1;
    this.#listener = listener;
    this.#fail = fail;
    worker.on("message", (reply: FromDisk) => this.#receive(reply));
    const opening: DiskOpening = { layout, pendingBytes: this.#pendingBytes, blockZxid: this.#blockZxid, memoryPort };
    worker.postMessage(opening, [memoryPort]);
  }

  persist(writes: readonly Write[]): void {
    for (const write of writes) this.#waiting.push(write);
    if (this.#countAtWorker === 0) this.#sendWaiting();
  }

  flushed(): Promise<void> {
    return new Promise((resolve) => {
      if (this.#countAtWorker === 0) resolve();
      else this.#onIdle = resolve;
    });
  }

  #sendWaiting(): void {
    const writes = this.#waiting;
    this.#waiting = [];
    this.#countAtWorker = writes.length;
    if (writes.every(appendsEntries)) lendLogBlock(writes, this.#share);
    else lendEncoded(writes, 0, this.#share);
  }

  /** The memory is used again: the worker collects garbage so rarely that a buffer per request would pile up there. */
  readonly #share = (bytes: Buffer, blockZxid: Zxid = 0n): boolean => {
    if (bytes.length > this.#shared.length) {
      this.#shared = new Uint8Array(new SharedArrayBuffer(2 * bytes.length));
      this.#memoryPort.postMessage(this.#shared.buffer);
    }
    this.#shared.set(bytes);
    this.#blockZxid[0] = blockZxid;
    Atomics.store(this.#pendingBytes, 0, bytes.length);
    Atomics.notify(this.#pendingBytes, 0);
    return true;
  };

  #receive(reply: FromDisk): void {
    if (typeof reply !== "number") {
      if ("failure" in reply) this.#fail(fromFailure(reply.failure));
      else this.#listener.measured(reply);
      return;
    }
    const count = this.#countAtWorker;
    this.#countAtWorker = 0;
    if (this.#waiting.length > 0) this.#sendWaiting();
    else this.#onIdle?.();
    this.#listener.persisted(count, reply);
  }
}

function appendsEntries(write: Write): write is Extract<Write, { kind: "append" }> {
  return write.kind === "append" && write.entries.length > 0;
}
