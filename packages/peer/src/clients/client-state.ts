import type { TreeClient } from "@pocketzoo/core";
import type { Identity } from "@pocketzoo/protocol";
import type { SessionRenewer } from "../sessions/renewer.ts";
import type { RequestContext } from "../state/tree-preparer.ts";

/** Where a client comes from, as far as the transport can tell. */
export interface Arrival {
  /** Undefined for a client in this process. */
  readonly remote?: { readonly host: string; readonly port: number };
  readonly identities: readonly Identity[];
  readonly renewer?: SessionRenewer;
  /** Names the thread of a client in this process, if its end can be proved later. */
  readonly hostId?: string | undefined;
}

/** A connection, as the handlers of its requests see it. */
export interface ServedClient extends TreeClient {
  readonly arrival: Arrival;
  /** While "waiting" for a handshake or a reconfig, nothing more is read. */
  state: "new" | "waiting" | "open" | "readOnly" | "closed";
  timeoutMs: number;
  sentCount: number;
  /** What its writes are submitted with. */
  readonly context: RequestContext;
  identify(sessionId: number, identities: readonly Identity[]): void;
  flushIfFull(): void;
  close(): void;
}
