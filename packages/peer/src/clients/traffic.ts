import { Histogram } from "@pocketzoo/utilities";

/** What a peer counts of its clients, since it started. */
export class TrafficCounters {
  /** Requests read, and replies and events written. */
  received = 0;
  sent = 0;
  /** From reading a request to writing its reply. */
  readonly readLatency: Histogram = new Histogram();
}
