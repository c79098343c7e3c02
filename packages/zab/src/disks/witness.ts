import type { Progress, Sighting } from "../log/stored.ts";
import { type DiskId, isSeated, type Membership } from "../membership/membership.ts";

export function isBehind(a: Progress, b: Progress): boolean {
  return a.epoch < b.epoch || (a.epoch === b.epoch && a.zxid < b.zxid);
}

/** The furthest sighting of each disk. */
export function mergeSightings(...lists: (readonly Sighting[])[]): Sighting[] {
  const witness = new Witness([]);
  for (const sighting of lists.flat()) witness.see(sighting.diskId, sighting);
  return witness.sightings;
}

/** How far the other voters' disks have said they are. A disk that comes back with less has been rolled back. */
export class Witness {
  readonly #sightings: Map<DiskId, Sighting>;
  /** The disks that were seen further on since the last `takeNews`. */
  readonly #advanced = new Set<DiskId>();

  constructor(sightings: readonly Sighting[]) {
    this.#sightings = new Map(sightings.map((sighting) => [sighting.diskId, sighting]));
  }

  get sightings(): Sighting[] {
    return [...this.#sightings.values()];
  }

  see(diskId: DiskId, progress: Progress): void {
    const known = this.#sightings.get(diskId);
    if (known && !isBehind(known, progress)) return;
    this.#sightings.set(diskId, { diskId, epoch: progress.epoch, zxid: progress.zxid });
    this.#advanced.add(diskId);
  }

  /** The sightings to store, if a voter's is new. Those of disks without a seat are forgotten. */
  takeNews(membership: Membership | undefined): Sighting[] | undefined {
    if (this.#advanced.size === 0) return undefined;
    for (const diskId of this.#sightings.keys()) {
      if (!membership || !isSeated(membership, diskId)) this.#sightings.delete(diskId);
    }
    const hasNews = [...this.#advanced].some((diskId) => this.#sightings.has(diskId));
    this.#advanced.clear();
    return hasNews ? this.sightings : undefined;
  }
}
