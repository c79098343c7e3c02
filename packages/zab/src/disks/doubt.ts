/**
 * A disk that may be a copy, or may have been rolled back, may have forgotten promises. It is _doubted_: it keeps its
 * data but takes a new id, which holds no seat. A quorum reseats it like a wiped one. If the others are no quorum, it
 * gets its peer's seat once every voter is present, since the best of all their histories is the best that exists.
 */

import type { EpochRecord } from "../log/stored.ts";
import { type DiskId, hasQuorum, type Membership, type PeerId } from "../membership/membership.ts";

type Disk = Pick<EpochRecord, "diskId" | "doubt">;

export function doubted(record: EpochRecord, diskId: DiskId): EpochRecord {
  const lacksData = record.doubt === "damage" && record.currentEpoch === 0;
  return { ...record, diskId, doubt: lacksData ? "damage" : "copy" };
}

/**
 * The membership with every voter's present disk in its seat. All of them must back the leader. Defined if they are a
 * quorum with the copied disks, and without them are either no quorum or `cannotElect`.
 */
export function reunionOf(
  membership: Membership,
  diskOf: (id: PeerId) => Disk | undefined,
  cannotElect: boolean,
): Membership | undefined {
  const isPresent = (id: PeerId, diskId: DiskId): boolean => diskOf(id)?.diskId === diskId;
  if ((!cannotElect && hasQuorum(membership, isPresent)) || !membership.seats.every(({ id }) => diskOf(id)))
    return undefined;
  const present = membership.seats.map(({ id }) => ({ id, diskId: (diskOf(id) as Disk).diskId }));
  const isCopyOrPresent = (id: PeerId, diskId: DiskId): boolean =>
    diskOf(id)?.doubt === "copy" || isPresent(id, diskId);
  // Any of them may have the best history, since an earlier reunion may have synced it and then failed. So all are seated.
  const reunion = { ...membership, seats: present, isUnanimous: true };
  return hasQuorum({ ...membership, isUnanimous: false }, isCopyOrPresent) ? reunion : undefined;
}
