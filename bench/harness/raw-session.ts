import { createConnection, type Socket } from "node:net";
import {
  ANY_VERSION,
  CreateMode,
  ErrorCode,
  FrameSplitter,
  OPEN_ACL,
  Opcode,
  PASSWORD_BYTES,
  type Reader,
  Writer,
  writeAcl,
  Xid,
} from "@pocketzoo/protocol";
import { Queue } from "@pocketzoo/utilities";
import { HOST, SESSION_TIMEOUT_MS } from "./cluster.ts";
import { Latencies } from "./measure.ts";

const ZXID_BYTES = 8;
const READ_BUFFER = Buffer.allocUnsafe(256 * 1024);

const begin = (opcode: Opcode, path: string): Writer => new Writer().int(opcode).string(path);

/** Requests from the opcode on, to encode once and send many times. */
export const request = {
  set: (path: string, data: Buffer): Buffer => begin(Opcode.setData, path).buffer(data).int(ANY_VERSION).take(),
  get: (path: string): Buffer => begin(Opcode.getData, path).bool(false).take(),
  watch: (path: string): Buffer => begin(Opcode.exists, path).bool(true).take(),
  sync: (): Buffer => begin(Opcode.sync, "/").take(),
  createSequential(prefix: string, data: Buffer): Buffer {
    const writer = begin(Opcode.create, prefix).buffer(data);
    writeAcl(writer, OPEN_ACL);
    return writer.int(CreateMode.sequential).take();
  },
};

interface Pump {
  readonly next: () => Buffer | undefined;
  readonly latencies: Latencies;
  readonly resolve: () => void;
  readonly reject: (error: Error) => void;
}

/** A session that does no more than send a load and check its replies, and so leaves the processor to the servers. */
export class RawSession {
  onEvent = (): void => {};
  readonly #socket: Socket;
  readonly #input = new FrameSplitter(2 ** 24);
  readonly #output = new Writer();
  /** The unanswered requests, by the write that sent them. */
  readonly #inFlight = new Queue<{ readonly sentAtMs: number; count: number }>();
  #sentXid = 0;
  #answeredXid = 0;
  #onHandshake: (() => void) | undefined;
  #pump: Pump | undefined;
  #failure: Error | undefined;

  private constructor(port: number, opened: (session: RawSession) => void, refused: (error: Error) => void) {
    const callback = (length: number): boolean => {
      this.#receive(Buffer.from(READ_BUFFER.subarray(0, length)));
      return true;
    };
    this.#onHandshake = () => opened(this);
    this.#socket = createConnection({ port, host: HOST, noDelay: true, onread: { buffer: READ_BUFFER, callback } })
      .on("error", (error) => {
        this.#failure = error;
      })
      .on("close", () => {
        this.#failure ??= new Error("The server closed the connection.");
        (this.#pump?.reject ?? refused)(this.#failure);
      });
    const hello = new Writer().int(0).long(0n).int(SESSION_TIMEOUT_MS).long(0n).buffer(Buffer.alloc(PASSWORD_BYTES));
    this.#socket.write(this.#output.buffer(hello.bool(false).take()).take());
  }

  static open(port: number): Promise<RawSession> {
    return new Promise((resolve, reject) => new RawSession(port, resolve, reject));
  }

  /** Keeps `window` requests in flight until `next` has no more. Rejects on any error, or a reply out of order. */
  pump(window: number, next: () => Buffer | undefined, latencies = new Latencies()): Promise<void> {
    if (this.#failure) return Promise.reject(this.#failure);
    return new Promise((resolve, reject) => {
      this.#pump = { next, latencies, resolve, reject };
      this.#send(this.#pump, window, performance.now());
    });
  }

  sendAll(requests: readonly Buffer[]): Promise<void> {
    let index = 0;
    return this.pump(requests.length, () => requests[index++]);
  }

  async close(): Promise<void> {
    await this.sendAll([new Writer().int(Opcode.closeSession).take()]).catch(() => {});
    this.#socket.destroy();
  }

  #send({ next, resolve }: Pump, countMax: number, nowMs: number): void {
    let count = 0;
    for (; count < countMax; count++) {
      const body = next();
      if (!body) break;
      this.#output
        .int(4 + body.length)
        .int(++this.#sentXid)
        .raw(body);
    }
    if (count > 0) {
      this.#inFlight.push({ sentAtMs: nowMs, count });
      this.#socket.write(this.#output.take());
    } else if (this.#inFlight.length === 0) {
      resolve();
    }
  }

  #receive(chunk: Buffer): void {
    const answeredBefore = this.#answeredXid;
    this.#input.push(chunk);
    for (let frame = this.#input.next(); frame; frame = this.#input.next()) this.#read(frame);
    const replies = this.#answeredXid - answeredBefore;
    if (replies === 0 || !this.#pump || this.#socket.destroyed) return;

    const nowMs = performance.now();
    for (let left = replies, oldest = this.#inFlight.peek(); oldest && left > 0; oldest = this.#inFlight.peek()) {
      const count = Math.min(left, oldest.count);
      this.#pump.latencies.record(nowMs - oldest.sentAtMs, count);
      left -= count;
      oldest.count -= count;
      if (oldest.count === 0) this.#inFlight.shift();
    }
    this.#send(this.#pump, replies, nowMs);
  }

  #read(frame: Reader): void {
    const xid = frame.int();
    if (this.#onHandshake) {
      this.#onHandshake();
      this.#onHandshake = undefined;
    } else if (xid === Xid.notification) {
      this.onEvent();
    } else {
      frame.skip(ZXID_BYTES);
      const code = frame.int();
      if (xid === ++this.#answeredXid && code === ErrorCode.ok) return;
      this.#socket.destroy(new Error(`Request ${this.#answeredXid} was answered with xid ${xid} and error ${code}.`));
    }
  }
}
