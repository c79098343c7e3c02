import { entryBytes, History } from "./history.ts";
import { invariant } from "./invariant.ts";
import type { Limits } from "./limits.ts";
import type { DiskId, Membership, PeerId } from "./membership.ts";
import type { Message } from "./messages.ts";
import type { Checkpoint, Entry, EpochRecord, Stored, Write } from "./stored.ts";
import { type SnapshotSource, Work } from "./work.ts";
import type { Position, Zxid } from "./zxid.ts";

/** The state that outlasts a role: the history, the epoch record, and how much of both the disk has confirmed. */
export class Replica {
  readonly id: PeerId;
  readonly limits: Limits;
  readonly openSnapshot: () => SnapshotSource;
  work: Work = new Work();
  /** The highest epoch that a peer is known to have promised. The next one led from here goes above it. */
  epochSeen = 0;
  /** Appended since the last snapshot was cut. */
  loggedBytes = 0;
  snapshotBytes: number;

  #history: History;
  #record: EpochRecord;
  /** Invariant: every entry up to here is on this disk. A leader counts it as a copy, so it must never run ahead. */
  #durableZxid: Zxid;
  #issuedWrites = 0;
  #durableWrites = 0;
  readonly #waiting: { readonly writes: number; readonly action: () => void }[] = [];
  #diskSilentTicks = 0;
  #lastAppend: "recent" | "quiet" | "sealed" = "sealed";

  constructor(id: PeerId, limits: Limits, stored: Stored, openSnapshot: () => SnapshotSource) {
    this.id = id;
    this.limits = limits;
    this.openSnapshot = openSnapshot;
    this.snapshotBytes = stored.snapshotBytes;
    this.#record = stored.record;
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

  get membership(): Membership | undefined {
    return this.#history.latestMembership ?? this.#record.ensemble?.founders;
  }

  get isStalled(): boolean {
    return this.#diskSilentTicks > 2 * this.limits.failureTicks;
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
    this.#diskSilentTicks = 0;
    while ((this.#waiting[0]?.writes ?? Infinity) <= this.#durableWrites) this.#waiting.shift()?.action();
  }

  tick(): void {
    if (this.#durableWrites < this.#issuedWrites) this.#diskSilentTicks++;
    if (this.#lastAppend === "quiet") this.seal();
    else if (this.#lastAppend === "recent") this.#lastAppend = "quiet";
  }

  /** An empty append after the last real one: damage to that one can then be told from a torn write. */
  seal(): void {
    if (this.#lastAppend === "sealed") return;
    this.#lastAppend = "sealed";
    this.write({ kind: "append", entries: [], committed: this.#history.committed });
  }

  updateRecord(changes: Partial<EpochRecord>): void {
    const record = { ...this.#record, ...changes };
    invariant(record.acceptedEpoch >= this.#record.acceptedEpoch, "acceptedEpoch only rises");
    invariant(record.currentEpoch >= this.#record.currentEpoch, "currentEpoch only rises");
    this.#record = record;
    this.write({ kind: "record", record });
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
