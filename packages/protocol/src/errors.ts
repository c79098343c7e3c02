import { PocketzooError } from "@pocketzoo/utilities";

/** The error field of a reply. */
export const ErrorCode = {
  ok: 0,
  systemError: -1,
  runtimeInconsistency: -2,
  connectionLoss: -4,
  marshallingError: -5,
  unimplemented: -6,
  badArguments: -8,
  unknownSession: -12,
  newConfigNoQuorum: -13,
  reconfigInProgress: -14,
  noNode: -101,
  noAuth: -102,
  badVersion: -103,
  noChildrenForEphemerals: -108,
  nodeExists: -110,
  notEmpty: -111,
  sessionExpired: -112,
  invalidAcl: -114,
  authFailed: -115,
  sessionMoved: -118,
  notReadOnly: -119,
  ephemeralOnLocalSession: -120,
  noWatcher: -121,
  reconfigDisabled: -123,
  authRequired: -124,
  quotaExceeded: -125,
  throttled: -127,
} as const;
export type ErrorCode = (typeof ErrorCode)[keyof typeof ErrorCode];

/** A request or reply could not be decoded. */
export class MarshallingError extends PocketzooError {
  static override readonly code = "MARSHALLING";
}

/** The request is larger than `requestBytesMax`. It was not sent. */
export class RequestTooLargeError extends PocketzooError {
  static override readonly code = "REQUEST_TOO_LARGE";
}

export function requestTooLarge(bytes: number, bytesMax: number): RequestTooLargeError {
  return new RequestTooLargeError(
    `The request needs at least ${bytes} bytes, but the limit is ${bytesMax}. ` +
      "Store less in one request, or raise both the server's limit and the client's requestBytesMax.",
  );
}
