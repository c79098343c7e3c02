import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { ignore } from "@pocketzoo/client";
import type { Drops } from "./drops.ts";
import { Tap } from "./tap.ts";

const HOST = "127.0.0.1";

export interface Relay {
  readonly address: string;
  close(): Promise<void>;
}

/** A second way to a peer's client port, with a tap on each connection. It runs on the caller's thread. */
export async function startRelay(peerPort: number, drops: Drops): Promise<Relay> {
  const clients = new Set<Socket>();
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const peer = connect({ host: HOST, port: peerPort, noDelay: true });
    const tap = new Tap(drops);
    clients.add(client);
    client.on("close", () => {
      clients.delete(client);
      peer.destroy();
    });
    client.on("data", (bytes) => tap.noteRequests(bytes)).pipe(peer);
    async function* replies(): AsyncGenerator<Buffer> {
      for await (const bytes of peer) {
        yield tap.filterReplies(bytes);
        if (tap.isCut) return;
      }
    }
    peer.on("error", ignore);
    client.on("error", ignore);
    pipeline(replies, client, () => client.destroy());
  });
  await once(server.listen(0, HOST), "listening");
  return {
    address: `${HOST}:${(server.address() as AddressInfo).port}`,
    async close() {
      for (const client of clients) client.destroy();
      await once(server.close(), "close");
    },
  };
}
