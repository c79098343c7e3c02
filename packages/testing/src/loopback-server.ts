import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { ignore } from "@pocketzoo/utilities";

export const LOOPBACK = "127.0.0.1";

export interface LoopbackServer {
  readonly port: number;
  readonly address: string;
  /** Also ends its connections. */
  close(): Promise<void>;
}

/** Listens on a free port, on the caller's thread. `serve` must end each socket, since they may be half open. */
export async function listenOnLoopback(serve: (socket: Socket) => void): Promise<LoopbackServer> {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) => {
    sockets.add(socket);
    serve(socket.on("close", () => sockets.delete(socket)).on("error", ignore));
  });
  await once(server.listen(0, LOOPBACK), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    port,
    address: `${LOOPBACK}:${port}`,
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), "close");
    },
  };
}

/** Another socket may take it at any time. */
export async function freePort(): Promise<number> {
  const server = await listenOnLoopback((socket) => socket.destroy());
  await server.close();
  return server.port;
}
