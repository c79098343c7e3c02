import { once } from "node:events";
import type { Server } from "node:net";
import type { Address } from "@pocketzoo/utilities";
import { formatAddress, InvalidOptionError, PocketzooError } from "@pocketzoo/utilities";

const ACCEPT_BACKLOG = 4096;

/** A port is taken, or the address is not this machine's. */
export class ListenError extends PocketzooError {
  static override readonly code = "LISTEN";
}

/** An absent host means every interface. */
export type Listening = Pick<Address, "port"> & Partial<Pick<Address, "host">>;

export function listeningOn(host: string, port: number): Listening {
  return host === "*" ? { port } : { host: host === "localhost" ? "127.0.0.1" : host, port };
}

interface Listener {
  /** Who connects, for messages. */
  readonly whom: string;
  readonly create: () => Server;
  readonly socketsMax: number;
  log(level: "warn", message: string): void;
}

/** Unless exclusive, the socket would be shared among the workers of node:cluster. */
export async function listen({ host, port }: Listening, { whom, create, socketsMax, log }: Listener): Promise<Server> {
  let server: Server;
  try {
    server = create();
  } catch (error) {
    throw new InvalidOptionError(
      `The key or certificate for ${whom} cannot be used (${(error as Error).message}). Give them as PEM.`,
    );
  }
  server.maxConnections = socketsMax;
  await once(server.listen({ host, port, backlog: ACCEPT_BACKLOG, exclusive: true }), "listening").catch(
    ({ code }: NodeJS.ErrnoException) => {
      const remedy =
        code === "EADDRINUSE"
          ? "The port is in use: stop what holds it, or choose another."
          : "Choose a port and an address that this machine may use.";
      throw new ListenError(
        `Cannot listen for ${whom} on ${formatAddress({ host: host ?? "*", port })} (${code}). ${remedy}`,
      );
    },
  );
  return server.on("error", (error) => log("warn", `Could not accept one of the ${whom}: ${error.message}`));
}
