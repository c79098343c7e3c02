/** What the application's thread and the peer's worker say to each other. */

import type { MessagePort } from "node:worker_threads";
import type { Identity } from "@pocketzoo/protocol";
import type { RuntimeBoot, RuntimeReport } from "@pocketzoo/replication/internals";
import type { Failure } from "@pocketzoo/utilities";
import type { AuditBatch } from "../clients/audit-log.ts";
import type { EndedHost } from "../sessions/ended-hosts.ts";
import type { Settings } from "../settings.ts";
import type { RelayTarget } from "./attach/greeting.ts";
import type { Calls } from "./calls.ts";
import type { AttachPoint, ClientPortOptions, Ports, Renewal } from "./options.ts";

export interface PeerBoot extends RuntimeBoot {
  readonly settings: Settings;
  readonly clientPorts: ClientPortOptions;
  readonly siblings: readonly Parameters<Calls["addSibling"]>[0][];
  /** For a `PortMultiplexer` of `LocalSession`s. */
  readonly sessions: MessagePort;
  readonly isAuditing: boolean;
  readonly hostId: string | undefined;
  readonly endedHosts: readonly EndedHost[];
  /** Where to serve others that use the same directory. */
  readonly attachPoint: AttachPoint | undefined;
}

/** For a worker that only relays to the peer of another thread or process. */
export interface RelayBoot {
  readonly relayTo: RelayTarget;
  readonly sessions: MessagePort;
}

export interface LocalSession {
  readonly lease: SharedArrayBuffer;
  readonly identities: readonly Identity[];
}

export interface AnyCalls extends Calls {
  /** From a relay that is closing. False if the host is closing too, and may have counted on it to take over. */
  detach(): boolean;
}

export interface Call {
  readonly id: number;
  readonly name: keyof AnyCalls;
  readonly args: readonly unknown[];
}

export type ToHost =
  | RuntimeReport
  | ({ readonly type: "started" } & Ports)
  | { readonly type: "renewed"; readonly renewal: Renewal }
  | ({ readonly type: "audit" } & AuditBatch)
  | { readonly type: "result"; readonly id: number; readonly value?: unknown; readonly failure?: Failure };
