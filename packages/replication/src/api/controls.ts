import type { Role } from "@pocketzoo/zab";
import type { Backup, BackupOptions } from "../backup/backup-file.ts";
import type { PeerStatus } from "../logic/reporting/status.ts";
import type { MemberOptions } from "./options.ts";
import type { PeerWaitOptions } from "./waiting.ts";

/** What a `Replica` and a `Peer` have in common: role, status, members, backup, recovery and closing. */
export interface ReplicaControls extends AsyncDisposable {
  /** With discovery, the leader gives it out, and it is -1 until then. */
  readonly id: number;
  /** It is "looking" while there is no leader. */
  readonly role: Role;
  /** Resolves once it is in sync and, if a voter, holds its seat. */
  ready(options?: PeerWaitOptions): Promise<void>;
  /** Its role, the members as it sees them, and why it does not serve if it does not. */
  status(): Promise<PeerStatus>;
  /**
   * Start the new peer first, so that it catches up before its vote is needed; with `peerTls`, add it as an observer
   * and promote it then. Also changes a peer's address. With `discover`, any such change of members rejects with
   * `ReconfigDisabledError`.
   */
  addPeer(id: number, member: string | MemberOptions, options?: PeerWaitOptions): Promise<void>;
  /** Makes an observer a voter. */
  promotePeer(id: number, options?: PeerWaitOptions): Promise<void>;
  /** Stop the removed peer afterwards: until then it goes on serving, without a vote. */
  removePeer(id: number, options?: PeerWaitOptions): Promise<void>;
  /** Writes a consistent copy of the data to a new file. With a leader, it holds every write acknowledged before the call. */
  backup(path: string, options?: BackupOptions): Promise<Backup>;
  /**
   * After a quorum of disks is lost for good: founds a new ensemble from the best data among the running replicas.
   * Writes that none of them received are lost. It is refused while a listed replica serves or is silent. The new
   * ensemble serves once the lost voters' leases have run out, so wait for `ready()`.
   */
  recover(): Promise<void>;
  /**
   * For a disk that will be back. With discovery, it first hands its vote to an observer, if there is one. Takes a few
   * seconds at most, needs no quorum, and may be called again. With `memory: true` it leaves too.
   */
  close(): Promise<void>;
  /**
   * For a disk that will not be back: it leaves the ensemble, and closes. If it cannot leave, it logs an error and
   * closes. It waits up to 10 s.
   */
  leave(): Promise<void>;
}
