import type { Client, ClientOptions } from "@pocketzoo/client";
import { inLanes, Latencies, timeMs } from "./measure.ts";
import { createRoot } from "./nodes.ts";
import type { Figure } from "./rows.ts";
import type { Scope } from "./scope.ts";

/** An ensemble in this process, or a cluster of either server. */
export interface Target {
  connect(options?: ClientOptions): Promise<Client>;
}

/** Where a workload runs. */
export interface Site {
  readonly scope: Scope;
  readonly target: Target;
  readonly zk: Client;
  /** An empty node of its own. */
  readonly root: string;
  /** Opens further sessions, which the scope closes. */
  clients(count: number): Promise<Client[]>;
}

/** Can be repeated, and throws if a result is wrong. */
export interface Job {
  /** Precedes each run, and is not timed. */
  readonly reset?: () => Promise<unknown>;
  readonly run: () => Promise<unknown>;
  /** Follows the last run. */
  readonly check?: () => Promise<unknown>;
}

/** The work that its job has to do is proportional to `size`. */
export interface Workload {
  readonly usualSize: number;
  /** What the size counts. */
  readonly counts: string;
  prepare(site: Site, size: number): Promise<Job>;
}

export function workload(usualSize: number, counts: string, prepare: Workload["prepare"]): Workload {
  return { usualSize, counts, prepare };
}

/** `home` takes the first session. */
export async function openSite(scope: Scope, target: Target, home: Target = target): Promise<Site> {
  const zk = await scope.own(home.connect());
  const clients = (count: number) => inLanes(count, 16, () => scope.own(target.connect()));
  return { scope, target, zk, root: await createRoot(zk), clients };
}

/** Runs a job at least once, and gives its median milliseconds. */
export async function timeJob({ reset, run }: Job, seconds: number): Promise<Figure> {
  const latencies = new Latencies();
  const endMs = performance.now() + seconds * 1000;
  do {
    await reset?.();
    latencies.record(await timeMs(run));
  } while (performance.now() < endMs);
  return latencies.median();
}

export function mapValues<From, To>(
  table: Record<string, From>,
  map: (value: From, name: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(table).map(([name, value]) => [name, map(value, name)]));
}
