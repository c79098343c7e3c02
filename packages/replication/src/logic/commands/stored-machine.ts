import type { Entry, SnapshotSink, SnapshotSource, Zxid } from "@pocketzoo/zab";
import { type Machine, sinkInto, snapshotSourceOf } from "../machine.ts";
import {
  asBatchBody,
  type BatchBody,
  BLANK,
  decodeSnapshot,
  encodeSnapshot,
  type Snapshot,
} from "./encoding/formats.ts";
import { readSeries } from "./encoding/series.ts";

/**
 * Stands in for the application's machine in a tool that has no `apply`. It keeps a snapshot and the batches after it,
 * and throws if they do not decode. A replica that restores its snapshot applies those batches.
 */
export class StoredMachine implements Machine<never> {
  /** The ensemble's, after the last batch. */
  version = 1;
  /** In the snapshot. */
  valueCount = 0;
  /** After the snapshot. */
  commandCount = 0;
  #base: Snapshot = BLANK;
  #batches: (readonly [Zxid, BatchBody])[] = [];

  snapshot(): SnapshotSource {
    return snapshotSourceOf(encodeSnapshot({ ...this.#base, batches: this.#batches }));
  }

  restore(): SnapshotSink {
    return sinkInto((chunks) => {
      this.#base = decodeSnapshot(chunks);
      this.#batches = [];
      this.version = this.#base.version ?? 1;
      this.valueCount = countIn(this.#base.series);
      this.commandCount = 0;
      for (const [zxid, body] of this.#base.batches) this.beginBatch(body, { zxid });
    });
  }

  beginBatch(given: readonly unknown[], { zxid }: Pick<Entry, "zxid">): void {
    const body = asBatchBody(given);
    const [, outcomes, version = 1] = body;
    this.version = version;
    this.commandCount += countIn(outcomes.flatMap((each) => (typeof each === "string" ? [] : (each ?? []))));
    this.#batches.push([zxid, body]);
  }

  applyNext(): void {}

  prepare(): never {
    throw new TypeError("A stored machine never leads.");
  }

  /** Whatever the commands give when they are next applied then stands. */
  forgetOutcomes(): void {
    this.#base = { ...this.#base, unrecorded: [] };
    this.#batches = this.#batches.map(([zxid, [kind, outcomes, version = 1]]) => [zxid, [kind, outcomes, version, []]]);
  }
}

function countIn(series: readonly Uint8Array[]): number {
  return series.reduce((count, each) => count + readSeries(each).length, 0);
}
