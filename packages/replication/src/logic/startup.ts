import { DataDirMismatchError, type Disk, MANIFEST_NAME, type Recovery, recover } from "@pocketzoo/storage";
import type { SnapshotSink } from "@pocketzoo/zab";
import { latestMembershipOf, type SnapshotSource, type Stored, votersOf } from "@pocketzoo/zab";
import { type Environment, newDiskId } from "./environment.ts";
import type { Machine } from "./machine.ts";
import { DOUBTED, SUPERSEDED } from "./reporting/reports.ts";
import type { ReplicationSettings } from "./settings.ts";
import { applyEntry } from "./writes/batch.ts";

/** Reads what the disk holds, and brings a new machine to the result's `stored.checkpoint`. */
export function startUp<Waiter>(
  disk: Disk,
  settings: ReplicationSettings,
  environment: Pick<Environment, "randomBytes" | "log">,
  machine: Machine<Waiter>,
): Recovery {
  let sink: SnapshotSink | undefined;
  /** The machine's first state, kept once it changes, in case damage turns up later in the log. */
  let initial: Uint8Array[] | undefined;
  const finishSnapshot = (): void => {
    sink?.finish();
    sink = undefined;
  };
  const recovery = recover(disk, {
    peerId: settings.id,
    newDiskId: newDiskId(environment),
    isAlone: !settings.discovery && votersOf(settings.members).every(({ id }) => id === settings.id),
    onSnapshotChunk(chunk) {
      sink ??= machine.restore();
      sink.add(chunk);
    },
    onEntry(entry) {
      initial ??= [...chunksOf(machine.snapshot())];
      finishSnapshot();
      applyEntry(machine, entry);
    },
  });
  const { stored, damage, isCopy } = recovery;
  const path = disk.locate(MANIFEST_NAME);
  if (damage) {
    environment.log(
      "error",
      `${damage.message} The files are kept. This peer gives up its vote and recovers from the others.`,
    );
    sink = initial && machine.restore();
    for (const chunk of initial ?? []) sink?.add(chunk);
  }
  finishSnapshot();
  if (isCopy) environment.log("warn", `${path} is a copy, and may be out of date. ${DOUBTED}`);
  if (stored.record.supersededBy) throw new DataDirMismatchError(`${path}: ${SUPERSEDED}`);
  refuseLoneData(disk, stored, settings);
  return recovery;
}

export function* chunksOf(source: SnapshotSource): Generator<Uint8Array> {
  for (let chunk = source.next(); chunk; chunk = source.next()) yield chunk;
}

/** Several such directories under one list of `peers` would each go on alone, and each grant the same lock. */
function refuseLoneData(disk: Disk, stored: Stored, { id, members }: ReplicationSettings): void {
  const { ensemble } = stored.record;
  const memberships = [ensemble?.founders, latestMembershipOf(stored)];
  const isLone =
    !ensemble?.wasSeveral && memberships.every((each) => each?.members.every((member) => member.id === id));
  if (!isLone || votersOf(members).every((voter) => voter.id === id || voter.address === "")) return;
  throw new DataDirMismatchError(
    `${disk.locate(MANIFEST_NAME)} belongs to an ensemble of this peer alone, but other voters are listed. ` +
      "To join them, use an empty dataDir. To keep this data, leave them out, or list them as observers and add them.",
  );
}
