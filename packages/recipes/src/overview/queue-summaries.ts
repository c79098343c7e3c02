import { baseName, type FoundNode, parentPath } from "@pocketzoo/client";
import { mapInBatches } from "../common/retry.ts";
import { layoutOf, parseEntry, type QueueLayout } from "../queue/layout.ts";
import { type OverviewSurvey, unlessHidden } from "./survey.ts";

/** Their paths go in each request of a search. */
const QUEUES_PER_SEARCH_MAX = 1000;

export interface QueueSummary {
  readonly path: string;
  readonly waiting: number;
  readonly delayed: number;
  readonly running: number;
  readonly dead: number;
  /** For how long the oldest waiting item has been ready. Zero if none waits. */
  readonly oldestMs: number;
}

interface Tally {
  readonly layout: QueueLayout;
  readonly summary: { -readonly [Field in keyof QueueSummary]: QueueSummary[Field] };
}

/** The queue whose oldest item has waited longest comes first. */
export async function queueSummaries(found: OverviewSurvey): Promise<QueueSummary[]> {
  const tallies = (await mapInBatches([...found.queuePaths].sort(), (path) => beginTally(found, path))).flat();
  for (let from = 0; from < tallies.length; from += QUEUES_PER_SEARCH_MAX) {
    await countItems(found, tallies.slice(from, from + QUEUES_PER_SEARCH_MAX));
  }
  return tallies.map(({ summary }) => summary).sort((a, b) => b.oldestMs - a.oldestMs);
}

/** Empty if this is no queue, or its items may not be listed. */
async function beginTally({ zk, signal }: OverviewSurvey, path: string): Promise<Tally[]> {
  const layout = layoutOf(path);
  const statOf = (path: string) => zk.exists(path, { signal }).catch(unlessHidden);
  const [items, dead] = await Promise.all([statOf(layout.items), statOf(layout.dead)]);
  const summary = { path, waiting: 0, delayed: 0, running: 0, dead: dead?.numChildren ?? 0, oldestMs: 0 };
  return items ? [{ layout, summary }] : [];
}

async function countItems(found: OverviewSurvey, tallies: readonly Tally[]): Promise<void> {
  const { zk, root, signal } = found;
  const byParent = new Map(tallies.map((tally) => [tally.layout.items, tally]));
  const counted = new Set<string>();
  for await (const { nodes } of zk.findNodes(root, { parents: [...byParent.keys()], signal })) {
    for (const node of nodes) {
      if (counted.size < counted.add(node.path).size) count(found, byParent.get(parentPath(node.path)) as Tally, node);
    }
  }
}

function count({ ephemerals, nowMs }: OverviewSurvey, { layout, summary }: Tally, { path, stat }: FoundNode): void {
  const entry = parseEntry(baseName(path));
  if (!entry) return;
  if (ephemerals.get(layout.claims)?.has(`${layout.claims}/${entry.name}`)) summary.running++;
  else if (entry.dueMs > nowMs) summary.delayed++;
  else {
    summary.waiting++;
    summary.oldestMs = Math.max(summary.oldestMs, nowMs - Math.max(entry.dueMs, stat?.ctime ?? nowMs));
  }
}
