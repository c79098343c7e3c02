import { PocketzooError } from "@pocketzoo/protocol";

export class ConnectTimeoutError extends PocketzooError {
  static override readonly code = "CONNECT_TIMEOUT";
}

export class ClientClosedError extends PocketzooError {
  static override readonly code = "CLIENT_CLOSED";
}

/** The request was not sent. */
export class RequestTooLargeError extends PocketzooError {
  static override readonly code = "REQUEST_TOO_LARGE";
}

/** The request was not sent. */
export class TooManyRequestsError extends PocketzooError {
  static override readonly code = "TOO_MANY_REQUESTS";
}

export function requestTooLarge(bytes: number, bytesMax: number): RequestTooLargeError {
  return new RequestTooLargeError(
    `The request needs at least ${bytes} bytes, but the limit is ${bytesMax}. ` +
      "Store less in one request, or raise both the server's limit and the client's requestBytesMax.",
  );
}
