/** One end of an ordered byte stream: a socket, a MessagePort or a simulated link. */
export interface Channel {
  /** The channel may keep `bytes`; the caller never changes them afterwards. */
  write(bytes: Buffer): void;
  /** Sends what was written if it can, then ends. The listener gets no further call, not even `closed`. */
  close(): void;
}

export interface ChannelListener {
  /** The listener may keep `bytes`; the channel never changes them afterwards. */
  received(bytes: Buffer): void;
  /** The stream ended, broke or never opened. */
  closed(cause?: Error): void;
}

/** With several addresses for one name, a socket's reasons are inside an error that has no message. */
export function reasonOf(error: Error): Error {
  if (!(error instanceof AggregateError)) return error;
  const message = error.errors.map((each: Error) => each.message).join(", ");
  return Object.assign(error, { message });
}
