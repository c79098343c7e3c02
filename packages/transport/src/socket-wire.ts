import type { Socket } from "node:net";
import { clearTimeout, reasonOf, setImmediate, setTimeout } from "@pocketzoo/utilities";
import { NO_LISTENER, type Wire, type WireListener } from "./wire.ts";

/** How long a closed connection may take to hand over its last replies. */
const LINGER_MS = 1000;

export class SocketWire implements Wire {
  listener: WireListener = NO_LISTENER;
  readonly #socket: Socket;

  constructor(socket: Socket) {
    let cause: Error | undefined;
    this.#socket = socket;
    socket.setNoDelay(true);
    socket.on("data", (bytes: Buffer) => this.listener.received(bytes));
    socket.on("drain", () => this.listener.drained());
    socket.on("end", () => this.listener.closed());
    socket.on("close", () => this.listener.closed(cause));
    socket.on("error", (error) => {
      cause = reasonOf(error);
    });
  }

  get unsentBytes(): number {
    return this.#socket.writableLength;
  }

  write(bytes: Buffer): boolean {
    this.#socket.write(bytes);
    return this.#socket.writableLength === 0;
  }

  pause(): void {
    this.#socket.pause();
  }

  resume(): void {
    this.#socket.resume();
  }

  /** Reading on keeps the kernel from answering unread input with a reset, which would discard the last reply. */
  close(): void {
    const socket = this.#socket;
    this.listener = NO_LISTENER;
    if (socket.destroyed || socket.connecting) {
      socket.destroy();
      return;
    }
    const timer = setTimeout(() => socket.destroy(), LINGER_MS);
    socket
      .end()
      .resume()
      .once("close", () => clearTimeout(timer));
  }
}

/** It drops what is written, and its listener hears only what the caller tells it. */
export function silentWire(): Wire {
  const wire: Wire = {
    listener: NO_LISTENER,
    unsentBytes: 0,
    write: () => true,
    pause() {},
    resume() {},
    close() {
      wire.listener = NO_LISTENER;
    },
  };
  return wire;
}

/** A dial that fails without touching the network. */
export function failedWire(reason: string): Wire {
  const wire = silentWire();
  setImmediate(() => wire.listener.closed(new Error(reason)));
  return wire;
}
