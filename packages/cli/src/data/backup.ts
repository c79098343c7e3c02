import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { BackupStream, backupExists, writeBackupFile } from "@pocketzoo/replication/internals";
import { inspect } from "@pocketzoo/storage";
import { isSeated, type Stored, type Zxid } from "@pocketzoo/zab";
import { countsOf, type ReplicaCounts, type TreeCounts } from "./contents.ts";
import { FrozenDirectory } from "./frozen-directory.ts";
import { lastZxidOf, loadDirectory } from "./loading.ts";
import { type DataOptions, ProgressReporter } from "./options.ts";

const COMMIT_WAIT_MS = 3000;
const POLL_INTERVAL_MS = 50;

export interface DirectoryBackupOptions extends DataOptions {
  file: string;
  /** Replaces `file` if it exists. */
  force?: boolean | undefined;
  /** How long to wait for the log to mark its newest writes as committed. Default: 3,000. */
  commitWaitMs?: number | undefined;
}

export type BackupFileSummary = (TreeCounts | ReplicaCounts) & {
  /** The backup holds exactly the writes up to this one. */
  readonly zxid: Zxid;
  readonly bytes: number;
};

export type BackupSummary = BackupFileSummary & {
  /**
   * Whether it holds all that the log held when the backup began, and so every write acknowledged through this peer.
   * False if the peer had crashed or lost its quorum, so that its last writes may not have committed.
   */
  readonly isComplete: boolean;
};

/** Copies the committed state of a directory, whose peer may be running, to a file. */
export async function backUpDirectory(options: DirectoryBackupOptions): Promise<BackupSummary> {
  const { file, force = false, commitWaitMs = COMMIT_WAIT_MS } = options;
  if (!force && existsSync(file)) throw backupExists(file, force);
  const progress = new ProgressReporter(options.onProgress);
  const deadline = performance.now() + commitWaitMs;
  let wanted: Zxid | undefined;
  // A commit is recorded with the log's next append, which an idle peer makes within two heartbeats.
  for (; ; await sleep(POLL_INTERVAL_MS)) {
    const loaded = FrozenDirectory.use(options, (frozen) => {
      const { stored } = inspect(frozen.disk(), frozen.manifest, () => {});
      wanted ??= lastZxidOf(stored);
      const committed = isSoleVoter(stored) ? lastZxidOf(stored) : stored.committed;
      if (committed < wanted && performance.now() < deadline) return undefined;
      return { ...loadDirectory(frozen.disk(progress), frozen.manifest, committed), wanted };
    });
    if (!loaded) continue;
    const stream = new BackupStream(loaded.machine.snapshot(), loaded.checkpoint);
    const bytes = await writeBackupFile(file, () => stream.read(), { force });
    progress.finish();
    const { zxid } = loaded.checkpoint;
    return { zxid, ...countsOf(loaded.machine), bytes, isComplete: zxid >= loaded.wanted };
  }
}

/** A sole voter is a quorum by itself, so every entry in its log is committed, marked or not. */
function isSoleVoter({ record, checkpoint, entries, committed }: Stored): boolean {
  const changes = entries.filter(({ membership }) => membership);
  const settled = changes.findLast(({ zxid }) => zxid <= committed)?.membership;
  const pending = changes.filter(({ zxid }) => zxid > committed).map(({ membership }) => membership);
  return [settled ?? checkpoint.membership ?? record.ensemble?.founders, ...pending].every(
    (membership) => membership?.seats.length === 1 && isSeated(membership, record.diskId),
  );
}
