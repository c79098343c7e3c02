import { statSync } from "node:fs";
import { TreeMachine } from "@pocketzoo/peer/logic";
import { filesOf, openFile, withFile } from "@pocketzoo/storage";
import { earlier, type PeerId, type Zxid } from "@pocketzoo/zab";
import type { BackupFileSummary } from "./backup.ts";
import { countsOf, type ReplicaCounts, replicaCountsOf, type TreeCounts } from "./contents.ts";
import { FrozenDirectory } from "./frozen-directory.ts";
import { loadBackup, loadDirectory } from "./loading.ts";
import { type DataOptions, type OnProgress, ProgressReporter } from "./options.ts";

export type VerifySummary = DirectorySummary & ((TreeCounts & { readonly sessions: number }) | ReplicaCounts);

interface DirectorySummary {
  /** The id is null for seeded data on which no peer has started. */
  readonly peerId: PeerId | null;
  /** The id is null until the directory has joined or founded an ensemble. */
  readonly ensembleId: string | null;
  /** With `zxid`, this ranks survivors: the highest epoch, and within it the highest zxid, has the newest data. */
  readonly epoch: number;
  /** The end of the log. The counts are taken there. */
  readonly zxid: Zxid;
  /** The last write that the log itself knows to be committed. */
  readonly committedZxid: Zxid;
  readonly files: readonly string[];
  readonly bytes: number;
}

/** Checks every checksum and replays the whole log, writing nothing. Damage rejects with `DataDamagedError`. */
export async function verifyDirectory(options: DataOptions): Promise<VerifySummary> {
  const progress = new ProgressReporter(options.onProgress);
  return FrozenDirectory.use(options, (frozen) => {
    const { manifest } = frozen;
    const disk = frozen.disk(progress);
    const { machine, checkpoint, stored } = loadDirectory(disk, manifest);
    progress.finish();
    return {
      peerId: manifest.peerId,
      ensembleId: manifest.record.ensemble?.id ?? null,
      epoch: manifest.record.currentEpoch,
      zxid: checkpoint.zxid,
      committedZxid: earlier(stored.committed, checkpoint.zxid),
      ...(machine instanceof TreeMachine
        ? { nodes: machine.tree.nodeCount, sessions: machine.tree.sessions.size }
        : replicaCountsOf(machine)),
      files: filesOf(manifest).map((name) => disk.locate(name)),
      bytes: frozen.bytes,
    };
  });
}

/** Reads a backup as `restore` would, writing nothing. Damage rejects with `DataDamagedError`. */
export async function verifyBackup(path: string, onProgress?: OnProgress): Promise<BackupFileSummary> {
  const progress = new ProgressReporter(onProgress);
  const bytes = statSync(path).size;
  progress.expect(bytes);
  const { machine, checkpoint } = withFile(progress.track(openFile(path, "r")), (file) => loadBackup(file, path));
  progress.finish();
  return { zxid: checkpoint.zxid, ...countsOf(machine), bytes };
}
