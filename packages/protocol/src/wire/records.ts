import { InvalidOptionError } from "@pocketzoo/utilities";
import { intAt, type Reader } from "./reader.ts";
import type { Writer } from "./writer.ts";

/** A node's versions and times. */
export interface Stat {
  /** The write that created the node. */
  czxid: bigint;
  /** The write that last set its data. */
  mzxid: bigint;
  /** When it was created, in milliseconds since 1970, by the leader's clock. */
  ctime: number;
  /** When its data was last set. */
  mtime: number;
  /** How often its data has been set. */
  version: number;
  /** How often its list of children has changed. */
  cversion: number;
  /** How often its ACL has been set. */
  aversion: number;
  /** The owning session's id, or 0 for a node that is not ephemeral. */
  ephemeralOwner: bigint;
  dataLength: number;
  numChildren: number;
  /** The write that last changed its list of children. */
  pzxid: bigint;
}

/** The size of a Stat in the wire format. */
export const STAT_BYTES = 68;

/** Copying a Stat here and reading it through a view is quicker than assembling each field from bytes. */
const STAT = new DataView(new ArrayBuffer(STAT_BYTES));

export function readStat(reader: Reader): Stat {
  const start = reader.skip(STAT_BYTES);
  const { source } = reader;
  for (let at = 0; at < STAT_BYTES; at += 4) STAT.setInt32(at, intAt(source, start + at));
  return {
    czxid: STAT.getBigInt64(0),
    mzxid: STAT.getBigInt64(8),
    ctime: STAT.getInt32(16) * 2 ** 32 + STAT.getUint32(20),
    mtime: STAT.getInt32(24) * 2 ** 32 + STAT.getUint32(28),
    version: STAT.getInt32(32),
    cversion: STAT.getInt32(36),
    aversion: STAT.getInt32(40),
    ephemeralOwner: STAT.getBigInt64(44),
    dataLength: STAT.getInt32(52),
    numChildren: STAT.getInt32(56),
    pzxid: STAT.getBigInt64(60),
  };
}

/** The bits to add up for an `AclEntry`. */
export const Permission = { read: 1, write: 2, create: 4, delete: 8, admin: 16, all: 31 } as const;

export interface Identity {
  /** `world`, `auth`, `digest`, `ip`, `sasl` or `x509`. */
  readonly scheme: string;
  readonly id: string;
}

export interface AclEntry extends Identity {
  /** A sum of `Permission` bits. */
  readonly permissions: number;
}

/** Who may do what with a node. */
export type Acl = readonly AclEntry[];

/** Everything, for everyone. */
export const OPEN_ACL: Acl = [{ permissions: Permission.all, scheme: "world", id: "anyone" }];

/** Null reads as empty, here and in the strings: kazoo sends empty strings as null. */
export function readAcl(reader: Reader): Acl {
  return (
    reader.list(() => ({ permissions: reader.int(), scheme: reader.string() ?? "", id: reader.string() ?? "" })) ?? []
  );
}

export function writeAcl(writer: Writer, acl: Acl): void {
  writer.list(acl, (_, { permissions, scheme, id }) => {
    if (!Number.isInteger(permissions)) {
      throw new InvalidOptionError(
        "An ACL entry is { permissions, scheme, id }, where permissions is a sum of Permission bits.",
      );
    }
    writer.int(permissions).string(scheme).string(id);
  });
}

export function readStrings(reader: Reader): string[] {
  return reader.list(() => reader.string() ?? "") ?? [];
}

export function writeStrings(writer: Writer, strings: readonly string[]): void {
  writer.list(strings, (_, string) => writer.string(string));
}
