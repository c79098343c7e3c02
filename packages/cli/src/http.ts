import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { ListenError, type Peer } from "@pocketzoo/peer";
import { createHttpHandler } from "@pocketzoo/peer/http";
import type { Address } from "@pocketzoo/utilities";

const CONNECTIONS_MAX = 1000;

/** Serves the peer's HTTP handler for as long as the peer runs, and resolves with the port. */
export async function serveHttp(peer: Peer, { host, port }: Address, names: readonly string[]): Promise<number> {
  const server = createServer(createHttpHandler(peer, { allowedHosts: [host, ...names] }));
  server.maxConnections = CONNECTIONS_MAX;
  peer.once("close", () => server.close().closeAllConnections());
  await once(server.listen(port, host), "listening").catch((error: Error) => {
    throw new ListenError(`Cannot serve HTTP (${error.message}). Give --http another address.`);
  });
  // The peer alone keeps the process alive, even if it closed before this server was made.
  return (server.unref().address() as AddressInfo).port;
}
