import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import type { Identity } from "@pocketzoo/protocol";
import type { Environment } from "@pocketzoo/replication/internals";
import { type Certificates, type Listening, listen, SocketWire, type Wire } from "@pocketzoo/transport";
import type { Arrival } from "../clients/client-state.ts";
import type { Settings } from "../settings.ts";
import { type ClientLimits, describeLimit } from "../settings.ts";
import type { ClientPortOptions, Ports } from "./options.ts";

const refuse = (wire: Wire): void => wire.close();

/** Listens for clients, over TCP and TLS. */
export class ClientListener {
  accept: (wire: Wire, arrival: Arrival) => void = refuse;
  readonly #servers: Server[] = [];
  #renew: ((certificates: Certificates) => void) | undefined;

  async open({ plain, secure }: ClientPortOptions, limits: ClientLimits, log: Environment["log"]): Promise<Ports> {
    const open = async (whom: string, listening: Listening, create: () => Server): Promise<number> => {
      // The logic refuses and logs at its own limit. This one also covers sockets that are still in a TLS handshake.
      const server = await listen(listening, { whom, create, socketsMax: 2 * limits.connectionsMax, log });
      server.on("drop", (socket) => {
        const limit = describeLimit(limits, "connectionsMax");
        log("warn", `Refused a client: too many connections and handshakes (${limit})`, {
          client: socket?.remoteAddress ?? "",
        });
      });
      this.#servers.push(server);
      return (server.address() as AddressInfo).port;
    };
    const clientPort = plain ? await open("clients", plain, () => createServer(this.#acceptSocket)) : undefined;
    if (!secure) return { clientPort, secureClientPort: undefined };
    const { createClientServer } = await import("./client-tls.ts");
    const create = (): Server => {
      const server = createClientServer(
        secure.certificates,
        secure.policy,
        limits.handshakeTimeoutMs,
        this.#acceptSocket,
      );
      this.#renew = (certificates) => server.setSecureContext({ ...certificates, ...secure.policy });
      return server;
    };
    return { clientPort, secureClientPort: await open("TLS clients", secure, create) };
  }

  /** Connections that are open stay open. */
  renew(certificates: Certificates): void {
    this.#renew?.(certificates);
  }

  close(): void {
    this.accept = refuse;
    for (const server of this.#servers) server.close();
  }

  readonly #acceptSocket = (socket: Socket, proven: Identity[] = []): void => {
    const host = (socket.remoteAddress ?? "").replace(/^::ffff:(?=\d+\.)/, "");
    const remote = { host, port: socket.remotePort ?? 0 };
    this.accept(new SocketWire(socket), { remote, identities: [{ scheme: "ip", id: host }, ...proven] });
  };
}

/** What a member lists in /zookeeper/config: its plain port if it has one. A wildcard host is left for the peer's own. */
export function advertised(
  { plain, secure }: ClientPortOptions,
  ports: Ports,
): NonNullable<Settings["discovery"]>["clients"] {
  const { host } = plain ?? secure ?? {};
  const port = ports.clientPort ?? ports.secureClientPort;
  return port === undefined ? null : { host: host === "0.0.0.0" || host === "::" ? undefined : host, port };
}
