import type { ErrorCode } from "@pocketzoo/protocol";
import type { ReplicaCalls } from "@pocketzoo/replication/internals";
import { measure, type PeerMetrics } from "../admin/metrics.ts";
import type { PeerLogic } from "../peer-logic.ts";
import type { ClientListener } from "./client-listener.ts";
import type { Renewal } from "./options.ts";

/** What the application's thread can ask of the worker. */
export interface Calls extends ReplicaCalls {
  metrics(): PeerMetrics;
  renew(renewal: Renewal): void;
  endedHostsClosed(): Promise<void>;
  auditTaken(bytes: number): void;
  expireSession(sessionId: number): Promise<ErrorCode>;
  /** Returns whether another user of the directory will take it over. */
  passOn(): boolean;
}

/** The host and those attached to it. */
interface DirectoryUsers {
  renewed(renewal: Renewal): void;
  passOn(): boolean;
}

export function peerCalls(
  replica: ReplicaCalls,
  logic: PeerLogic,
  listener: ClientListener,
  users: DirectoryUsers,
): Calls {
  return {
    ...replica,
    metrics: () => measure(logic),
    renew({ links, clients }) {
      replica.renew({ links });
      if (clients) listener.renew(clients);
      users.renewed({ links, clients });
    },
    endedHostsClosed: () => logic.endedHosts.closed,
    auditTaken: (bytes) => logic.auditTaken(bytes),
    expireSession: (sessionId) => new Promise((resolve) => logic.expireSession(sessionId, resolve)),
    passOn: () => users.passOn(),
    stop(wantsFiles) {
      listener.close();
      return replica.stop(wantsFiles);
    },
  };
}
