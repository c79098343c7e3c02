import type { Space } from "@pocketzoo/storage";
import type { Member, PeerId, Room } from "@pocketzoo/zab";
import type { Capacity } from "../links/messages.ts";

const UNLIMITED = Number.MAX_SAFE_INTEGER;
/** Free space changes all the time. A smaller change than this share is no news. */
const NEWS_SHARE = 1 / 64;

export function roomOf({ snapshotBytesMax, logBytesMax }: Space, stateBytes: number): Room {
  return { fitsSnapshot: stateBytes <= snapshotBytesMax, logBytesMax };
}

/** Without room for a snapshot the log is never purged, so then nothing may grow. */
export function capacityOf(space: Space | undefined, stateBytes: number, memoryBytes: number): Capacity {
  const diskBytes = !space ? UNLIMITED : roomOf(space, stateBytes).fitsSnapshot ? space.stateBytesMax : 0;
  return { type: "capacity", memoryBytes, diskBytes };
}

/** How large a state each replica can hold. Every replica holds all of it, so the smallest rules. Any may come to lead. */
export class Capacities {
  readonly #byPeer = new Map<PeerId, Capacity>();

  get bytesMax(): number {
    let bytes = UNLIMITED;
    for (const { memoryBytes, diskBytes } of this.#byPeer.values()) bytes = Math.min(bytes, memoryBytes, diskBytes);
    return bytes;
  }

  /** Whether a peer that is linked, or a member that was, speaks format version 2. */
  get hasVersion2(): boolean {
    for (const { codeVersion } of this.#byPeer.values()) if (codeVersion === undefined) return true;
    return false;
  }

  get(peer: PeerId): Capacity | undefined {
    return this.#byPeer.get(peer);
  }

  set(peer: PeerId, capacity: Capacity): void {
    this.#byPeer.set(peer, capacity);
  }

  isNews(peer: PeerId, capacity: Capacity): boolean {
    const known = this.#byPeer.get(peer);
    return (["memoryBytes", "diskBytes"] as const).some(
      (key) => !known || Math.abs(capacity[key] - known[key]) > NEWS_SHARE * known[key],
    );
  }

  /** A member that is down must still be able to load the state when it returns. Its disk may have been seen to by then. */
  forgetAbsent(isPresent: (peer: PeerId) => boolean, members: readonly Member[]): void {
    for (const [peer, capacity] of this.#byPeer) {
      if (isPresent(peer)) continue;
      if (members.some(({ id }) => id === peer)) this.#byPeer.set(peer, { ...capacity, diskBytes: UNLIMITED });
      else this.#byPeer.delete(peer);
    }
  }

  explain(stateBytes: number): string {
    const { bytesMax } = this;
    const [peer, { memoryBytes }] = [...this.#byPeer].find(
      ([, each]) => Math.min(each.memoryBytes, each.diskBytes) === bytesMax,
    ) as [PeerId, Capacity];
    const [resource, remedy] =
      memoryBytes === bytesMax
        ? ["memory", "give it more, or raise limits.treeBytesMax"]
        : ["disk", "or free space there"];
    return `the data takes ${stateBytes} bytes, and peer ${peer}'s ${resource} allows ${bytesMax}. Delete nodes, ${remedy}`;
  }
}
