export { DataDamagedError, DataDirLockedError, DataDirMismatchError, UnsupportedFormatError } from "@pocketzoo/storage";
export type { Role } from "@pocketzoo/zab";
export { DiskError, ListenError, NoQuorumError, PeerClosedError, PeerFailedError } from "./errors.ts";
export type { Backup, BackupOptions } from "./host/backup.ts";
export { type Ensemble, startEnsemble } from "./host/ensemble.ts";
export type {
  CommonOptions,
  EnsembleOptions,
  LimitOptions,
  Logger,
  MemberOptions,
  PeerOptions,
  TlsOptions,
} from "./host/options.ts";
export { type Peer, type PeerEvents, startPeer } from "./host/peer.ts";
export type { WaitOptions } from "./host/waiting.ts";
export type { PeerMetrics } from "./logic/measurement.ts";
export { LATENCY_BOUNDS_MS, type Latencies } from "./logic/metrics.ts";
export type { MemberStatus, PeerState, PeerStatus } from "./logic/status.ts";
