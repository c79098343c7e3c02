import { InvalidOptionError } from "@pocketzoo/utilities";

/** One of our clients, or any client's session id: as a number, as text (`0x…` or decimal), or as its eight bytes. */
export type SessionRef = { readonly session: { readonly id: bigint } } | bigint | number | string | Uint8Array;

export function sessionIdOf(ref: SessionRef): bigint {
  if (typeof ref === "bigint") return ref;
  if (typeof ref === "number" && Number.isSafeInteger(ref)) return BigInt(ref);
  if (typeof ref === "string" && /^(0x[\da-f]{1,16}|\d{1,19})$/i.test(ref)) return BigInt(ref);
  if (ref instanceof Uint8Array) {
    if (ref.length === 8) return Buffer.from(ref).readBigInt64BE();
  } else if (typeof ref === "object" && typeof ref?.session?.id === "bigint") {
    return ref.session.id;
  }
  throw new InvalidOptionError('Name a session by its client, or by its id: a bigint, "0x…" or eight bytes.');
}
