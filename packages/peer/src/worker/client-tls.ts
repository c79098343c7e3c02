/** Loaded only by a peer that serves clients over TLS, since node:tls costs memory and start-up time. */
import { createServer, type Server, type TLSSocket } from "node:tls";
import type { Identity } from "@pocketzoo/protocol";
import type { Certificates } from "@pocketzoo/transport";
import type { TlsPolicy } from "./options.ts";

export function createClientServer(
  certificates: Certificates,
  { clientAuth, ...protocol }: TlsPolicy,
  handshakeTimeoutMs: number,
  accept: (socket: TLSSocket, identities: Identity[]) => void,
): Server {
  const options = {
    ...certificates,
    ...protocol,
    requestCert: clientAuth !== "none",
    rejectUnauthorized: clientAuth === "need",
    handshakeTimeout: handshakeTimeoutMs,
  };
  return createServer(options, (socket) => {
    const subject = socket.authorized ? socket.getPeerX509Certificate()?.subject : undefined;
    // Node lists the name's parts from the top down, a line each; RFC 2253 wants them from the bottom up.
    accept(
      socket,
      subject ? [{ scheme: "x509", id: subject.split("\n").reverse().join(",").replaceAll(" + ", "+") }] : [],
    );
  }).on("tlsClientError", (_, socket) => socket.destroy());
}
