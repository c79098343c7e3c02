import type { MessagePort } from "node:worker_threads";
import { DEAF, type Wire, type WireListener } from "../logic/environment.ts";

/** A port has no flow control of its own, so the receiver reports, as a number, each time that it has taken this much. */
const CREDIT_BYTES = 256 * 1024;

export class PortWire implements Wire {
  listener: WireListener = DEAF;
  unsentBytes = 0;
  readonly #port: MessagePort;
  #uncreditedBytes = 0;

  constructor(port: MessagePort) {
    this.#port = port;
    port.on("message", (message: ArrayBuffer | number) => this.#receive(message));
    port.on("close", () => this.listener.closed());
  }

  write(bytes: Buffer): boolean {
    this.unsentBytes += bytes.length;
    const copy = ownCopy(bytes);
    this.#port.postMessage(copy, [copy]);
    return true;
  }

  close(): void {
    this.listener = DEAF;
    this.#port.close();
  }

  /** Only our own client and peers are at the other end, and they bound what they have in flight. */
  pause(): void {}

  resume(): void {}

  #receive(message: ArrayBuffer | number): void {
    if (typeof message === "number") {
      this.unsentBytes -= message;
      this.listener.drained();
      return;
    }
    this.#uncreditedBytes += message.byteLength;
    if (this.#uncreditedBytes >= CREDIT_BYTES) {
      this.#port.postMessage(this.#uncreditedBytes);
      this.#uncreditedBytes = 0;
    }
    this.listener.received(Buffer.from(message));
  }
}

/** For posting. A view would be cloned with everything else in its buffer. */
export function ownCopy(bytes: Uint8Array): ArrayBuffer {
  const copy = Buffer.allocUnsafeSlow(bytes.length);
  copy.set(bytes);
  return copy.buffer as ArrayBuffer;
}
