import { invariant } from "../invariant.ts";
import type { Membership } from "../membership/membership.ts";
import type { Zxid } from "../zxid.ts";
import { checkpointAfter } from "./lineage.ts";
import type { Checkpoint, Entry, EpochStart } from "./stored.ts";

/** About what an entry costs in memory beside its payload, so that byte limits also bound the count. */
const ENTRY_OVERHEAD_BYTES = 256;

export function entryBytes(entry: Entry): number {
  return ENTRY_OVERHEAD_BYTES + (entry.payload?.length ?? 0);
}

/**
 * The end of a peer's history, in memory: every undelivered entry, and a tail of delivered ones for others to catch up.
 *
 * Invariant: base <= delivered.zxid <= committed <= last, and the entries form an unbroken chain from base to last.
 *
 * A follower is caught up from here, or else by a live snapshot, so a leader never reads its log while it serves.
 */
export class History {
  #base: Zxid;
  /** The live entries start at `#first`; the slots before it are cleared in bulk. */
  #entries: (Entry | undefined)[] = [];
  #first = 0;
  #bytes = 0;
  #undeliveredBytes = 0;
  #committed: Zxid;
  #delivered: Checkpoint;
  /** The undelivered entries that carry a membership. */
  #changes: Entry[] = [];

  constructor(checkpoint: Checkpoint) {
    this.#base = checkpoint.zxid;
    this.#committed = checkpoint.zxid;
    this.#delivered = checkpoint;
  }

  get base(): Zxid {
    return this.#base;
  }

  get last(): Zxid {
    return this.#entries.at(-1)?.zxid ?? this.#base;
  }

  get committed(): Zxid {
    return this.#committed;
  }

  get delivered(): Checkpoint {
    return this.#delivered;
  }

  get undeliveredBytes(): number {
    return this.#undeliveredBytes;
  }

  get latestMembership(): Membership | null {
    return this.#changes.at(-1)?.membership ?? this.#delivered.membership;
  }

  /** The membership that the latest one replaces, for as long as that change is not known to be committed. */
  get outgoingMembership(): Membership | null {
    if (!this.isChangingMembership) return null;
    return this.#changes.at(-2)?.membership ?? this.#delivered.membership;
  }

  get isChangingMembership(): boolean {
    return (this.#changes.at(-1)?.zxid ?? 0n) > this.#committed;
  }

  epochs(): readonly EpochStart[] {
    const undelivered = this.between(this.#delivered.zxid, this.last, Number.POSITIVE_INFINITY);
    return undelivered.reduce(checkpointAfter, this.#delivered).epochs ?? [];
  }

  append(entry: Entry): void {
    invariant(entry.previous === this.last && entry.zxid > entry.previous, "an entry follows the last one");
    this.#entries.push(entry);
    this.#bytes += entryBytes(entry);
    this.#undeliveredBytes += entryBytes(entry);
    if (entry.membership) this.#changes.push(entry);
  }

  truncate(zxid: Zxid): void {
    invariant(zxid >= this.#committed, "a committed entry is never discarded");
    invariant(this.floor(zxid) === zxid, "a follower holds the entry that it is truncated to");
    for (const entry of this.#entries.splice(this.#indexAfter(zxid)) as Entry[]) {
      this.#bytes -= entryBytes(entry);
      this.#undeliveredBytes -= entryBytes(entry);
    }
    this.#changes = this.#changes.filter((entry) => entry.zxid <= zxid);
  }

  commit(zxid: Zxid): void {
    invariant(zxid <= this.last, "only a held entry is committed");
    if (zxid > this.#committed) this.#committed = zxid;
  }

  /** The greatest zxid that ends an entry and is not above `zxid`, unless the tail no longer reaches back there. */
  floor(zxid: Zxid): Zxid | undefined {
    return zxid < this.#base ? undefined : (this.#entries[this.#indexAfter(zxid)]?.previous ?? this.last);
  }

  /** The entries after `zxid` and up to `upTo`, stopping at the one that uses up `budgetBytes`. */
  between(zxid: Zxid, upTo: Zxid, budgetBytes: number): Entry[] {
    const entries: Entry[] = [];
    if (zxid >= upTo) return entries;
    for (let at = this.#indexAfter(zxid), left = budgetBytes; left > 0; at++) {
      const entry = this.#entries[at];
      if (!entry || entry.zxid > upTo) break;
      entries.push(entry);
      left -= entryBytes(entry);
    }
    return entries;
  }

  markDelivered(entry: Entry): void {
    invariant(
      entry.previous === this.#delivered.zxid && entry.zxid <= this.#committed,
      "delivery follows commit order",
    );
    if (entry.membership) this.#changes.shift();
    this.#delivered = checkpointAfter(this.#delivered, entry);
    this.#undeliveredBytes -= entryBytes(entry);
  }

  /** Forgets delivered entries, no further than `upTo`, until at most `keepBytes` are held. */
  trim(upTo: Zxid, keepBytes: number): void {
    while (this.#bytes > keepBytes) {
      const entry = this.#entries[this.#first] as Entry;
      if (entry.zxid > upTo || entry.zxid > this.#delivered.zxid) break;
      this.#entries[this.#first++] = undefined;
      this.#bytes -= entryBytes(entry);
      this.#base = entry.zxid;
    }
    if (2 * this.#first > this.#entries.length) {
      this.#entries = this.#entries.slice(this.#first);
      this.#first = 0;
    }
  }

  /** It searches back from the end in growing steps, since nearly every zxid is one of the last few. */
  #indexAfter(zxid: Zxid): number {
    let high = this.#entries.length;
    let low = high;
    for (let step = 1; low > this.#first && (this.#entries[low - 1] as Entry).zxid > zxid; step *= 2) {
      high = low - 1;
      low = Math.max(this.#first, low - step);
    }
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#entries[middle] as Entry).zxid <= zxid) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
