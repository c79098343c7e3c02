import { intAt, Writer } from "@pocketzoo/protocol";

/** Fewer names than this are encoded each time. */
const UNKEPT_NAMES_MAX = 32;
/** Once this much has been kept, all of it is forgotten. */
const KEPT_BYTES_MAX = 8 * 1024 * 1024;

/** Invariant: these are the names of the parent's `count` oldest children, in order. */
interface Listing {
  names: Buffer;
  count: number;
}

/** Writes the names of a node's `count` youngest children, oldest first. */
type WriteYoungest = (output: Writer, parent: number, count: number) => void;

/**
 * Keeps long listings encoded. Everyone who joins a lock's line or a queue lists it, and between two listings it has
 * only grown at one end and shrunk at the other.
 */
export class Listings {
  readonly #writeYoungest: WriteYoungest;
  readonly #byParent = new Map<number, Listing>();
  #keptBytes = 0;

  constructor(writeYoungest: WriteYoungest) {
    this.#writeYoungest = writeYoungest;
  }

  write(output: Writer, parent: number, childCount: number): void {
    const kept = this.#byParent.get(parent);
    const unkeptCount = childCount - (kept?.count ?? 0);
    output.int(childCount);
    const target = unkeptCount > UNKEPT_NAMES_MAX ? new Writer() : output;
    if (kept) target.raw(kept.names);
    this.#writeYoungest(target, parent, unkeptCount);
    if (target === output) return;
    const names = target.take();
    output.raw(names);
    this.#keep(parent, { names, count: childCount });
  }

  /** Call before the child leaves. `childCount` still includes it. */
  removing(parent: number, childCount: number, isOldest: boolean, isYoungest: boolean): void {
    const kept = this.#byParent.size > 0 ? this.#byParent.get(parent) : undefined;
    if (!kept || (isYoungest && childCount > kept.count)) return;
    if (isOldest && --kept.count > 0) kept.names = kept.names.subarray(4 + intAt(kept.names, 0));
    else this.#byParent.delete(parent);
  }

  #keep(parent: number, listing: Listing): void {
    this.#byParent.set(parent, listing);
    this.#keptBytes += listing.names.buffer.byteLength;
    if (this.#keptBytes <= KEPT_BYTES_MAX) return;
    this.#byParent.clear();
    this.#keptBytes = 0;
  }
}
