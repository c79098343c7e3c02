/**
 * Shares out a volume. At their largest, a store's files are two snapshots and the log between them, so the state may
 * take a third of the room and the log a fifth. The rest is for the open segment and for writes in flight.
 */
import { type Disk, type Volume, withFile } from "./disks/disk.ts";

const MIB = 1024 * 1024;
const MARGIN_BYTES_MIN = MIB / 8;
const MARGIN_BYTES_MAX = 32 * MIB;

/** Holds nothing. It is deleted when the volume is full, so that the peer can start, and its clients can delete. */
const RESERVE_NAME = "reserve";
const RESERVE_BYTES = MIB;

export interface Space {
  /** The largest state that can be kept in the long run. */
  readonly stateBytesMax: number;
  /** The largest snapshot that fits now. */
  readonly snapshotBytesMax: number;
  readonly logBytesMax: number;
}

/** `stores` that grow alike share these volumes. An unfinished snapshot has taken `unfinishedBytes` of the first. */
export function spaceOf(data: Volume, log: Volume, unfinishedBytes: number, stores: number): Space {
  const share = ({ freeBytes, usedBytes }: Volume): { spareBytes: number; roomBytes: number } => {
    const totalBytes = freeBytes / stores + usedBytes;
    const marginBytes = Math.min(Math.max(totalBytes / 16, MARGIN_BYTES_MIN), MARGIN_BYTES_MAX);
    return { spareBytes: freeBytes / stores - marginBytes, roomBytes: Math.max(0, totalBytes - marginBytes) };
  };
  const [forData, forLog] = [share(data), share(log)];
  // A small snapshot may use the margin, since it frees the log.
  const snapshotBytes = Math.max(forData.spareBytes + unfinishedBytes, (data.freeBytes / stores + unfinishedBytes) / 2);
  return {
    stateBytesMax: forLog.spareBytes > 0 ? Math.floor(forData.roomBytes / 3) : 0,
    snapshotBytesMax: data.freeBytes > MARGIN_BYTES_MIN ? Math.floor(snapshotBytes) : 0,
    logBytesMax: Math.floor(forLog.roomBytes / 5),
  };
}

export function releaseReserveIfFull(disk: Disk): void {
  if (freeBytesOf(disk) < RESERVE_BYTES) disk.remove(RESERVE_NAME);
}

export function makeReserveIfAmple(disk: Disk): void {
  if (!(freeBytesOf(disk) > 16 * RESERVE_BYTES) || disk.list().includes(RESERVE_NAME)) return;
  withFile(disk.create(RESERVE_NAME), (file) => file.write(0, Buffer.alloc(RESERVE_BYTES)));
}

/** NaN if the disk cannot tell. */
function freeBytesOf(disk: Disk): number {
  return disk.measure?.([]).data.freeBytes ?? Number.NaN;
}
