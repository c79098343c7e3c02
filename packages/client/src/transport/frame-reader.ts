import { FrameSplitter, type Reader } from "@pocketzoo/protocol";
import type { ChannelListener } from "@pocketzoo/utilities";
import type { Runtime } from "../runtime.ts";

/** One step handles this many frames, or stops after the frame that passes this many bytes. */
const STEP_FRAMES_MAX = 16;
const STEP_BYTES_MAX = 64 * 1024;
/** Past this much unhandled input, the channel is paused. */
const BACKLOG_BYTES_MAX = 256 * 1024;

interface FrameListener {
  /** Throwing ends the input, with that error as the cause. */
  frame(reader: Reader): void;
  /** Called after the last whole frame. */
  ended(cause: Error | undefined): void;
  /** Asks the channel to stop or restart its input. */
  setPaused(isPaused: boolean): void;
}

/** Splits a channel's input into frames and delivers them in bounded steps, so that the event loop keeps turning. */
export class FrameReader implements ChannelListener {
  readonly #frames: FrameSplitter;
  readonly #runtime: Runtime;
  readonly #listener: FrameListener;
  #end: { readonly cause: Error | undefined } | undefined;
  #hasReceived = false;
  #isScheduled = false;
  #isPaused = false;
  #isStopped = false;

  constructor(frameBytesMax: number, runtime: Runtime, listener: FrameListener) {
    this.#frames = new FrameSplitter(frameBytesMax);
    this.#runtime = runtime;
    this.#listener = listener;
  }

  /** Whether input has arrived since `clearActivity`, or still waits to be handled. */
  get hasActivity(): boolean {
    return this.#hasReceived || this.#isScheduled;
  }

  clearActivity(): void {
    this.#hasReceived = false;
  }

  setFrameBytesMax(frameBytesMax: number): void {
    this.#frames.frameBytesMax = frameBytesMax;
  }

  received(bytes: Buffer): void {
    this.#hasReceived = true;
    this.#frames.push(bytes);
    if (!this.#isScheduled) this.#schedule();
    else if (this.#frames.unreadBytes > BACKLOG_BYTES_MAX) this.#setPaused(true);
  }

  closed(cause?: Error): void {
    this.#end = { cause };
    if (!this.#isScheduled) this.#schedule();
  }

  /** No further frame is delivered. */
  stop(): void {
    this.#isStopped = true;
  }

  #schedule(): void {
    this.#isScheduled = true;
    this.#runtime.runInSlices(this.#step);
  }

  readonly #step = (): boolean => {
    try {
      if (this.#deliverSome()) return true;
    } catch (error) {
      this.stop();
      this.#end = { cause: error as Error };
    }
    this.#isScheduled = false;
    if (this.#end) this.#listener.ended(this.#end.cause);
    else if (!this.#isStopped) this.#setPaused(false);
    return false;
  };

  /** Returns whether frames may be left. */
  #deliverSome(): boolean {
    const frames = this.#frames;
    const stopAtUnreadBytes = Math.max(0, frames.unreadBytes - STEP_BYTES_MAX);
    for (let count = 0; count < STEP_FRAMES_MAX && frames.unreadBytes > stopAtUnreadBytes; count++) {
      const reader = this.#isStopped ? undefined : frames.next();
      if (reader === undefined) return false;
      this.#listener.frame(reader);
    }
    return frames.unreadBytes > 0;
  }

  #setPaused(isPaused: boolean): void {
    if (isPaused === this.#isPaused) return;
    this.#isPaused = isPaused;
    // The server was not silent: it was kept from sending.
    this.#hasReceived = true;
    this.#listener.setPaused(isPaused);
  }
}
