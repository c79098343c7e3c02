// biome-ignore-all lint/style/noRestrictedGlobals: Dates are made from given times here, and no clock is read.
/** One search of a subtree for the nodes that recipes leave. It writes nothing, and sees only what its client may read. */
import { baseName, type Client, NoAuthError, parentPath, type ShortStat } from "@pocketzoo/client";
import { unlessMissing } from "../common/retry.ts";
import { type Contender, kindOf } from "../locks/holders.ts";
import { layoutOf } from "../queue/layout.ts";
import { parseOwner } from "../wait-queue/owner.ts";

const JOB_RECORD_START = '{"doneThrough":';
const CLAIMS = baseName(layoutOf("/").claims);

/** A contender, as its name and Stat show it. */
export type Participant = Omit<Contender, "data">;

export interface OverviewSurvey {
  readonly zk: Client;
  readonly root: string;
  readonly signal: AbortSignal | undefined;
  /** By the clock that the nodes' times come from, where the server tells it. */
  readonly nowMs: number;
  /** By parent, and then by path. The Stat is undefined for a node that may not be read. */
  readonly ephemerals: ReadonlyMap<string, ReadonlyMap<string, ShortStat | undefined>>;
  /** Nodes that look like a job's, and the parents of nodes that are named like a queue's claims. */
  readonly jobPaths: ReadonlySet<string>;
  readonly queuePaths: ReadonlySet<string>;
}

/** The client should have synced just before, which also brings the ensemble's time up to date. */
export async function survey(zk: Client, root: string, signal?: AbortSignal): Promise<OverviewSurvey> {
  const ephemerals = new Map<string, Map<string, ShortStat | undefined>>();
  const [jobPaths, queuePaths] = [new Set<string>(), new Set<string>()];
  const query = { isEphemeral: true, name: CLAIMS, dataPrefix: JOB_RECORD_START, signal };
  let nowMs = 0;
  for await (const { nodes, timeMs } of zk.findNodes(root, query)) {
    nowMs = timeMs ?? zk.runtime.wallMs();
    for (const { path, stat } of nodes) {
      const parent = parentPath(path);
      if (stat?.ephemeralOwner !== 0n) ephemerals.set(parent, (ephemerals.get(parent) ?? new Map()).set(path, stat));
      else if (baseName(path) === CLAIMS) queuePaths.add(parent);
      else jobPaths.add(path);
    }
  }
  return { zk, root, signal, nowMs, ephemerals, jobPaths, queuePaths };
}

export function isJobRecord(data: Buffer): boolean {
  return data.toString(undefined, 0, JOB_RECORD_START.length) === JOB_RECORD_START;
}

/** As a survey's `nowMs`, without the search. */
export async function ensembleTimeMs(zk: Client, path: string, signal?: AbortSignal): Promise<number> {
  return (await zk.findNodes(path, { signal }).next()).value.timeMs ?? zk.runtime.wallMs();
}

/** In order of arrival. Undefined if one may not be read, since that one may be the holder. */
export function participantsOf({ ephemerals }: OverviewSurvey, parent: string): Participant[] | undefined {
  const participants: Participant[] = [];
  for (const [path, stat] of ephemerals.get(parent) ?? []) {
    const name = baseName(path);
    const kind = kindOf(name);
    if (kind === "foreign" || kind === "delivery") continue;
    if (!stat) return undefined;
    const { czxid: token, mtime, ephemeralOwner: sessionId } = stat;
    participants.push({ kind, isHolding: false, token, since: new Date(mtime), ...parseOwner(name), sessionId, path });
  }
  return participants.sort((a, b) => Number(a.token - b.token));
}

/** For `catch`. A node may have gone since the search, or be closed to this client. */
export function unlessHidden(error: unknown): undefined {
  return error instanceof NoAuthError ? undefined : unlessMissing(error);
}
