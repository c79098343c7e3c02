import { decode } from "@pocketzoo/storage";
import type { Entry } from "@pocketzoo/zab";
import type { Machine } from "../machine.ts";
import type { Submitter } from "./submitter.ts";

/** Says whose requests the next `count` outcomes answer. Incarnation 0 is the leader's own outcomes. */
export type Origin = [incarnation: number, sequence: number, count: number];

/** The payload of an entry, in msgpack. This is a stored format. */
export type Batch = [origins: Origin[], ...body: unknown[]];

/** With a submitter, its own requests are answered as they are applied. A `batch` spares decoding the entry's payload. */
export function applyEntry<Waiter>(
  machine: Machine<Waiter>,
  entry: Entry,
  submitter?: Submitter<Waiter>,
  batch?: Batch,
): void {
  if (!entry.payload) {
    machine.applyMembership?.(entry);
    return;
  }
  const [origins, ...body] = batch ?? decode<Batch>(entry.payload);
  machine.beginBatch(body, entry);
  for (const [incarnation, sequence, count] of origins) {
    if (incarnation === submitter?.incarnation) {
      submitter.settle(sequence, count, (waiter) => machine.applyNext(waiter));
    } else {
      for (let applied = 0; applied < count; applied++) machine.applyNext(undefined);
    }
  }
}
