/** Tools for data directories. Each works on the calling thread, and holds it for as long as the data takes. */
export { type BackupOptions, type BackupSummary, backup } from "./backup.ts";
export { type ImportOptions, type ImportSummary, importZooKeeper } from "./import.ts";
export type { DataOptions, OnProgress } from "./options.ts";
export { type RecoverSummary, recover } from "./recover.ts";
export { type RestoreOptions, restore } from "./restore.ts";
export type { SeedSummary } from "./seeding.ts";
export { type VerifySummary, verify } from "./verify.ts";
