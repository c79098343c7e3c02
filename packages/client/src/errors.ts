import { PocketzooError } from "@pocketzoo/utilities";

/** No server gave a session within `connectTimeoutMs`. */
export class ConnectTimeoutError extends PocketzooError {
  static override readonly code = "CONNECT_TIMEOUT";
}

/** The client is closed, or the peer of an in-process client is. */
export class ClientClosedError extends PocketzooError {
  static override readonly code = "CLIENT_CLOSED";
}

/**
 * Too many requests are unanswered, or a million calls wait in one rate limiter or work share. This one was not sent.
 */
export class TooManyRequestsError extends PocketzooError {
  static override readonly code = "TOO_MANY_REQUESTS";
}
