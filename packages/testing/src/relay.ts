import { connect } from "node:net";
import { pipeline } from "node:stream";
import { ignore } from "@pocketzoo/utilities";
import { LOOPBACK, type LoopbackServer, listenOnLoopback } from "./loopback-server.ts";
import type { ReplyDrops } from "./reply-drops.ts";
import { ReplyFilter } from "./reply-filter.ts";

/** A TCP proxy for a peer's client port, with a reply filter on each connection. */
export function startRelay(peerPort: number, drops: ReplyDrops): Promise<LoopbackServer> {
  return listenOnLoopback((client) => {
    const peer = connect({ host: LOOPBACK, port: peerPort, noDelay: true });
    const filter = new ReplyFilter(drops);
    client.on("close", () => peer.destroy());
    client.on("data", (bytes) => filter.noteRequests(bytes)).pipe(peer);
    async function* replies(): AsyncGenerator<Buffer> {
      for await (const bytes of peer) {
        yield filter.filterReplies(bytes);
        if (filter.hasDropped) return;
      }
    }
    peer.on("error", ignore);
    pipeline(replies, client, () => client.destroy());
  });
}
