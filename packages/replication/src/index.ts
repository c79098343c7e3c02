export { NewConfigNoQuorumError, ReconfigInProgressError } from "@pocketzoo/protocol";
export { DataDamagedError, DataDirLockedError, DataDirMismatchError, UnsupportedFormatError } from "@pocketzoo/storage";
export type { TlsOptions } from "@pocketzoo/transport";
export { ListenError } from "@pocketzoo/transport";
export { InvalidOptionError, LATENCY_BOUNDS_MS, type Latencies, PocketzooError } from "@pocketzoo/utilities";
export type { Role } from "@pocketzoo/zab";
export type { ReplicaControls } from "./api/controls.ts";
export type { LinkCredentials } from "./api/credentials.ts";
export type { DiscoverFunction, DiscoveryOptions } from "./api/discover.ts";
export type { PeerEvents } from "./api/lifecycle.ts";
export type { BaseOptions, Logger, MemberOptions, NetworkOptions, PeerListOptions } from "./api/options.ts";
export { type CallOptions, type Replica, type ReplicaOptions, startReplica } from "./api/replica.ts";
export type { PeerWaitOptions as WaitOptions } from "./api/waiting.ts";
export type { Backup, BackupOptions } from "./backup/backup-file.ts";
export {
  CommandRefusedError,
  DiskError,
  InvalidCommandError,
  MachineVersionError,
  NoQuorumError,
  OutcomeUnknownError,
  PeerClosedError,
  PeerFailedError,
  RecoveryRefusedError,
  TooManyCommandsError,
} from "./errors.ts";
export type { MachineContext, StateMachine } from "./logic/commands/application.ts";
export type { ReplicaMetrics } from "./logic/reporting/metrics.ts";
export type { MemberStatus, PeerState, PeerStatus } from "./logic/reporting/status.ts";
