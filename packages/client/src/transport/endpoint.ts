import type { Channel, ChannelListener } from "@pocketzoo/utilities";

/** A server's address, and the transport that reaches it. */
export interface Endpoint {
  readonly name: string;
  /** The other servers that it stands for, as far as is known now. Undefined while its name has not been resolved. */
  alternatives?(): readonly Endpoint[] | undefined;
  /** It is tried before those that are not. */
  readonly isPreferred?: boolean;
  /** Writes may start at once. Failure to open is reported through `listener.closed(cause)`, never synchronously. */
  open(listener: ChannelListener): ClientChannel;
  /** Told that a session is kept for another client to resume, and so may outlive this process. */
  keepSession?(id: bigint): void;
}

export interface ClientChannel extends Channel {
  readonly renewer?: SessionRenewal;
  /** Stops or restarts input, so that a client that is behind with its replies does not buffer more. */
  setPaused?(isPaused: boolean): void;
}

/** Present on in-process channels: the peer's worker renews the session for as long as the client's pings arrive. */
export interface SessionRenewal {
  /** Ping at least this often. Such a channel is never dropped for silence, which only means that a thread is busy. */
  readonly pingIntervalMs: number;
  /**
   * Milliseconds until the confirmed lease deadline by the monotonic and the wall clock, whichever is nearer, with no
   * drift margin taken off; zero or less once passed. Valid from the handshake reply on, and after the channel closed.
   */
  leaseLeftMs(): number;
  /** The same by the monotonic clock alone. */
  monotonicLeaseLeftMs?(): number;
}
