import type { ErrorCode, Opcode, Reader, Writer } from "@pocketzoo/protocol";
import type { ClientSettings } from "../options.ts";

/** How one kind of request is written, and its reply read. */
export interface RequestType<Argument, Result> {
  readonly opcode: Opcode;
  /** Its success proves that the leader had a quorum. */
  readonly commits?: boolean;
  /** A read whose cost depends on what is stored, and so is unknown until it is answered. */
  readonly hasUnknownCost?: boolean;
  /** Made by the client itself, and exempt from the limits on pending requests. */
  readonly internal?: boolean;
  /** An error code that resolves the request with `result` instead of rejecting it. */
  readonly errorAsResult?: { readonly code: ErrorCode; readonly result: Result };
  /** May throw, and then nothing is sent. */
  encode(writer: Writer, path: string, argument: Argument, settings: ClientSettings): void;
  /** Throwing a `MarshallingError` breaks the connection; any other error only fails the request. */
  decode(reader: Reader, argument: Argument, settings: ClientSettings): Result;
}
