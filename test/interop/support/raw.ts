/** ZooKeeper's wire protocol with no client in between, so that a test chooses every byte. */
import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { FrameSplitter, Reader, Writer } from "@pocketzoo/protocol";

const HOST = "127.0.0.1";

/** Sends a four-letter word and half-closes, as `nc` and zkServer.sh do. */
export function ask(port: number, word: string): Promise<string> {
  return text(connect(port, HOST).end(word));
}

export function frameOf(body: Uint8Array): Buffer {
  return new Writer().buffer(body).take();
}

export function requestFrame(xid: number, opcode: number, body: Uint8Array = new Uint8Array()): Buffer {
  return frameOf(new Writer().int(xid).int(opcode).raw(body).take());
}

export interface Greeting {
  timeoutMs?: number;
  sessionId?: bigint;
  password?: Uint8Array;
  lastZxid?: bigint;
  /** Older clients leave this byte out. */
  readOnly?: boolean;
}

export class RawConnection {
  readonly #socket;
  readonly #frames = new FrameSplitter(2 ** 30);
  #wake = () => {};

  constructor(port: number) {
    this.#socket = connect({ port, host: HOST, noDelay: true })
      .on("data", (bytes) => {
        this.#frames.push(bytes);
        this.#wake();
      })
      .on("close", () => this.#wake())
      // A reset is one way to close, and "close" follows it.
      .on("error", () => {});
  }

  send(bytes: Uint8Array): void {
    this.#socket.write(bytes);
  }

  /** The next frame, or undefined once the server has closed the connection. */
  async next(): Promise<Reader | undefined> {
    for (;;) {
      const frame = this.#frames.next();
      if (frame) return new Reader(frame.source, frame.offset, frame.end);
      if (this.#socket.closed) return undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }

  /** Undefined if the server closes instead of answering. */
  async greet({ timeoutMs = 60_000, sessionId = 0n, password = Buffer.alloc(16), lastZxid = 0n, readOnly }: Greeting) {
    const request = new Writer().int(0).long(lastZxid).int(timeoutMs).long(sessionId).buffer(password);
    this.send(frameOf((readOnly === undefined ? request : request.bool(readOnly)).take()));
    const reply = await this.next();
    if (!reply) return undefined;
    return {
      protocolVersion: reply.int(),
      timeoutMs: reply.int(),
      sessionId: reply.long(),
      password: reply.buffer() as Buffer,
      readOnly: reply.remaining > 0 ? reply.bool() : undefined,
    };
  }

  /** For a connection that has no watches and nothing else in flight. */
  async call(opcode: number, body?: Uint8Array) {
    this.send(requestFrame(1, opcode, body));
    const reply = await this.next();
    return reply && { xid: reply.int(), zxid: reply.long(), code: reply.int(), body: reply };
  }

  async close(): Promise<void> {
    if (!this.#socket.closed) await once(this.#socket.destroy(), "close");
  }
}
