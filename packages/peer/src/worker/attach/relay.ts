/**
 * The worker of a caller whose directory is held by another. To the application's thread it looks like a peer's worker.
 * It has a thread of its own so that leases go on arriving while the application is busy.
 */
import { once } from "node:events";
import { Socket } from "node:net";
import type { MessagePort } from "node:worker_threads";
import { DataDirLockedError, PeerClosedError } from "@pocketzoo/replication";
import type { Opening } from "@pocketzoo/transport";
import { withSocketPath } from "@pocketzoo/transport";
import { processClockMs } from "@pocketzoo/utilities";
import type { Call, LocalSession, RelayBoot, ToHost } from "../messages.ts";
import { SharedLease } from "../shared-lease.ts";
import { type AttachVersion, GREETING_MS, greetingOf } from "./greeting.ts";
import { MessageSocket, UnreadableMessageError } from "./message-socket.ts";
import type { FromRelay, SessionTraffic, ToRelay } from "./messages.ts";

/** Rejects once the host is gone. */
export async function relay({ relayTo, sessions }: RelayBoot, application: MessagePort): Promise<never> {
  const { path, token, temporaryDirectory, version, pid } = relayTo;
  const socket = new Socket().on("error", () => {});
  const closed = new Promise((resolve) => socket.once("close", resolve));
  const connect = (path: string): Promise<unknown> => once(socket.connect(path), "connect").catch(() => {});
  await withSocketPath(path, connect, temporaryDirectory);
  socket.setTimeout(GREETING_MS, () => socket.destroy()).once("data", () => socket.setTimeout(0));
  socket.write(greetingOf(token, version));
  forward(socket, version, sessions, application);
  await closed;
  if (socket.errored instanceof UnreadableMessageError) {
    throw new DataDirLockedError(
      `Process ${pid} hosts the peer, and its messages cannot be read here (${socket.errored.message}). ` +
        "Run it on the same release of Pocketzoo as this one.",
    );
  }
  throw new PeerClosedError("The process that hosted this peer has gone, and another is taking over. Try again.");
}

function forward(socket: Socket, version: AttachVersion, sessions: MessagePort, application: MessagePort): void {
  const leases = new Map<number, SharedLease>();
  const host = new MessageSocket<ToRelay, FromRelay>(socket, version, (message) => {
    if (message.type === "sessions") sessions.postMessage(message.traffic);
    else if (message.type === "lease") leases.get(message.leaseNumber)?.extend(message.deadline);
    else if (message.type === "leaseEnded") leases.delete(message.leaseNumber);
    else application.postMessage(message satisfies ToHost);
  });
  const keepLease = ({ number, details }: Opening<LocalSession>): SessionTraffic => {
    leases.set(number, new SharedLease(details.lease));
    return { number, details: { leaseNumber: number, identities: details.identities } };
  };
  application.on("message", (call: Call) => host.send({ type: "call", ...call }));
  sessions.on("message", (message: string | ArrayBuffer | Opening<LocalSession>) => {
    const traffic = typeof message === "object" && "number" in message ? keepLease(message) : message;
    host.send({ type: "sessions", traffic, processClockMs: processClockMs() });
  });
}
