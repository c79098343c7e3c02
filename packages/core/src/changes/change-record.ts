/**
 * One change in the history, as ints and bytes:
 *
 *   length, epoch, counter, ACL id, former ACL id, guard count, guards, kind, path, data, Stat
 *
 * A guard is an ancestor that not everyone could read at the time: the length of its path, and its ACL's id. From the
 * kind on, the layout is that of a change in a batch. A deletion and `aclOfParent` end after the path.
 */
import { ChangeType, intAt, type Writer } from "@pocketzoo/protocol";

/** The first three are those of `ChangeType`. */
export const RecordKind = { created: 1, updated: 2, deleted: 3, aclOfLeaf: 4, aclOfParent: 5 } as const;
export type RecordKind = (typeof RecordKind)[keyof typeof RecordKind];

/** Offsets in a record. */
export const Field = { length: 0, epoch: 4, counter: 8, aclId: 12, formerAclId: 16, guardCount: 20 } as const;
export const CHANGE_HEADER_BYTES = 24;
const GUARD_BYTES = 8;
const SLASH = 0x2f;
const HASH_SEED = 0x811c9dc5;

/** FNV-1a. */
function hashStep(hash: number, byte: number): number {
  return Math.imul(hash ^ byte, 0x01000193) >>> 0;
}

/** The root counts as the empty path, which makes every ancestor the prefix before a slash. */
function hashedLength(pathBytes: number): number {
  return pathBytes === 1 ? 0 : pathBytes;
}

export function hashPath(path: Buffer): number {
  return path.subarray(0, hashedLength(path.length)).reduce(hashStep, HASH_SEED);
}

/** A view of a record. One view serves them all in turn. */
export class ChangeRecord {
  #bytes: Buffer = Buffer.alloc(0);
  #start = 0;

  at(bytes: Buffer, start: number): this {
    this.#bytes = bytes;
    this.#start = start;
    return this;
  }

  get length(): number {
    return this.#int(Field.length);
  }

  get epoch(): number {
    return this.#int(Field.epoch);
  }

  /** Its low 32 bits, signed. */
  get counter(): number {
    return this.#int(Field.counter);
  }

  get zxid(): bigint {
    return this.#bytes.readBigUInt64BE(this.#start + Field.epoch);
  }

  get aclId(): number {
    return this.#int(Field.aclId);
  }

  get formerAclId(): number {
    return this.#int(Field.formerAclId);
  }

  get kind(): RecordKind {
    return this.#int(this.#kindOffset) as RecordKind;
  }

  /** Whether its node is `root`, given in UTF-8, or at most `depth` levels below. */
  isWithin(root: Buffer, depth: number): boolean {
    const bytes = this.#bytes;
    const start = this.#start + this.#kindOffset + 8;
    const length = intAt(bytes, start - 4);
    if (length < root.length) return false;
    for (let at = root.length - 1; at > 0; at--) if (bytes[start + at] !== root[at]) return false;
    if (length === root.length) return true;
    const below = root.length === 1 ? 0 : root.length;
    if (bytes[start + below] !== SLASH) return false;
    if (depth >= length) return true;
    let levels = 0;
    for (let at = below; at < length; at++) if (bytes[start + at] === SLASH) levels++;
    return levels <= depth;
  }

  /** Calls `visit` with the `hashPath` of its node, and of each ancestor at most `depth` levels above. */
  forEachRoot(depth: number, visit: (hash: number) => void): void {
    const bytes = this.#bytes;
    const start = this.#start + this.#kindOffset + 8;
    const end = start + hashedLength(intAt(bytes, start - 4));
    let levels = 0;
    for (let at = start; at < end; at++) if (bytes[at] === SLASH) levels++;
    let hash = HASH_SEED;
    for (let at = start; at < end; at++) {
      if (bytes[at] === SLASH && levels-- <= depth) visit(hash);
      hash = hashStep(hash, bytes[at] as number);
    }
    visit(hash);
  }

  /** Whether the reader could read every ancestor whose path is at least `rootLength` long. */
  passesGuards(rootLength: number, mayRead: (aclId: number) => boolean): boolean {
    for (let at = CHANGE_HEADER_BYTES, end = this.#kindOffset; at < end; at += GUARD_BYTES) {
      if (this.#int(at) >= rootLength && !mayRead(this.#int(at + 4))) return false;
    }
    return true;
  }

  writeAs(output: Writer, type: ChangeType): void {
    const start = this.#start + this.#kindOffset + 4;
    const end = type === ChangeType.deleted ? start + 4 + intAt(this.#bytes, start) : this.#start + this.length;
    output.int(type).raw(this.#bytes, start, end);
  }

  get #kindOffset(): number {
    return CHANGE_HEADER_BYTES + GUARD_BYTES * this.#int(Field.guardCount);
  }

  #int(offset: number): number {
    return intAt(this.#bytes, this.#start + offset);
  }
}
