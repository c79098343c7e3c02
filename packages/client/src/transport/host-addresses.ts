import dns, { type LookupAddress } from "node:dns";
import { readFileSync } from "node:fs";
import { type Lookup, LookupQueue, sharedLookupSlot } from "@pocketzoo/utilities";

let lookups: LookupQueue | undefined;

/** A name's addresses in a random order, which spreads clients over them, and which stays the same between lookups. */
export class HostAddresses {
  /** From the latest answer. Undefined before the first. */
  known: readonly LookupAddress[] | undefined;
  readonly #lookup: Lookup;

  constructor() {
    lookups ??= new LookupQueue({ lookup: (...args) => dns.lookup(...args), readFileSync }, sharedLookupSlot());
    this.#lookup = lookups.createLookup();
  }

  /** A lookup whose answer starts at this place in the order. A socket moves on from an address that it cannot reach. */
  startingAt(place: number): Lookup {
    return (host, options, callback) =>
      this.#lookup(host, { ...options, all: true }, (error, answer) => {
        if (error) return callback(error, []);
        const ordered = this.#update(answer as LookupAddress[]);
        const start = place % ordered.length;
        const { address, family } = ordered[start] as LookupAddress;
        if (options.all) callback(null, [...ordered.slice(start), ...ordered.slice(0, start)]);
        else callback(null, address, family);
      });
  }

  #update(answer: readonly LookupAddress[]): readonly LookupAddress[] {
    const added = new Map(answer.map((each) => [each.address, each]));
    const kept = (this.known ?? []).filter(({ address }) => added.delete(address));
    this.known = insertAtRandom(kept, added.values());
    return this.known;
  }
}

export function insertAtRandom<Item>(list: Item[], items: Iterable<Item>): Item[] {
  for (const item of items) list.splice(Math.floor(Math.random() * (list.length + 1)), 0, item);
  return list;
}
