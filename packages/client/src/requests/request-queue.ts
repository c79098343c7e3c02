import { tracingChannel } from "node:diagnostics_channel";
import {
  ErrorCode,
  errorForCode,
  MarshallingError,
  Opcode,
  PREFIX_BYTES,
  type Reader,
  requestTooLarge,
  Writer,
} from "@pocketzoo/protocol";
import { onAbort, Queue } from "@pocketzoo/utilities";
import { TooManyRequestsError } from "../errors.ts";
import type { ClientSettings } from "../options.ts";
import { PendingRequest, type ReplyHook } from "./pending-request.ts";
import type { RequestType } from "./request-type.ts";
import { SendBuffer } from "./send-buffer.ts";
import { SendWindow } from "./send-window.ts";

const XID_MASK = 0x7fffffff;

const traced = tracingChannel("pocketzoo:request");
const OPERATION_NAMES = new Map<number, string>(Object.entries(Opcode).map(([name, opcode]) => [opcode, name]));

/** A connection, as the queue uses it. */
export interface RequestSink {
  readonly sessionTimeoutMs: number;
  write(bytes: Buffer): void;
  /** Whether a lease depends on prompt replies over this connection. Only then is the send window in force. */
  renewsLease(): boolean;
}

/** Runs when every earlier request has been sent, or with the error that they failed with. */
type Barrier = (error?: Error) => void;

/**
 * Requests from their encoding to their reply. They are sent once a turn and in the order made, as far as the send
 * window allows, and held while there is no connection.
 */
export class RequestQueue {
  readonly #settings: ClientSettings;
  readonly #buffer = new SendBuffer((bytes) => this.#attached?.sink.write(bytes));
  /** Invariant: these requests are exactly the frames in `#buffer`, in order. */
  #unsent = new Queue<PendingRequest | Barrier>();
  /** In the order sent, which is the order of their replies. */
  #inFlight = new Queue<PendingRequest>();
  #pendingBytes = 0;
  #serial = 0;
  #attached: { readonly sink: RequestSink; readonly window: SendWindow } | undefined;
  #flushDeferred = false;
  /** One reading of the clock serves all the replies up to the next flush. */
  #repliedAtMs: number | undefined;
  #closeReason: Error | undefined;
  #commitCallback: { readonly afterSerial: number; readonly task: () => void } | undefined;
  /** The newest zxid in a reply, in halves, which cost no allocation. */
  #epoch = 0;
  #counter = 0;

  constructor(settings: ClientSettings) {
    this.#settings = settings;
  }

