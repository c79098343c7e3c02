import { statSync } from "node:fs";
import { filesOf, openFile, withFile } from "@pocketzoo/storage";
import { earlier, type PeerId, type Zxid } from "@pocketzoo/zab";
import type { BackupSummary } from "./backup.ts";
import { FrozenDirectory } from "./frozen-directory.ts";
import { loadBackup, loadDirectory } from "./loading.ts";
import { type DataOptions, type OnProgress, Progress } from "./options.ts";

export interface VerifySummary {
  /** Null for seeded data on which no peer has started. */
  readonly peerId: PeerId | null;
  /** Null until the directory has joined or founded an ensemble. */
  readonly ensembleId: string | null;
  /** With `zxid`, this ranks survivors: the highest epoch, and within it the highest zxid, has the newest data. */
  readonly epoch: number;
  /** The end of the log. `nodes` and `sessions` are counted there. */
  readonly zxid: Zxid;
  /** As far as the log itself knows. */
  readonly committedZxid: Zxid;
  readonly nodes: number;
  readonly sessions: number;
  readonly files: readonly string[];
  readonly bytes: number;
}

/** Checks every checksum and replays the whole log, writing nothing. Damage rejects with `DataDamagedError`. */
export async function verify(options: DataOptions): Promise<VerifySummary> {
  const progress = new Progress(options.onProgress);
  return FrozenDirectory.use(options, (frozen) => {
    const { manifest } = frozen;
    const disk = frozen.disk(progress);
    const { tree, checkpoint, stored } = loadDirectory(disk, manifest);
    progress.finish();
    return {
      peerId: manifest.peerId,
      ensembleId: manifest.record.ensemble?.id ?? null,
      epoch: manifest.record.currentEpoch,
      zxid: checkpoint.zxid,
      committedZxid: earlier(stored.committed, checkpoint.zxid),
      nodes: tree.nodeCount,
      sessions: tree.sessions.size,
      files: filesOf(manifest).map((name) => disk.locate(name)),
      bytes: frozen.bytes,
    };
  });
}

/** Reads a backup as `restore` would, writing nothing. Damage rejects with `DataDamagedError`. */
export async function verifyBackup(path: string, onProgress?: OnProgress): Promise<Omit<BackupSummary, "isComplete">> {
  const progress = new Progress(onProgress);
  const bytes = statSync(path).size;
  progress.expect(bytes);
  const { tree, checkpoint } = withFile(progress.track(openFile(path, "r")), (file) => loadBackup(file, path));
  progress.finish();
  return { zxid: checkpoint.zxid, nodes: tree.nodeCount, bytes };
}
