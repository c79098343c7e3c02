/** Loads over the wire, the same for either server. */
import { randomBytes } from "node:crypto";
import { Cluster, type Member, type Shape } from "./cluster.ts";
import { during, inLanes, Latencies, pick, type Running, timeMs } from "./measure.ts";
import { checkWrites, createChildren, createRoot } from "./nodes.ts";
import { RawSession, request } from "./raw-session.ts";
import type { Figure } from "./rows.ts";
import { Scope, shared } from "./scope.ts";
import { POCKETZOO, type Server, ZOOKEEPER } from "./servers.ts";
import { settings } from "./settings.ts";

const KEYS_PER_SESSION = 16;

export interface Load {
  readonly sessions: number;
  /** Requests that each session keeps in flight. */
  readonly window: number;
  readonly valueBytes: number;
  /** One request in this many is a write. */
  readonly writeEvery: number;
}

export const WRITES: Load = { sessions: 24, window: 64, valueBytes: 100, writeEvery: 1 };
export const READS: Load = { ...WRITES, writeEvery: Infinity };
export const MIXED: Load = { ...WRITES, writeEvery: 10 };
export const ONE_AT_A_TIME = { sessions: 1, window: 1 };

export interface Outcome extends Required<Figure> {
  readonly longestMs: number;
}

/** Spreads them over the members. */
export function openSessions(scope: Scope, members: readonly Member[], count: number): Promise<RawSession[]> {
  return inLanes(count, 16, (index) => scope.own(RawSession.open(pick(members, index).port)));
}

/** Sets a load up. The result runs it, checks on every member that no write is missing, and gives requests a second. */
export async function prepareLoad(
  scope: Scope,
  members: readonly Member[],
  load: Load,
): Promise<(running: Running) => Promise<Outcome>> {
  const { window, writeEvery } = load;
  const witnesses = await Promise.all(members.map((member) => scope.own(member.connect())));
  const zk = pick(witnesses, 0);
  const value = randomBytes(load.valueBytes);
  const keys = await createChildren(zk, await createRoot(zk), load.sessions * KEYS_PER_SESSION, value);
  const drivers = (await openSessions(scope, members, load.sessions)).map((session, index) => {
    const own = keys.slice(index * KEYS_PER_SESSION, (index + 1) * KEYS_PER_SESSION);
    return { session, sets: own.map((key) => request.set(key, value)), gets: own.map(request.get) };
  });
  let writes = 0;

  return async (running) => {
    const latencies = new Latencies();
    const drive = ({ session, sets, gets }: (typeof drivers)[number]): Promise<void> => {
      let [sent, sinceWrite] = [0, 0];
      const next = (): Buffer | undefined => {
        if (sent >= window && !running()) return undefined;
        if (++sinceWrite < writeEvery) return gets[sent++ % KEYS_PER_SESSION];
        sinceWrite = 0;
        writes++;
        return sets[sent++ % KEYS_PER_SESSION];
      };
      return session.pump(window, next, latencies);
    };
    const elapsedMs = await timeMs(() => Promise.all(drivers.map(drive)));
    for (const witness of witnesses) await checkWrites(witness, keys, writes);
    return { ...latencies.rate(elapsedMs), longestMs: latencies.longestMs };
  };
}

export function runLoad(members: readonly Member[], load: Load, seconds = settings.seconds): Promise<Outcome> {
  return Scope.run(async (scope) => (await prepareLoad(scope, members, load))(during(seconds)));
}

/** `effort` shortens the warm-up. */
export async function startWarm(scope: Scope, server: Server, shape?: Shape, effort = 1): Promise<Cluster> {
  const cluster = await Cluster.start(scope, server, shape);
  await runLoad(cluster.members, WRITES, settings.seconds * server.warmUpLength * effort);
  await runLoad(cluster.members, MIXED, settings.seconds * 2 * effort);
  return cluster;
}

export const warmPocketzoo = shared((scope) => startWarm(scope, POCKETZOO));
export const warmZooKeeper = shared((scope) => startWarm(scope, ZOOKEEPER));

export async function warmPair(): Promise<Cluster[]> {
  return [await warmPocketzoo(), await warmZooKeeper()];
}
