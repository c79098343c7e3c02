/** Tools for data directories. Each blocks the calling thread while it reads or writes. */
export { type BackupSummary, backUpDirectory, type DirectoryBackupOptions } from "./backup.ts";
export type { ReplicaCounts, TreeCounts } from "./contents.ts";
export { type ImportOptions, type ImportSummary, importZooKeeper } from "./import.ts";
export type { DataOptions, OnProgress } from "./options.ts";
export { type RecoverOptions, type RecoverSummary, recoverDirectory, recoverRunning } from "./recover.ts";
export { type RestoreOptions, restoreDirectory } from "./restore.ts";
export type { SeedSummary } from "./seeding.ts";
export { type VerifySummary, verifyDirectory } from "./verify.ts";
