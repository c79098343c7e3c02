import { Tree } from "@pocketzoo/core";
import { TreeMachine } from "@pocketzoo/peer/logic";
import { isReplicaChunk, isReplicaEntry, StoredMachine } from "@pocketzoo/replication/internals";
import type { Entry, SnapshotSink } from "@pocketzoo/zab";

/** What a directory or a backup holds: a tree, or the state of an application's machine. */
export type Contents = TreeMachine | StoredMachine;

export interface TreeCounts {
  readonly nodes: number;
}

export interface ReplicaCounts {
  /** The ensemble's version of the machine. */
  readonly version: number;
  /** How many values the snapshot holds. */
  readonly values: number;
  /** How many commands follow the snapshot. A replica applies them when it starts. */
  readonly commands: number;
}

export function countsOf(machine: Contents): TreeCounts | ReplicaCounts {
  return machine instanceof TreeMachine ? { nodes: machine.tree.nodeCount } : replicaCountsOf(machine);
}

export function replicaCountsOf({ version, valueCount, commandCount }: StoredMachine): ReplicaCounts {
  return { version, values: valueCount, commands: commandCount };
}

/** The first state of a log with no snapshot. A log that has only changes of members counts as an empty tree's. */
export function emptyContentsFor(entries: readonly Entry[]): Contents {
  const first = entries.find(({ payload }) => payload);
  return emptyContents(first !== undefined && isReplicaEntry(first));
}

/** Reads a snapshot of either kind. Its first chunk tells which. */
export class ContentsLoader {
  #loading: { readonly machine: Contents; readonly sink: SnapshotSink } | undefined;

  add(chunk: Uint8Array): void {
    if (!this.#loading) {
      const machine = emptyContents(isReplicaChunk(chunk));
      this.#loading = { machine, sink: machine.restore() };
    }
    this.#loading.sink.add(chunk);
  }

  finish(): Contents {
    if (!this.#loading) throw new RangeError("its snapshot is empty.");
    this.#loading.sink.finish();
    return this.#loading.machine;
  }
}

function emptyContents(isReplica: boolean): Contents {
  return isReplica ? new StoredMachine() : new TreeMachine(new Tree());
}
