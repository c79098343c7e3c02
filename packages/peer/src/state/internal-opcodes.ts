import { PREFIX_BYTES, Writer } from "@pocketzoo/protocol";

/** Requests that a peer makes of the leader on its own account. No client can send these. */
export const InternalOpcode = {
  /** timeout: int, timeout asked for: int, session id or 0: long, password: buffer, from format 3 on the last zxid seen: long */
  handshake: -10,
  /** No body. */
  renew: -12,
  /** session id: long */
  expire: -13,
  /** a `MemberChange` in msgpack: buffer. From format 3 on. */
  changeMembers: -14,
} as const;

/** A frame like a client's, for a request that the peer makes up. */
export function requestFrame(opcode: number, writeBody?: (body: Writer) => void): Buffer {
  const output = new Writer().int(0).int(0).int(opcode);
  writeBody?.(output);
  const frame = output.take();
  frame.writeInt32BE(frame.length - PREFIX_BYTES);
  return frame;
}
