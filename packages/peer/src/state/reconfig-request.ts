import { ErrorCode, MarshallingError, type Reader } from "@pocketzoo/protocol";
import { InvalidOptionError } from "@pocketzoo/utilities";
import type { Member, MemberChange, Membership, PeerId } from "@pocketzoo/zab";
import { parseServerLine } from "./server-lines.ts";

/** A server id is an int in ZooKeeper's requests. */
const SERVER_ID_MAX = 2 ** 31 - 1;

/** Any other refusal is of the change itself, and is `badArguments`. */
export const REFUSAL_CODES: ReadonlyMap<string, ErrorCode> = new Map([
  ["automatic", ErrorCode.reconfigDisabled],
  ["in progress", ErrorCode.reconfigInProgress],
  ["no quorum", ErrorCode.newConfigNoQuorum],
]);

/** The change that a reconfig request asks for, or why it cannot be read. */
export function readChange(body: Reader, current: Membership): MemberChange | ErrorCode {
  try {
    const [joining, leaving, replacement, version] = [body.string(), body.string(), body.string(), body.long()];
    if (version !== -1n && version !== current.version) return ErrorCode.badVersion;
    return {
      joining: items(replacement ?? joining).map(readServer),
      leaving: replacement === null ? items(leaving).map(readId) : current.members.map(({ id }) => id),
    };
  } catch (error) {
    if (error instanceof InvalidOptionError) return ErrorCode.badArguments;
    if (error instanceof MarshallingError) return ErrorCode.marshallingError;
    throw error;
  }
}

function items(list: string | null): string[] {
  return (list ?? "")
    .split(",")
    .map((item) => item.trim())
    .filter((item) => item !== "");
}

function readId(text: string): PeerId {
  if (!/^\d{1,10}$/.test(text) || Number(text) > SERVER_ID_MAX) throw new MarshallingError("A server id is a number.");
  return Number(text);
}

function readServer(item: string): Member {
  const [, id, line] = /^server\.([^=\s]*)\s*=(.{0,1024})$/.exec(item) ?? [];
  if (id === undefined || line === undefined) throw new InvalidOptionError("A server is written server.N=address.");
  return parseServerLine(readId(id), line);
}
