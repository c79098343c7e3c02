import type { EpochRecord } from "../log/stored.ts";
import { type EnsembleRecord, isAfterFounding, originOf } from "../membership/ensemble.ts";
import { type DiskId, isSeated, type Membership } from "../membership/membership.ts";
import type { ZabState } from "../state.ts";
import type { Zxid } from "../zxid.ts";

const FORMER_IDS_MAX = 16;

/**
 * A disk that may be a copy, or may have been rolled back, may have forgotten promises. It is _doubted_: it keeps its
 * data but takes a new id, which holds no seat.
 */
export function doubted(record: EpochRecord, diskId: DiskId): EpochRecord {
  if (!record.ensemble) return { ...record, diskId };
  const lacksData = record.doubt === "damage" && record.currentEpoch === 0;
  const formerDiskIds = [...record.formerDiskIds, record.diskId].slice(0, FORMER_IDS_MAX);
  return { ...record, diskId, formerDiskIds, doubt: lacksData ? "damage" : "copy" };
}

export function hasDoubt({ doubt, formerDiskIds }: EpochRecord): boolean {
  return Boolean(doubt) || formerDiskIds.length > 0;
}

/** For a peer that is in sync. `linked` has the disks of the peers that it has links to. */
export function liftDoubt(replica: ZabState, isObserver: boolean, linked: readonly (DiskId | undefined)[]): void {
  const { doubt, diskId, formerDiskIds } = replica.record;
  const membership = replica.history.delivered.membership as Membership;
  if (doubt && (isSeated(membership, diskId) || isObserver)) replica.updateRecord({ doubt: null });
  // A disk stands for its original only while that holds a seat, and has not been seen to run beside it.
  const kept = formerDiskIds.filter((id) => isSeated(membership, id) && !linked.includes(id));
  if (kept.length === formerDiskIds.length) return;
  // The commit point goes first: a disk that came back empty would withdraw, and need those ids.
  replica.append([]);
  replica.updateRecord({ formerDiskIds: kept });
}

/** Makes a bound disk, under a new id, again a copy of whatever data it held before. */
export function undoFounding(replica: ZabState, diskId: DiskId): void {
  const { history, record } = replica;
  const ensemble = record.ensemble as EnsembleRecord;
  if (isAfterFounding(ensemble, history.last)) replica.truncate(history.floor(history.last - 1n) as Zxid);
  const { sources = [], wasSeveral } = ensemble;
  const [id, founders] = [sources.at(-1)?.id ?? null, history.latestMembership];
  const source = id && founders ? { id, founders, originZxid: 0n, sources: sources.slice(0, -1), wasSeveral } : null;
  replica.updateRecord({
    diskId,
    ensemble: source,
    seedId: history.last > 0n ? id : null,
    acceptedEpoch: history.last > 0n ? record.acceptedEpoch : 0,
    currentEpoch: Math.min(record.currentEpoch, originOf(ensemble).currentEpoch),
    doubt: source ? "copy" : record.doubt === "damage" ? "damage" : null,
  });
}
