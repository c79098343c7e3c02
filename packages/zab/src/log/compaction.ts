import type { ZabState } from "../state.ts";
import type { SnapshotSource } from "../work.ts";

/** Few enough that an append never queues long behind a snapshot. */
const CHUNKS_IN_FLIGHT_MAX = 2;

/** Cuts a snapshot when the log has outgrown the last one, and feeds it to the disk a chunk per turn. */
export class Compaction {
  readonly #replica: ZabState;
  #source: SnapshotSource | undefined;
  #bytes = 0;
  #coveredBytes = 0;
  #chunksInFlight = 0;

  constructor(replica: ZabState) {
    this.#replica = replica;
  }

  advance(): void {
    const replica = this.#replica;
    if (!replica.room.fitsSnapshot) {
      if (this.#source) replica.write({ kind: "snapshotAbort" });
      this.cancel();
      return;
    }
    if (!this.#source && this.#isDue()) this.#begin();
    if (this.#source && this.#chunksInFlight < CHUNKS_IN_FLIGHT_MAX) this.#writeNext(this.#source);
  }

  /** Writes all of a snapshot of what is delivered now, unless the last one holds that already. */
  finishNow(): void {
    const { room, loggedBytes, history } = this.#replica;
    if (!room.fitsSnapshot) return;
    if (loggedBytes > history.undeliveredBytes) {
      this.cancel();
      this.#begin();
    }
    while (this.#source) this.#writeNext(this.#source);
  }

  cancel(): void {
    this.#source?.cancel();
    this.#source = undefined;
    if (!this.#replica.isCompacting) return;
    // The log that this snapshot was to cover is still there.
    this.#replica.loggedBytes += this.#coveredBytes;
    this.#replica.isCompacting = false;
  }

  #begin(): void {
    const replica = this.#replica;
    this.#source = replica.openSnapshot();
    replica.isCompacting = true;
    this.#bytes = 0;
    this.#coveredBytes = replica.loggedBytes - replica.history.undeliveredBytes;
    replica.loggedBytes = replica.history.undeliveredBytes;
    replica.write({ kind: "snapshotBegin", checkpoint: replica.history.delivered });
  }

  #writeNext(source: SnapshotSource): void {
    const replica = this.#replica;
    const chunk = source.next();
    if (chunk) {
      this.#bytes += chunk.length;
      this.#chunksInFlight++;
      replica.write({ kind: "snapshotChunk", chunk });
      replica.whenDurable(() => this.#chunksInFlight--);
    } else {
      this.#source = undefined;
      replica.isCompacting = false;
      replica.snapshotBytes = this.#bytes;
      replica.write({ kind: "snapshotEnd", replacesLog: false });
    }
  }

  #isDue(): boolean {
    const { history, limits, loggedBytes, snapshotBytes, room } = this.#replica;
    const dueBytes = Math.min(Math.max(limits.snapshotLogBytes, snapshotBytes), room.logBytesMax / 2);
    return loggedBytes - history.undeliveredBytes > dueBytes;
  }
}
