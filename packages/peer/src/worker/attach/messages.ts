/**
 * What a relay and the hosting peer's worker say to each other over the attach socket.
 *
 * After the relay's greeting, both sides send frames of `length: int | message`. Version 2 has the messages in msgpack.
 * Version 1 has them in V8's serialization, which differs between runtimes. Release 0.2.0 speaks only that, and the
 * processes of a directory are upgraded one at a time.
 */
import type { Identity } from "@pocketzoo/protocol";
import type { Opening } from "@pocketzoo/transport";
import type { Call, ToHost } from "../messages.ts";
import type { Deadline } from "../shared-lease.ts";

/** Memory cannot be shared between processes, so the relay keeps a session's lease under a number. */
export interface AttachedSession {
  readonly leaseNumber: number;
  readonly identities: readonly Identity[];
}

/** A message of the sessions' `PortMultiplexer`. */
export type SessionTraffic = string | ArrayBuffer | Uint8Array | Opening<AttachedSession>;

export type FromRelay =
  | { readonly type: "sessions"; readonly traffic: SessionTraffic; readonly processClockMs: number }
  | ({ readonly type: "call" } & Call);

export type ToRelay =
  | ToHost
  | { readonly type: "sessions"; readonly traffic: SessionTraffic }
  | { readonly type: "lease"; readonly leaseNumber: number; readonly deadline: Deadline }
  | { readonly type: "leaseEnded"; readonly leaseNumber: number };
