import type { NodeRecord } from "@pocketzoo/core";
import { CONFIG_PATH } from "@pocketzoo/protocol";
import { DataDamagedError } from "@pocketzoo/storage";
import { counterOf, epochOf, formatZxid, type Zxid } from "@pocketzoo/zab";
import { reportingDamage } from "../loading.ts";
import type { ProgressReporter } from "../options.ts";
import type { SourceFile } from "./files.ts";
import { FuzzyTree } from "./fuzzy-tree.ts";
import { applyTransaction, readZooKeeperLog } from "./log.ts";
import { readZooKeeperSnapshot } from "./snapshot.ts";

/** Leaves room for the epochs of the new ensemble. */
const EPOCH_MAX = 2 ** 30;

interface Replayed {
  readonly records: Iterable<NodeRecord>;
  readonly zxid: Zxid;
  readonly snapshot: string | null;
  readonly skippedSnapshots: readonly string[];
  readonly transactions: number;
}

const byZxid = (a: SourceFile, b: SourceFile): number => Number(a.zxid - b.zxid);

/** Loads the newest valid snapshot and replays the logs after it. Throws on any sign of a missing write. */
export function replay(
  snapshots: readonly SourceFile[],
  logs: readonly SourceFile[],
  progress: ProgressReporter,
): Replayed {
  const newestFirst = snapshots.toSorted(byZxid).reverse();
  const { tree, snapshot, skippedSnapshots } = loadNewest(newestFirst);
  let zxid = snapshot?.zxid ?? 0n;

  const sorted = logs.toSorted(byZxid);
  const first = sorted.findLastIndex((log) => log.zxid <= zxid + 1n);
  const needed = sorted.slice(Math.max(0, first));
  for (const file of [snapshot, ...needed]) progress.expect(file?.bytes ?? 0);
  if (snapshot) progress.advance(snapshot.bytes);

  const refuse = (problem: string): never => {
    const remedy = "Put the missing files back, or import another server's directory.";
    throw new DataDamagedError([...skippedSnapshots, problem, remedy].join(" "));
  };
  let transactions = 0;
  for (const { path, bytes, read } of needed) {
    const contents = read();
    reportingDamage(path, () => {
      for (const transaction of readZooKeeperLog(contents, path)) {
        if (transaction.zxid <= zxid) continue;
        // Elections can skip epochs. But with no snapshot, only a start in epoch 0 or 1 shows that no log was purged.
        const lacksStart = !snapshot && transactions === 0 && epochOf(transaction.zxid) > 1;
        if (lacksStart || !follows(zxid, transaction.zxid)) {
          refuse(`The writes between ${formatZxid(zxid)} and ${formatZxid(transaction.zxid)} in ${path} are missing.`);
        }
        applyTransaction(tree, transaction);
        zxid = transaction.zxid;
        transactions++;
      }
    });
    progress.advance(bytes);
  }

  // A snapshot may be named for an epoch's first zxid, which is not a transaction.
  const named = newestFirst.find((file) => counterOf(file.zxid) > 0)?.zxid ?? 0n;
  const evident = newestZxidIn(tree, named);
  if (evident > zxid) refuse(`The logs end at ${formatZxid(zxid)}, but a snapshot reaches ${formatZxid(evident)}.`);
  if (!snapshot && transactions === 0) refuse("There is no sound snapshot and no logged write.");
  if (epochOf(zxid) > EPOCH_MAX) throw new DataDamagedError(`The zxid ${formatZxid(zxid)} is too high to go on from.`);
  return { records: tree.records(), zxid, snapshot: snapshot?.path ?? null, skippedSnapshots, transactions };
}

function loadNewest(newestFirst: SourceFile[]): { tree: FuzzyTree; snapshot?: SourceFile; skippedSnapshots: string[] } {
  const skippedSnapshots: string[] = [];
  for (const snapshot of newestFirst) {
    const { path } = snapshot;
    const contents = snapshot.read();
    try {
      return { tree: reportingDamage(path, () => readZooKeeperSnapshot(contents, path)), snapshot, skippedSnapshots };
    } catch (error) {
      if (!(error instanceof DataDamagedError)) throw error;
      skippedSnapshots.push(error.message);
    }
  }
  return { tree: FuzzyTree.initial(), skippedSnapshots };
}

function follows(last: Zxid, next: Zxid): boolean {
  return epochOf(next) === epochOf(last) ? next === last + 1n : counterOf(next) <= 1;
}

/** Skips the config node: elections set its zxids, and are not logged. */
function newestZxidIn(tree: FuzzyTree, atLeast: Zxid): Zxid {
  let newest = atLeast;
  for (const [path, { mzxid, pzxid }] of tree.nodes) {
    if (path === CONFIG_PATH) continue;
    if (mzxid > newest) newest = mzxid;
    if (pzxid > newest) newest = pzxid;
  }
  return newest;
}
