import { Histogram } from "@pocketzoo/utilities";

/** What a replica counts, since it started. */
export class Counters {
  /** Times that this peer came to serve under a leader. */
  elections = 0;
  /** Submissions sent again after a leader change. */
  resubmissions = 0;
  /** As a leader: followers synced by each method, seats refilled, and epochs ended by a full counter. */
  readonly syncs = { DIFF: 0, TRUNC: 0, SNAP: 0 };
  reseatings = 0;
  rollovers = 0;
  /** As a leader: the sizes of the batches that it proposed. Each is -1 before the first. */
  readonly proposalBytes = { last: -1, min: -1, max: -1 };
  /** From submitting a request to applying it. */
  readonly writeLatency: Histogram = new Histogram();
  /** As a leader: from proposing a batch to applying it. */
  readonly commitLatency: Histogram = new Histogram();
  readonly fsyncLatency: Histogram = new Histogram();
}
