/**
 * Carries any number of wires between two threads over one MessagePort. What they all write in a turn travels as one
 * message, because waking the other thread costs more than copying the bytes.
 *
 * A message is an `Opening`, or a series of records:
 *
 *   wire number: int | length: int | that many bytes      in place of a length, CLOSE or CREDIT
 *
 * Each side numbers the wires that it opens from 1 up, and knows the other side's by their negatives.
 */
import type { EventEmitter } from "node:events";
import { Reader, Writer } from "@pocketzoo/protocol";
import { nextTick, setImmediate } from "@pocketzoo/utilities";
import { NO_LISTENER, type Wire, type WireListener } from "./wire.ts";

const CLOSE = -1;
/** A port has no flow control of its own, so the receiver reports each time that it has taken `CREDIT_BYTES`. */
const CREDIT = -2;
const CREDIT_BYTES = 256 * 1024;
/** Up to here, records travel as a string: copying one costs less than making, moving and collecting a buffer. */
const STRING_BYTES_MAX = 4000;

/** A MessagePort, or what stands in for one. */
export interface MessagePipe extends EventEmitter {
  postMessage(message: unknown, transfer?: ArrayBuffer[]): void;
  close(): void;
}

export interface Opening<Details> {
  readonly number: number;
  readonly details: Details;
}

interface MultiplexerOptions<Details> {
  /** Takes the wires that the other side opens. */
  readonly accept?: (wire: Wire, details: Details) => void;
  /** Each write leaves at once, for a wire whose user does its own batching. */
  readonly isImmediate?: boolean;
}

export class PortMultiplexer<Details> {
  readonly #port: MessagePipe;
  readonly #isImmediate: boolean;
  readonly #wires = new Map<number, MultiplexedWire>();
  readonly #output = new Writer();
  #lastNumber = 0;
  #isClosed = false;

  constructor(port: MessagePipe, { accept, isImmediate = false }: MultiplexerOptions<Details> = {}) {
    this.#port = port;
    this.#isImmediate = isImmediate;
    port.on("close", () => this.close());
    port.on("message", (message: string | ArrayBuffer | Opening<Details>) => {
      if (typeof message === "string") this.#receive(new Reader(Buffer.from(message, "latin1")));
      else if ("number" in message) accept?.(this.#add(-message.number), message.details);
      else this.#receive(new Reader(Buffer.from(message)));
    });
  }

  open(details: Details): Wire {
    const number = ++this.#lastNumber;
    this.#port.postMessage({ number, details } satisfies Opening<Details>);
    if (this.#isClosed) setImmediate(() => this.#end(number));
    return this.#add(number);
  }

  close(): void {
    this.#isClosed = true;
    this.#port.close();
    for (const number of [...this.#wires.keys()]) this.#end(number);
  }

  #add(number: number): MultiplexedWire {
    const wire = new MultiplexedWire((length, bytes) => {
      if (length === CLOSE) this.#wires.delete(number);
      const isFirst = this.#output.length === 0;
      this.#output.int(number).int(length);
      if (bytes) this.#output.raw(bytes);
      if (this.#isImmediate) this.#flush();
      else if (isFirst) nextTick(this.#flush);
    });
    this.#wires.set(number, wire);
    return wire;
  }

  #end(number: number): void {
    const wire = this.#wires.get(number);
    this.#wires.delete(number);
    wire?.listener.closed();
  }

  #receive(input: Reader): void {
    while (input.remaining > 0) {
      const number = -input.int();
      const length = input.int();
      if (length === CLOSE) this.#end(number);
      else if (length === CREDIT) this.#wires.get(number)?.credited();
      else {
        const start = input.skip(length);
        this.#wires.get(number)?.received(input.source.subarray(start, input.offset));
      }
    }
  }

  readonly #flush = (): void => {
    const bytes = this.#output.take();
    const message = bytes.length <= STRING_BYTES_MAX ? bytes.toString("latin1") : ownCopy(bytes);
    this.#output.recycle();
    this.#port.postMessage(message, typeof message === "string" ? undefined : [message]);
  };
}

type SendRecord = (length: number, bytes?: Buffer) => void;

class MultiplexedWire implements Wire {
  listener: WireListener = NO_LISTENER;
  unsentBytes = 0;
  readonly #send: SendRecord;
  #uncreditedBytes = 0;
  #isPaused = false;

  constructor(send: SendRecord) {
    this.#send = send;
  }

  write(bytes: Buffer): boolean {
    this.unsentBytes += bytes.length;
    this.#send(bytes.length, bytes);
    return true;
  }

  close(): void {
    this.listener = NO_LISTENER;
    this.#send(CLOSE);
  }

  /** Withholds credit. Input goes on until the sender stops for lack of it. */
  pause(): void {
    this.#isPaused = true;
  }

  resume(): void {
    this.#isPaused = false;
    this.#sendCredit();
  }

  received(bytes: Buffer): void {
    this.#uncreditedBytes += bytes.length;
    this.listener.received(bytes);
    this.#sendCredit();
  }

  credited(): void {
    this.unsentBytes -= CREDIT_BYTES;
    this.listener.drained();
  }

  #sendCredit(): void {
    while (!this.#isPaused && this.#uncreditedBytes >= CREDIT_BYTES) {
      this.#uncreditedBytes -= CREDIT_BYTES;
      this.#send(CREDIT);
    }
  }
}

/** For posting. A view would be cloned with everything else in its buffer. */
function ownCopy(bytes: Uint8Array): ArrayBuffer {
  const copy = Buffer.allocUnsafeSlow(bytes.length);
  copy.set(bytes);
  return copy.buffer as ArrayBuffer;
}
