/** Peers and clients in the test's own process, which end with the test. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { type Client, connect } from "@pocketzoo/client";
import { type Peer, type PeerOptions, startPeer } from "@pocketzoo/peer";
import { reserveAddresses } from "./ports.ts";
import { PATIENCE_MS, until } from "./until.ts";

export const PATIENTLY = { timeoutMs: PATIENCE_MS };

const directories: string[] = [];
process.on("exit", () => {
  for (const directory of directories) rmSync(directory, { recursive: true, force: true });
});

export function scratchDirectory() {
  directories.push(mkdtempSync(join(tmpdir(), "pocketzoo-")));
  return directories.at(-1);
}

export async function closing<Resource extends { close(): unknown }>(t: TestContext, opening: Promise<Resource>) {
  const resource = await opening;
  t.after(() => resource.close());
  return resource;
}

export function tcpClient(t: TestContext, ...peers: Peer[]) {
  return closing(t, connect(peers.map(({ clientPort }) => `127.0.0.1:${clientPort}`).join(",")));
}

/** Fills with the causes of the client's lost connections. */
export function lossesOf(client: Client) {
  const losses: Error[] = [];
  client.on("suspended", (cause) => losses.push(cause));
  return losses;
}

export function recordingLogger() {
  const lines: string[] = [];
  const record = (fields: object, message: string) => void lines.push(`${message} ${JSON.stringify(fields)}`);
  return {
    lines,
    logger: { debug: record, info: record, warn: record, error: record },
    logged: (pattern: RegExp) => until(`${pattern} is logged`, () => lines.find((line) => pattern.test(line))),
  };
}

/** Ready, durable peers that can be closed and started one by one. Peer N is at index N - 1. */
export async function startGroup(t: TestContext, size: number, common: PeerOptions = {}) {
  const [root, addresses] = [scratchDirectory(), await reserveAddresses(size)];
  const dataDirOf = (id: number) => join(root, `peer-${id}`);
  const peers: Peer[] = [];
  const start = async (id: number, options: PeerOptions = {}) => {
    const starting = startPeer({ id, peers: addresses, dataDir: dataDirOf(id), ...common, ...options });
    peers[id - 1] = await closing(t, starting);
    return peers[id - 1];
  };
  await Promise.all(Object.keys(addresses).map((id) => start(Number(id))));
  await Promise.all(peers.map((peer) => peer.ready(PATIENTLY)));
  return { peers, addresses, start, dataDirOf };
}
