import { Tree, TreeLoader } from "@pocketzoo/core";
import { type Disk, decode, type Layout, recover } from "@pocketzoo/storage";
import { type DiskId, type Stored, votersOf } from "@pocketzoo/zab";
import type { Environment } from "./environment.ts";
import type { Settings } from "./settings.ts";

export interface Startup {
  /** As of `stored.checkpoint`. */
  readonly tree: Tree;
  readonly stored: Stored;
  readonly layout: Layout;
}

export function newDiskId(randomBytes: (length: number) => Buffer): DiskId {
  return randomBytes(8).toString("hex");
}

/** Reads what an earlier life left on the disk. */
export function startUp(
  disk: Disk,
  settings: Settings,
  environment: Pick<Environment, "randomBytes" | "log">,
): Startup {
  const loader = new TreeLoader(settings.tree);
  const { stored, layout, damage } = recover(disk, {
    peerId: settings.id,
    newDiskId: newDiskId((length) => environment.randomBytes(length)),
    isAlone: votersOf(settings.members).every(({ id }) => id === settings.id),
    onSnapshotChunk: (chunk) => loader.add(decode(chunk)),
  });
  if (damage) {
    environment.log(
      "error",
      `${damage.message} The files are kept. This peer gives up its vote and recovers from the others.`,
    );
  }
  return { tree: layout.manifest.snapshot ? loader.finish() : new Tree(settings.tree), stored, layout };
}
