import type { Transferable } from "node:worker_threads";
import { type Disk, MemoryDisk, type MemoryFiles } from "@pocketzoo/storage";
import type { MemberChange, PeerId, Zxid } from "@pocketzoo/zab";
import { type BackupPart, BackupStream } from "../backup/backup-stream.ts";
import type { Intent } from "../logic/links/cards.ts";
import type { ReplicatorOwner } from "../logic/replicator.ts";
import type { ReplicaMetrics } from "../logic/reporting/metrics.ts";
import type { PeerStatus } from "../logic/reporting/status.ts";
import type { DiscoveryAnswer, HostDiscovery } from "./host-discovery.ts";
import type { LinkNetwork } from "./network/link-network.ts";
import type { LinkSecurity, Sibling } from "./network/options.ts";

/** What the application's thread can ask of any running replica. Arguments and results can cross threads. */
export interface ReplicaCalls {
  /** As of the end of a turn. Between turns, a leader may have lost its links and not yet its role. */
  status(): Promise<PeerStatus>;
  metrics(): ReplicaMetrics;
  reconfigure(change: MemberChange): Promise<boolean>;
  /** With discovery: resolves with whether its vote is with another member. The caller bounds the wait. */
  handOver(intent: Intent): Promise<boolean>;
  recover(): Promise<void>;
  beginBackup(): { id: number; zxid: Zxid };
  readBackup(id: number): BackupPart;
  endBackup(id: number): void;
  renew(renewal: { readonly links: LinkSecurity }): void;
  addSibling(sibling: Sibling): void;
  discovered(answer: DiscoveryAnswer): void;
  /** Stops dialling these peers, and drops the links to them. The partition holds if they do the same. */
  partitionFrom(peers: readonly PeerId[]): Promise<void>;
  /** A replica in memory can hand over its files, for another to start from. */
  stop(wantsFiles: boolean): Promise<MemoryFiles | undefined>;
}

export interface CallTarget {
  /** Rejects once the replica has stopped. */
  call<Name extends keyof ReplicaCalls>(
    name: Name,
    args: Parameters<ReplicaCalls[Name]>,
    transfer?: Transferable[],
  ): Promise<Awaited<ReturnType<ReplicaCalls[Name]>>>;
}

interface Parts {
  readonly network: LinkNetwork;
  readonly discovery: HostDiscovery;
  readonly disk: Disk;
  stop(): Promise<void>;
}

export function replicaCalls<Waiter>(owner: ReplicatorOwner<Waiter>, runtime: Parts): ReplicaCalls {
  const { replicator } = owner;
  const { network, discovery, disk } = runtime;
  const backups = new Map<number, BackupStream>();
  let lastBackupId = 0;
  return {
    status: () => replicator.turns.settled().then(() => replicator.status()),
    metrics: () => replicator.metrics(),
    reconfigure: (change) => owner.reconfigure(change),
    handOver: (intent) => replicator.handOver(intent),
    recover: () => replicator.recover(),
    beginBackup() {
      backups.set(++lastBackupId, new BackupStream(replicator.snapshot(), replicator.applied));
      return { id: lastBackupId, zxid: replicator.applied.zxid };
    },
    readBackup: (id) => (backups.get(id) as BackupStream).read(),
    endBackup(id) {
      backups.get(id)?.cancel();
      backups.delete(id);
    },
    renew: ({ links }) => network.renew(links),
    addSibling: (sibling) => network.addSibling(sibling),
    discovered: (answer) => discovery.answer(answer),
    partitionFrom(peers) {
      network.block(peers);
      for (const peer of peers) replicator.dropLink(peer);
      return replicator.turns.settled();
    },
    async stop(wantsFiles) {
      await runtime.stop();
      return wantsFiles && disk instanceof MemoryDisk ? disk.files() : undefined;
    },
  };
}
