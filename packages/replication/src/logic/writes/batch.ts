import { decode } from "@pocketzoo/transport";
import type { Entry } from "@pocketzoo/zab";
import { counterAfter, epochOf, partsOf } from "@pocketzoo/zab";
import type { Machine } from "../machine.ts";
import type { Submitter } from "./submitter.ts";

/** Says whose requests the next `count` outcomes answer. Submitter 0 is the leader's own outcomes. */
export type Origin = [submitterId: number, sequence: number, count: number];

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
    machine.applyMembership?.(entry, partsOf(entry.zxid));
    return;
  }
  const [origins, ...body] = batch ?? decode<Batch>(entry.payload);
  const epoch = epochOf(entry.zxid);
  machine.beginBatch(body, entry, { epoch, counter: counterAfter(entry.previous, epoch) });
  for (const [submitterId, sequence, count] of origins) {
    if (submitterId === submitter?.submitterId) {
      submitter.settle(sequence, count, (waiter) => machine.applyNext(waiter));
    } else {
      for (let applied = 0; applied < count; applied++) machine.applyNext(undefined);
    }
  }
}
