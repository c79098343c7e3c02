import type { EventType } from "@pocketzoo/protocol";
import { Queue } from "@pocketzoo/utilities";

export interface WatchEvent {
  /** `resync` means that changes may have been missed, so read again whatever you depend on. */
  readonly type: keyof typeof EventType | "resync";
  readonly path: string;
}

/** A persistent watch. It ends when it is closed, its signal aborts, its loop is left or the client closes. */
export interface WatchStream extends AsyncIterableIterator<WatchEvent>, AsyncDisposable {
  /** Takes the events that have arrived, without waiting. */
  drain(): WatchEvent[];
  close(): void;
}

const DONE = { done: true, value: undefined } as const;

export class BufferedStream implements WatchStream {
  readonly recursive: boolean;
  readonly #path: string;
  readonly #eventsMax: number;
  /** Undefined once closed. */
  #onClose: (() => void) | undefined;
  /** Invariant: one of these two is empty. */
  #events = new Queue<WatchEvent>();
  readonly #readers = new Queue<(result: IteratorResult<WatchEvent, undefined>) => void>();

  constructor(path: string, recursive: boolean, eventsMax: number, onClose: () => void) {
    this.#path = path;
    this.recursive = recursive;
    this.#eventsMax = eventsMax;
    this.#onClose = onClose;
  }

  /** When the buffer is full, one `resync` replaces all of it. */
  push(event: WatchEvent): void {
    if (this.#onClose === undefined) return;
    const reader = this.#readers.shift();
    if (reader) {
      reader({ done: false, value: event });
    } else if (this.#events.length < this.#eventsMax) {
      this.#events.push(event);
    } else {
      this.drain();
      this.resync();
    }
  }

  resync(): void {
    this.push({ type: "resync", path: this.#path });
  }

  drain(): WatchEvent[] {
    const events = this.#events.toArray();
    this.#events = new Queue();
    return events;
  }

  next(): Promise<IteratorResult<WatchEvent, undefined>> {
    const value = this.#events.shift();
    if (value) return Promise.resolve({ done: false, value });
    return this.#onClose ? new Promise((resolve) => this.#readers.push(resolve)) : Promise.resolve(DONE);
  }

  async return(): Promise<typeof DONE> {
    this.close();
    return DONE;
  }

  close(): void {
    const onClose = this.#onClose;
    this.#onClose = undefined;
    this.drain();
    while (this.#readers.length > 0) this.#readers.shift()?.(DONE);
    onClose?.();
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.close();
  }
}
