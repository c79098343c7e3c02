import type { RequestType } from "./request-type.ts";
import type { WindowPlace } from "./send-window.ts";

/** Gets the reply's error code before the next frame is read; `connectionLoss` if there will be no reply. */
export type ReplyHook = (code: number) => void;

let capturedResolve: (result: never) => void;
let capturedReject: (error: unknown) => void;

/** One executor for every promise saves a closure for each request. */
function capture(resolve: (result: never) => void, reject: (error: unknown) => void): void {
  capturedResolve = resolve;
  capturedReject = reject;
}

/**
 * A request from its encoding to its reply. Not an object literal: after one burst V8 would allocate those in its old
 * space, where each keeps its reply alive until a full collection.
 */
export class PendingRequest {
  /** Counts requests in the order they were made. The xid is its low bits. */
  readonly serial: number;
  readonly type: RequestType<unknown, unknown>;
  readonly path: string | undefined;
  readonly argument: unknown;
  /** The length of its frame. */
  readonly bytes: number;
  readonly promise: Promise<unknown> = new Promise(capture);
  readonly resolve = capturedResolve as (result: unknown) => void;
  readonly reject: (error: unknown) => void = capturedReject;
  signal: AbortSignal | undefined;
  unsubscribe: (() => void) | undefined;
  hook: ReplyHook | undefined;
  reservation: WindowPlace | undefined;

  constructor(
    serial: number,
    type: RequestType<unknown, unknown>,
    path: string | undefined,
    argument: unknown,
    bytes: number,
  ) {
    this.serial = serial;
    this.type = type;
    this.path = path;
    this.argument = argument;
    this.bytes = bytes;
  }
}
