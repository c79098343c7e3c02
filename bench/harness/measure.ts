import benny from "benny";
import type { Figure, Row } from "./rows.ts";
import { settings } from "./settings.ts";

const SHORTEST_MS = 0.001;
/** Buckets are 1% apart, and reach past an hour. */
const BUCKETS_PER_E = 100;
const BUCKET_COUNT = 2300;

/** A histogram that is cheap enough to see every request. */
export class Latencies {
  count = 0;
  longestMs = 0;
  readonly #buckets = new Float64Array(BUCKET_COUNT);

  record(ms: number, times = 1): void {
    const bucket = Math.max(0, Math.round(Math.log(ms / SHORTEST_MS) * BUCKETS_PER_E));
    this.#buckets[bucket] = (this.#buckets[bucket] ?? 0) + times;
    this.count += times;
    if (ms > this.longestMs) this.longestMs = ms;
  }

  figure(value: number): Required<Figure> {
    return { value, p50Ms: this.#quantileMs(0.5), p99Ms: this.#quantileMs(0.99) };
  }

  rate(elapsedMs: number): Required<Figure> {
    return this.figure((this.count / elapsedMs) * 1000);
  }

  median(): Required<Figure> {
    return this.figure(this.#quantileMs(0.5));
  }

  #quantileMs(share: number): number {
    let left = this.count * share;
    const bucket = this.#buckets.findIndex((count) => {
      left -= count;
      return left <= 0;
    });
    return SHORTEST_MS * Math.exp(bucket / BUCKETS_PER_E);
  }
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Wraps round at the end. */
export function pick<Item>(items: readonly Item[], index: number): Item {
  return items[index % items.length] as Item;
}

/** Calls `task` with each index below `count`, at most `lanes` at a time. */
export async function inLanes<Result>(
  count: number,
  lanes: number,
  task: (index: number) => Promise<Result>,
): Promise<Result[]> {
  const results = new Array<Result>(count);
  let next = 0;
  await Promise.all(
    times(Math.min(count, lanes), async () => {
      for (let index = next++; index < count; index = next++) results[index] = await task(index);
    }),
  );
  return results;
}

export async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

/** Says whether a load should go on. */
export type Running = () => boolean;

export function during(seconds: number): Running {
  let isRunning = true;
  setTimeout(() => {
    isRunning = false;
  }, seconds * 1000);
  return () => isRunning;
}

/** Resolves with what a load returns once `event` has ended it. */
export async function throughout<Result>(
  event: () => Promise<unknown>,
  load: (running: Running) => Promise<Result>,
): Promise<Result> {
  let isRunning = true;
  const loading = load(() => isRunning);
  const happening = event().finally(() => {
    isRunning = false;
  });
  return (await Promise.all([loading, happening]))[0];
}

/** Keeps `lanes` calls in flight. Each lane makes at least one. */
export async function closedLoop(
  lanes: number,
  running: Running,
  call: (lane: number) => Promise<unknown>,
  latencies = new Latencies(),
): Promise<Required<Figure>> {
  const lane = async (index: number): Promise<void> => {
    let startMs = performance.now();
    do {
      await call(index);
      const endMs = performance.now();
      latencies.record(endMs - startMs);
      startMs = endMs;
    } while (running());
  };
  return latencies.rate(await timeMs(() => Promise.all(times(lanes, lane))));
}

/** Measures each side once a round, reversing their order every round. Resolves with each side's median round. */
export async function inTurns<Side>(
  sides: readonly Side[],
  measure: (side: Side) => Promise<Figure>,
): Promise<[Figure, ...Figure[]]> {
  const tallies = sides.map((side) => ({ side, figures: [] as Figure[] }));
  for (let round = 0; round < settings.rounds; round++) {
    for (const { side, figures } of round % 2 ? tallies.toReversed() : tallies) figures.push(await measure(side));
  }
  const medians = tallies.map(({ figures }) => figures.sort((a, b) => a.value - b.value)[figures.length >> 1]);
  return medians as [Figure, ...Figure[]];
}

/** Times `step`, which does `count` operations, with benny. */
export async function sample(step: () => unknown, count: number, unit: string): Promise<Omit<Row, "name">> {
  const first = step();
  const steps = first instanceof Promise ? oneAtATime(first, step) : undefined;
  const options = { maxTime: settings.seconds / 2, minTime: settings.seconds / 40 };
  const { log } = console;
  // benny has no other way to keep its heading out of the table.
  console.log = () => {};
  const { results } = await benny.suite("", benny.add("", steps?.next ?? (() => void step()), options)).finally(() => {
    console.log = log;
  });
  await steps?.last();
  const { mean = NaN, relativeMarginOfError = NaN } = results[0]?.details ?? {};
  return { unit, ours: { value: count / mean }, note: `±${relativeMarginOfError.toFixed(0)}%` };
}

/** benny overlaps its first calls and overlooks rejections, so the steps are chained and `last` reports a failure. */
function oneAtATime(first: Promise<unknown>, step: () => unknown) {
  let chain = first;
  return {
    last: () => chain,
    next() {
      chain = chain.then(step);
      return chain.catch(() => {});
    },
  };
}
