import { type ErrorCode, Opcode, PASSWORD_BYTES, type Writer, Xid } from "@pocketzoo/protocol";
import type { SessionRecord, TxnHeader } from "./types.ts";

const CONNECTED_STATE = 3;
const EXPIRED: SessionRecord = { id: 0, timeoutMs: 0, password: new Uint8Array(PASSWORD_BYTES), connectionId: 0 };

/** Returns the position that `endFrame` needs. */
export function beginReply(output: Writer, xid: number, txn: TxnHeader, code: ErrorCode): number {
  const frame = output.beginFrame();
  output
    .int(xid)
    .int(txn.epoch)
    .int(txn.counter | 0)
    .int(code);
  return frame;
}

export function writeBareReply(output: Writer, xid: number, txn: TxnHeader, code: ErrorCode): void {
  output.endFrame(beginReply(output, xid, txn, code));
}

export function writeNotification(output: Writer, txn: TxnHeader, type: number, path: string): void {
  const frame = beginReply(output, Xid.notification, txn, 0);
  output.int(type).int(CONNECTED_STATE).string(path).endFrame(frame);
}

/** Without a session, the response that clients read as expiry. */
export function writeConnectResponse(output: Writer, session: SessionRecord | undefined, withReadOnly: boolean): void {
  const { timeoutMs, id, password } = session ?? EXPIRED;
  const frame = output.beginFrame();
  output.int(0).int(timeoutMs).longFromNumber(id).buffer(password);
  if (withReadOnly) output.bool(false);
  output.endFrame(frame);
}

export function writeMultiHeader(output: Writer, opcode: number): Writer {
  return output.int(opcode).bool(false).int(0);
}

export function writeMultiError(output: Writer, code: ErrorCode): void {
  output.int(Opcode.error).bool(false).int(code).int(code);
}

export function endMulti(output: Writer): void {
  output.int(Opcode.error).bool(true).int(-1);
}
