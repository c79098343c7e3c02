import { DiskTimeout } from "./disks/disk-timeout.ts";
import { Witness } from "./disks/witness.ts";
import { invariant } from "./invariant.ts";
import type { Limits, Room } from "./limits.ts";
import { entryBytes, History } from "./log/history.ts";
import type { Lineage } from "./log/lineage.ts";
import { type OpenSnapshotFor, OutgoingSnapshots } from "./log/outgoing-snapshots.ts";
import type { Checkpoint, Entry, EpochRecord, Progress, Stored, Write } from "./log/stored.ts";
import { isAfterFounding, originOf, ownMembership } from "./membership/ensemble.ts";
import type { Seat } from "./membership/membership.ts";
import { type DiskId, isSeated, type Membership, type PeerId } from "./membership/membership.ts";
import type { Message } from "./messages.ts";
import { type SnapshotSource, Work } from "./work.ts";
import { comparePositions, type Position, type Zxid } from "./zxid.ts";

/** The state that outlasts a role: the history, the epoch record, and how much of both the disk has confirmed. */
export class ZabState {
  id: PeerId;
  readonly limits: Limits;
  readonly openSnapshot: () => SnapshotSource;
  readonly outgoingSnapshots: OutgoingSnapshots;
  readonly witness: Witness;
  work: Work = new Work();
  room: Room = { fitsSnapshot: true, logBytesMax: Number.POSITIVE_INFINITY };
  isCompacting = false;
  /** The highest epoch that a peer is known to have promised. The next one led from here goes above it. */
  epochSeen = 0;
  /** Appended since the last snapshot was cut. */
  loggedBytes: number;
  snapshotBytes: number;
  /** Every peer has acknowledged the entries up to here, so none should need them again. */
  heldByAll: Zxid = 0n;

  #history: History;
  #record: EpochRecord;
  #durableRecord: EpochRecord;
  /** Invariant: every entry up to here is on this disk. A leader counts it as a copy, so it must never run ahead. */
  #durableZxid: Zxid;
  #issuedWrites = 0;
  #durableWrites = 0;
  readonly #waiting: { readonly writes: number; readonly action: () => void }[] = [];
  readonly #diskTimeout: DiskTimeout;
  #lastAppend: "recent" | "quiet" | "sealed" = "sealed";

  constructor(
    id: PeerId,
    limits: Limits,
    stored: Stored,
    openSnapshot: () => SnapshotSource,
    openSnapshotFor: OpenSnapshotFor,
  ) {
    this.id = id;
    this.limits = limits;
    this.openSnapshot = openSnapshot;
    this.outgoingSnapshots = new OutgoingSnapshots(openSnapshotFor, limits.failureTicks);
    this.snapshotBytes = stored.snapshotBytes;
    this.loggedBytes = stored.replayedBytes ?? 0;
    this.witness = new Witness(stored.sightings ?? []);
    this.#diskTimeout = new DiskTimeout(2 * limits.failureTicks);
    this.#record = stored.record;
    this.#durableRecord = stored.record;
    this.#history = new History(stored.checkpoint);
    for (const entry of stored.entries) this.#hold(entry);
    this.#history.commit(stored.committed);
    this.#durableZxid = this.#history.last;
  }

  get history(): History {
    return this.#history;
  }

  get record(): EpochRecord {
    return this.#record;
  }

  get durableZxid(): Zxid {
    return this.#durableZxid;
  }

