/** What passes between a replica's runtime and the application's thread. All of it can cross threads. */
import type { MemoryFiles } from "@pocketzoo/storage";
import type { Failure } from "@pocketzoo/utilities";
import type { LogFields, LogLevel } from "../logic/environment.ts";
import type { PeerState } from "../logic/reporting/status.ts";
import type { Directories } from "./disk/messages.ts";
import type { LinkOptions } from "./network/options.ts";
import type { ProcessShare } from "./process-share.ts";

export interface RuntimeBoot {
  readonly links: LinkOptions;
  /** A function runs on the application's thread. */
  readonly discover: readonly string[] | "function" | undefined;
  readonly storage: Directories | { readonly files: MemoryFiles };
  readonly share: ProcessShare;
  readonly isLogging: boolean;
}

export type RuntimeReport =
  | { readonly type: "state"; readonly state: PeerState }
  | { readonly type: "log"; readonly level: LogLevel; readonly message: string; readonly fields: LogFields | undefined }
  /** The `discovered` call answers it. */
  | { readonly type: "discover" }
  | { readonly type: "failed"; readonly failure: Failure };
