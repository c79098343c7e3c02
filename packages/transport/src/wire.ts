import type { Channel, ChannelListener } from "@pocketzoo/utilities";

/** A channel with flow control. */
export interface Wire extends Channel {
  /** Written, but not yet taken by the other side. */
  readonly unsentBytes: number;
  /** Set before the current task ends. */
  listener: WireListener;
  /** Present on an accepted link whose other end showed a certificate. */
  isCertifiedFor?(host: string): boolean;
  /** Returns whether it is finished with all that it was ever given, so that the caller may use those bytes again. */
  write(bytes: Buffer): boolean;
  pause(): void;
  resume(): void;
}

export interface WireListener extends ChannelListener {
  /** `unsentBytes` fell. */
  drained(): void;
}

export const NO_LISTENER: WireListener = { received() {}, closed() {}, drained() {} };
