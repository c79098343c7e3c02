import type { Replica } from "./replica.ts";
import type { SnapshotSource } from "./work.ts";

/** Few enough that an append never queues long behind a snapshot. */
const CHUNKS_IN_FLIGHT_MAX = 2;

/** Cuts a snapshot when the log has outgrown the last one, and feeds it to the disk a chunk per turn. */
export class Compaction {
  readonly #replica: Replica;
  #source: SnapshotSource | undefined;
  #bytes = 0;
  #chunksInFlight = 0;

  constructor(replica: Replica) {
    this.#replica = replica;
  }

  advance(): void {
    const replica = this.#replica;
    if (!this.#source && this.#isDue()) {
      this.#source = replica.openSnapshot();
      this.#bytes = 0;
      replica.loggedBytes = replica.history.undeliveredBytes;
      replica.write({ kind: "snapshotBegin", checkpoint: replica.history.delivered });
    }
    if (!this.#source || this.#chunksInFlight >= CHUNKS_IN_FLIGHT_MAX) return;

    const chunk = this.#source.next();
    if (chunk) {
      this.#bytes += chunk.length;
      this.#chunksInFlight++;
      replica.write({ kind: "snapshotChunk", chunk });
      replica.whenDurable(() => this.#chunksInFlight--);
    } else {
      this.#source = undefined;
      replica.snapshotBytes = this.#bytes;
      replica.write({ kind: "snapshotEnd", replacesLog: false });
    }
  }

  cancel(): void {
    this.#source?.cancel();
    this.#source = undefined;
  }

  #isDue(): boolean {
    const { history, limits, loggedBytes, snapshotBytes } = this.#replica;
    return loggedBytes - history.undeliveredBytes > Math.max(limits.snapshotLogBytes, snapshotBytes);
  }
}
