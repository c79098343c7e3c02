export type {
  Backup,
  BackupOptions,
  Logger,
  MemberOptions,
  MemberStatus,
  PeerEvents,
  PeerState,
  PeerStatus,
  ReplicaControls,
  WaitOptions,
} from "@pocketzoo/replication";
export {
  DataDamagedError,
  DataDirLockedError,
  DataDirMismatchError,
  DiskError,
  NoQuorumError,
  PeerClosedError,
  PeerFailedError,
  RecoveryRefusedError,
  UnsupportedFormatError,
} from "@pocketzoo/replication";
export type { TlsOptions } from "@pocketzoo/transport";
export { ListenError } from "@pocketzoo/transport";
export type { Latencies } from "@pocketzoo/utilities";
export { LATENCY_BOUNDS_MS } from "@pocketzoo/utilities";
export type { Role } from "@pocketzoo/zab";
export type { PeerMetrics } from "./admin/metrics.ts";
export type { AuditRecord } from "./clients/audit-log.ts";
export { type Ensemble, startEnsemble } from "./host/ensemble.ts";
export { joinEnsemble } from "./host/join/join-ensemble.ts";
export type {
  CommonOptions,
  Credentials,
  EnsembleOptions,
  JoinOptions,
  LimitOptions,
  PeerOptions,
} from "./host/options.ts";
export { type Peer, startPeer } from "./host/peer.ts";