  get lastZxidSeen(): bigint {
    return (BigInt(this.#epoch) << 32n) | BigInt(this.#counter);
  }

  /** Never throws. */
  send<Argument, Result>(
    type: RequestType<Argument, Result>,
    path: string | undefined,
    argument: Argument,
    signal?: AbortSignal,
    hook?: ReplyHook,
  ): Promise<Result> {
    if (!traced.hasSubscribers) return this.#send(type, path, argument, signal, hook);
    const message = { operation: OPERATION_NAMES.get(type.opcode), path };
    return traced.tracePromise(this.#send<Argument, Result>, message, this, type, path, argument, signal, hook);
  }

  #send<Argument, Result>(
    type: RequestType<Argument, Result>,
    path: string | undefined,
    argument: Argument,
    signal: AbortSignal | undefined,
    hook: ReplyHook | undefined,
  ): Promise<Result> {
    let request: PendingRequest;
    try {
      if (this.#closeReason) throw this.#closeReason;
      signal?.throwIfAborted();
      request = this.#encode(this.#buffer.writer, type, path, argument);
    } catch (error) {
      hook?.(ErrorCode.connectionLoss);
      return Promise.reject(error);
    }
    request.hook = hook;
    request.signal = signal;
    if (signal) request.unsubscribe = rejectOnAbort(signal, request.reject);
    this.#unsent.push(request);
    this.#flushLater();
    return request.promise as Promise<Result>;
  }

  /** Sends at once, ahead of every unsent request. Only for one that neither reads nor changes a node, while attached. */
  sendUrgent<Argument, Result>(type: RequestType<Argument, Result>, argument: Argument): Promise<Result> {
    const writer = new Writer();
    const request = this.#encode(writer, type, undefined, argument);
    this.#inFlight.push(request);
    this.#attached?.sink.write(writer.take());
    return request.promise as Promise<Result>;
  }

  /** Orders a frame that is sent some other way after the requests made so far, and before later ones. */
  afterSent(barrier: Barrier): void {
    this.#unsent.push(barrier);
    this.#flushLater();
  }

  /** Settles the oldest request in flight and returns the reply's error code. Throws if the reply is another's. */
  settle(xid: number, reader: Reader): number {
    const epoch = reader.int();
    const counter = reader.int() >>> 0;
    const code = reader.int();
    const request = this.#inFlight.peek();
    if (request === undefined || (request.serial & XID_MASK) !== xid) {
      throw new MarshallingError(`The server answered request ${xid}, which was not next in line.`);
    }
    const { type, path, reservation } = request;
    if (code === ErrorCode.ok) this.#succeed(request, reader);
    else if (code === type.errorAsResult?.code) request.resolve(type.errorAsResult.result);
    else request.reject(errorForCode(code, path));

    if (epoch > this.#epoch || (epoch === this.#epoch && counter > this.#counter)) {
      this.#epoch = epoch;
      this.#counter = counter;
    }
    this.#inFlight.shift();
    if (reservation) {
      this.#repliedAtMs ??= this.#settings.runtime.monotonicMs();
      this.#attached?.window.release(reservation, type, path, this.#repliedAtMs);
      this.#flushLater();
    }
    this.#finish(request, code);
    return code;
  }

  /** Runs `task` once a write made from now on has committed over this connection. Replaces an earlier task. */
  afterNextCommit(task: () => void): void {
    this.#commitCallback = { afterSerial: this.#serial, task };
  }

  /** Starts sending, first what was held. */
  attach(sink: RequestSink): void {
    this.#attached = { sink, window: new SendWindow(sink.sessionTimeoutMs) };
    this.#flush();
  }

  /** Fails every request, sent or not, and holds later ones until `attach`. */
  detach(errorFor: (path: string | undefined) => Error): void {
    const failed = [...this.#inFlight.toArray(), ...this.#unsent.toArray()];
    this.#attached = undefined;
    this.#commitCallback = undefined;
    this.#inFlight = new Queue();
    this.#unsent = new Queue();
    this.#buffer.clear();
    for (const entry of failed) {
      if (typeof entry === "function") {
        entry(errorFor(undefined));
      } else {
        entry.reject(errorFor(entry.path));
        this.#finish(entry, ErrorCode.connectionLoss);
      }
    }
  }

  /** A new session needs no minimum zxid: creating it is a write, so its server has seen every earlier commit. */
  forgetZxid(): void {
    this.#epoch = 0;
    this.#counter = 0;
  }

  /** Fails every later request at once. */
  refuse(reason: Error): void {
    this.#closeReason = reason;
  }

  /** Appends the request's frame to `writer`, or throws and appends nothing. */
  #encode(
    writer: Writer,
    type: RequestType<unknown, unknown>,
    path: string | undefined,
    argument: unknown,
  ): PendingRequest {
    const frame = writer.beginFrame();
    const serial = this.#serial + 1;
    try {
      type.encode(writer.int(serial & XID_MASK).int(type.opcode), path as string, argument, this.#settings);
      this.#checkLimits(writer.length - frame, type.internal);
    } catch (error) {
      writer.rewind(frame);
      throw error;
    }
    writer.endFrame(frame);
    this.#serial = serial;
    this.#pendingBytes += writer.length - frame;
    return new PendingRequest(serial, type, path, argument, writer.length - frame);
  }

  #checkLimits(bytes: number, internal = false): void {
    const { requestBytesMax, pendingRequestsMax, pendingBytesMax } = this.#settings;
    if (bytes - PREFIX_BYTES > requestBytesMax) throw requestTooLarge(bytes - PREFIX_BYTES, requestBytesMax);
    const count = this.#unsent.length + this.#inFlight.length;
    if (internal || (count < pendingRequestsMax && this.#pendingBytes < pendingBytesMax)) return;
    throw new TooManyRequestsError(
      `${count} requests of ${this.#pendingBytes} bytes in all are still unanswered. ` +
        "Await some before making more, or raise pendingRequestsMax and pendingBytesMax.",
    );
  }

  #flushLater(): void {
    if (this.#flushDeferred) return;
    this.#flushDeferred = true;
    this.#settings.runtime.defer(this.#flush);
  }

  /** Sends what the window allows, and drops the requests whose callers have given up. */
  readonly #flush = (): void => {
    this.#flushDeferred = false;
    this.#repliedAtMs = undefined;
    if (!this.#attached) return;
    const window = this.#attached.sink.renewsLease() ? this.#attached.window : undefined;
    const nowMs = window ? this.#settings.runtime.monotonicMs() : 0;
    for (let next = this.#unsent.peek(); next; next = this.#unsent.peek()) {
      if (typeof next === "function") {
        this.#unsent.shift();
        this.#buffer.flush();
        next();
      } else if (next.signal?.aborted) {
        this.#unsent.shift();
        this.#buffer.discard(next.bytes);
        this.#finish(next, ErrorCode.connectionLoss);
      } else {
        next.reservation = window?.reserve(next.type, next.path, next.bytes, nowMs);
        if (window && !next.reservation) break;
        this.#unsent.shift();
        this.#inFlight.push(next);
        this.#buffer.release(next.bytes);
      }
    }
    this.#buffer.flush();
    this.#buffer.seal();
  };

  #succeed(request: PendingRequest, reader: Reader): void {
    try {
      request.resolve(request.type.decode(reader, request.argument, this.#settings));
    } catch (error) {
      if (error instanceof MarshallingError) throw error;
      request.reject(error);
      return;
    }
    const callback = this.#commitCallback;
    if (callback && request.type.commits && request.serial > callback.afterSerial) {
      this.#commitCallback = undefined;
      callback.task();
    }
  }

  #finish(request: PendingRequest, code: number): void {
    this.#pendingBytes -= request.bytes;
    request.unsubscribe?.();
    request.hook?.(code);
  }
}

function rejectOnAbort(signal: AbortSignal, reject: (error: unknown) => void): () => void {
  return onAbort(signal, () => reject(signal.reason));
}