  get position(): Position {
    return { currentEpoch: this.#record.currentEpoch, lastZxid: this.#history.last };
  }

  get progress(): Progress {
    const { diskId, acceptedEpoch, currentEpoch } = this.#durableRecord;
    if (diskId !== this.#record.diskId) return { epoch: 0, zxid: 0n };
    // Until it is in sync with an epoch's leader, its log may be cut.
    return { epoch: acceptedEpoch, zxid: currentEpoch === acceptedEpoch ? this.#durableZxid : 0n };
  }

  get membership(): Membership | undefined {
    const { ensemble } = this.#record;
    return ownMembership(ensemble, this.#history.latestMembership) ?? ensemble?.founders;
  }

  /** Undefined until the ensemble's first entry has been delivered. */
  get deliveredMembership(): Membership | undefined {
    return ownMembership(this.#record.ensemble, this.#history.delivered.membership);
  }

  /** It may stand for election. A peer that an uncommitted entry removes may still be needed to commit that entry. */
  get isEligible(): boolean {
    const { ensemble, diskId } = this.#record;
    if (!ensemble || comparePositions(this.position, originOf(ensemble)) < 0) return false;
    return [this.membership, this.#history.outgoingMembership].some((each) => each && isSeated(each, diskId));
  }

  get isRecordDurable(): boolean {
    return this.#record === this.#durableRecord;
  }

  get isStalled(): boolean {
    return this.#diskTimeout.isStalled;
  }

  /** The log has taken its room, and must not grow until the snapshot under way is finished. */
  get isLogFull(): boolean {
    return this.isCompacting && this.loggedBytes > this.room.logBytesMax / 2;
  }

  /**
   * It holds nothing of its ensemble but, at most, a first entry that it does not know to be committed. Whatever a sole
   * founder has logged may be committed, and known to an observer.
   */
  get isEmpty(): boolean {
    const { last, committed } = this.#history;
    const { ensemble, diskId, formerDiskIds } = this.#record;
    if (!ensemble) return true;
    const isOwn = (seat: Seat): boolean => seat.diskId === diskId || formerDiskIds.includes(seat.diskId as DiskId);
    const certain = ensemble.founders.seats.every(isOwn) ? last : (this.#history.floor(last - 1n) ?? last);
    return !(isAfterFounding(ensemble, committed) || isAfterFounding(ensemble, certain));
  }

  lineage(): Lineage {
    return { ...this.position, epochs: this.#history.epochs() };
  }

  /** Whether a seat is this peer's own. */
  holds(id: PeerId, diskId: DiskId): boolean {
    return id === this.id && diskId === this.#record.diskId;
  }

  send(to: PeerId, message: Message): void {
    this.work.sends.push({ to, message });
  }

  write(write: Write): void {
    this.work.writes.push(write);
    this.#issuedWrites++;
  }

  /** Runs `action` once every write issued so far is durable. */
  whenDurable(action: () => void): void {
    if (this.#durableWrites === this.#issuedWrites) action();
    else this.#waiting.push({ writes: this.#issuedWrites, action });
  }

  persisted(count: number): void {
    this.#durableWrites += count;
    invariant(this.#durableWrites <= this.#issuedWrites, "only issued writes become durable");
    this.#diskTimeout.answered();
    while ((this.#waiting[0]?.writes ?? Infinity) <= this.#durableWrites) this.#waiting.shift()?.action();
  }

  tick(): void {
    this.outgoingSnapshots.tick();
    this.#diskTimeout.tick(this.#durableWrites < this.#issuedWrites);
    if (this.#lastAppend === "recent") this.#lastAppend = "quiet";
    // A seal that shared a block with entries would not cover them.
    else if (this.#durableWrites === this.#issuedWrites) this.seal();
    if (!this.isStalled) this.storeSightings();
  }

  /** An empty append after the last real one: damage to that one can then be told from a torn write. */
  seal(): void {
    if (this.#lastAppend === "sealed") return;
    this.#lastAppend = "sealed";
    this.write({ kind: "append", entries: [], committed: this.#history.committed });
  }

  storeSightings(): void {
    const sightings = this.witness.takeNews(this.membership);
    if (sightings) this.write({ kind: "sightings", sightings });
  }

  updateRecord(changes: Partial<EpochRecord>): void {
    const record = { ...this.#record, ...changes };
    const isNewDisk = record.diskId !== this.#record.diskId;
    invariant(isNewDisk || record.acceptedEpoch >= this.#record.acceptedEpoch, "acceptedEpoch only rises");
    invariant(isNewDisk || record.currentEpoch >= this.#record.currentEpoch, "currentEpoch only rises");
    this.#record = record;
    this.write({ kind: "record", record });
    this.whenDurable(() => {
      this.#durableRecord = record;
    });
  }

  append(entries: readonly Entry[]): void {
    for (const entry of entries) this.#hold(entry);
    this.#lastAppend = "recent";
    this.#changeLog({ kind: "append", entries, committed: this.#history.committed });
  }

  truncate(zxid: Zxid): void {
    invariant(this.#durableZxid === this.#history.last, "no append is in flight during a truncation");
    this.#history.truncate(zxid);
    this.#durableZxid = zxid;
    this.#lastAppend = "recent";
    this.#changeLog({ kind: "truncate", zxid });
  }

  /** Replaces the whole history by the snapshot that has just been written. */
  install(checkpoint: Checkpoint, snapshotBytes: number): void {
    invariant(checkpoint.zxid >= this.#history.last, "a snapshot covers every entry that it replaces");
    this.#history = new History(checkpoint);
    this.loggedBytes = 0;
    this.snapshotBytes = snapshotBytes;
    this.#changeLog({ kind: "snapshotEnd", replacesLog: true });
  }

  #hold(entry: Entry): void {
    this.#history.append(entry);
    this.loggedBytes += entryBytes(entry);
  }

  #changeLog(write: Write): void {
    const { last } = this.#history;
    this.write(write);
    this.whenDurable(() => {
      this.#durableZxid = last;
    });
  }
}
