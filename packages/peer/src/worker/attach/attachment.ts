import { EventEmitter } from "node:events";
import type { Socket } from "node:net";
import type { Identity } from "@pocketzoo/protocol";
import { PortMultiplexer, type Wire } from "@pocketzoo/transport";
import { processClockMs } from "@pocketzoo/utilities";
import type { Lease } from "../../sessions/renewer.ts";
import { answer } from "../answer.ts";
import type { Calls } from "../calls.ts";
import type { Renewal } from "../options.ts";
import { beginRenewal } from "../shared-lease.ts";
import { type AttachVersion, hostLacksCall } from "./greeting.ts";
import { MessageSocket } from "./message-socket.ts";
import type { AttachedSession, FromRelay, SessionTraffic, ToRelay } from "./messages.ts";

/** What a peer offers to those that attach. */
export interface Services {
  readonly calls: Calls;
  acceptSession(wire: Wire, lease: Lease, identities: readonly Identity[]): void;
}

/** A later release may make a call that this one lacks. */
async function refuse(): Promise<never> {
  throw hostLacksCall(process.pid);
}

/** Serves one relay's calls and sessions until its socket closes. Returns the function that sends it a message. */
export function serveAttachment(
  socket: Socket,
  version: AttachVersion,
  { calls, acceptSession }: Services,
  detach: () => boolean,
): (message: ToRelay) => void {
  const backupIds = new Set<number>();
  const offered = {
    detach,
    status: () => calls.status(),
    metrics: () => calls.metrics(),
    recover: () => calls.recover(),
    renew: (renewal: Renewal) => calls.renew(renewal),
    readBackup: (id: number) => calls.readBackup(id),
    beginBackup() {
      const backup = calls.beginBackup();
      backupIds.add(backup.id);
      return backup;
    },
    endBackup(id: number) {
      if (backupIds.delete(id)) calls.endBackup(id);
    },
  };
  /** The relay's clock less ours. Invariant: never too high, since a reading is old when it arrives. Leases rely on it. */
  let clockOffsetMs = Number.NEGATIVE_INFINITY;
  const relay = new MessageSocket<FromRelay, ToRelay>(socket, version, (message) => {
    if (message.type === "call")
      return answer(message.name in offered ? offered : { [message.name]: refuse }, message, send);
    clockOffsetMs = Math.max(clockOffsetMs, message.processClockMs - processClockMs() - 1);
    pipe.emit("message", message.traffic);
  });
  const send = (message: ToRelay): void => relay.send(message);
  const pipe = Object.assign(new EventEmitter(), {
    postMessage: (traffic: SessionTraffic) => send({ type: "sessions", traffic }),
    close: () => socket.destroy(),
  });
  new PortMultiplexer<AttachedSession>(pipe, {
    accept(wire, { leaseNumber, identities }) {
      const lease: Lease = {
        renewing: () =>
          beginRenewal(processClockMs() + clockOffsetMs, (deadline) => send({ type: "lease", leaseNumber, deadline })),
        end: () => send({ type: "leaseEnded", leaseNumber }),
      };
      acceptSession(wire, lease, identities);
    },
  });
  socket.once("close", () => {
    pipe.emit("close");
    for (const id of backupIds) calls.endBackup(id);
  });
  return send;
}
