/** The upper bounds of the buckets in `Latencies`. */
export const LATENCY_BOUNDS_MS: readonly number[] = [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 1000, 5000];

export interface Latencies {
  /** Per bucket, not cumulative: one for each of `LATENCY_BOUNDS_MS`, and a last one for anything slower. */
  readonly buckets: readonly number[];
  readonly count: number;
  readonly sumMs: number;
  readonly minMs: number;
  readonly maxMs: number;
}

export class Histogram implements Latencies {
  readonly buckets: number[] = new Array(LATENCY_BOUNDS_MS.length + 1).fill(0);
  count = 0;
  sumMs = 0;
  minMs = 0;
  maxMs = 0;

  observe(ms: number, times = 1): void {
    let bucket = 0;
    while (bucket < LATENCY_BOUNDS_MS.length && ms > (LATENCY_BOUNDS_MS[bucket] as number)) bucket++;
    this.buckets[bucket] = (this.buckets[bucket] as number) + times;
    this.minMs = this.count === 0 ? ms : Math.min(this.minMs, ms);
    this.maxMs = Math.max(this.maxMs, ms);
    this.count += times;
    this.sumMs += ms * times;
  }
}
