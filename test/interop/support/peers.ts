import type { TestContext } from "node:test";
import { type Client, type ConnectOptions, connect } from "@pocketzoo/client";
import { type PeerOptions, startPeer } from "@pocketzoo/peer";

/** A peer that is alone, in memory, and serves TCP clients until the test ends. */
export async function soloPeer(t: TestContext, options: PeerOptions = {}) {
  const peer = await startPeer({ memory: options.dataDir === undefined, clientPort: 0, ...options });
  t.after(() => peer.close());
  await peer.ready();
  return { peer, port: peer.clientPort as number };
}

export async function tcpClient(t: TestContext, port: number | undefined, options?: ConnectOptions): Promise<Client> {
  const client = await connect(`127.0.0.1:${port}`, { closeTimeoutMs: 100, ...options });
  t.after(() => client.close());
  return client;
}
