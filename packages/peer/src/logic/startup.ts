import { Tree, TreeLoader } from "@pocketzoo/core";
import { DataDirMismatchError, type Disk, decode, type Layout, MANIFEST_NAME, recover } from "@pocketzoo/storage";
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
  refuseLoneData(disk, stored, settings);
  return { tree: layout.manifest.snapshot ? loader.finish() : new Tree(settings.tree), stored, layout };
}

/** Several such directories under one list of `peers` would each go on alone, and each grant the same lock. */
function refuseLoneData(disk: Disk, { record, checkpoint, entries }: Stored, { id, members }: Settings): void {
  const founders = record.ensemble?.founders;
  const latest = entries.findLast(({ membership }) => membership)?.membership ?? checkpoint.membership ?? founders;
  const isLone = [founders, latest].every((each) => each?.members.every((member) => member.id === id));
  if (!isLone || votersOf(members).every((voter) => voter.id === id || voter.address === "")) return;
  throw new DataDirMismatchError(
    `${disk.locate(MANIFEST_NAME)} belongs to an ensemble of this peer alone, but other voters are listed. ` +
      "To join them, use an empty dataDir. To keep this data, leave them out, or list them as observers and add them.",
  );
}
