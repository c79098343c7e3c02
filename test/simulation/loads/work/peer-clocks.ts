import type { Cluster } from "../../cluster.ts";

const SAMPLE_MS = 20;

/** A record of how wrong the peers' wall clocks have been. Any of them may have been the leader's. */
export class PeerClocks {
  readonly #cluster: Cluster;
  readonly #samples: { atMs: number; offsetsMs: number[] }[] = [];

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    const repeat = () => {
      this.#sample();
      cluster.world.after(SAMPLE_MS, repeat);
    };
    repeat();
  }

  /** By how much two readings between `sinceMs` and now may overstate the time between them. */
  errorSince(sinceMs: number) {
    this.#sample();
    const offsetsMs = this.#samples.flatMap(({ atMs, offsetsMs }) => (atMs >= sinceMs - SAMPLE_MS ? offsetsMs : []));
    return Math.max(...offsetsMs) - Math.min(...offsetsMs) + 1;
  }

  #sample() {
    const { world, machines } = this.#cluster;
    const offsetsMs = machines.flatMap(({ process }) => (process ? process.wallMs() - world.nowMs : []));
    this.#samples.push({ atMs: world.nowMs, offsetsMs });
  }
}
