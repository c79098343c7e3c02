import { Writer } from "@pocketzoo/protocol";
import { Queue } from "@pocketzoo/utilities";

const EMPTY = Buffer.alloc(0);

/** The frames of unsent requests, in order. Adjacent frames that are released together leave in one write, uncopied. */
export class SendBuffer {
  /** Append whole frames here. */
  readonly writer: Writer = new Writer();
  readonly #write: (bytes: Buffer) => void;
  /** Unsent frames are `#chunk` from `#start` on, then `#laterChunks`, then `writer`. No frame spans two of them. */
  #chunk: Buffer = EMPTY;
  #laterChunks = new Queue<Buffer>();
  #start = 0;
  /** The end of the released frames in `#chunk`. */
  #end = 0;

  constructor(write: (bytes: Buffer) => void) {
    this.#write = write;
  }

  /** Marks the next frame to be written by `flush`. */
  release(frameBytes: number): void {
    if (this.#end === this.#chunk.length) {
      this.flush();
      this.#chunk = this.#laterChunks.shift() ?? this.writer.take();
    }
    this.#end += frameBytes;
  }

  /** Drops the next frame. */
  discard(frameBytes: number): void {
    this.flush();
    this.release(frameBytes);
    this.#start = this.#end;
  }

  flush(): void {
    const released = this.#start < this.#end ? this.#chunk.subarray(this.#start, this.#end) : undefined;
    this.#start = this.#end;
    if (this.#end === this.#chunk.length) this.#forgetChunk();
    if (released) this.#write(released);
  }

  /** Sets aside what is in `writer`, which would otherwise copy a long backlog each time that it grows. */
  seal(): void {
    if (this.writer.length > 0) this.#laterChunks.push(this.writer.take());
  }

  clear(): void {
    this.writer.take();
    this.#laterChunks = new Queue();
    this.#forgetChunk();
  }

  #forgetChunk(): void {
    this.#chunk = EMPTY;
    this.#start = 0;
    this.#end = 0;
  }
}
