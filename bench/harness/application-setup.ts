import { joinEnsemble, type Peer } from "@pocketzoo/peer";

/** What one of a benchmark's application processes is told when it starts. */
export interface ApplicationSetup<System> {
  readonly system: System;
  readonly host: string;
  /** One for each server or peer. The application's own, if it has one, is at `index`. */
  readonly ports: readonly number[];
  readonly index: number;
  readonly dataDir: string;
  readonly secret: string;
}

export async function startOwnPeer({ host, ports, index, dataDir, secret }: ApplicationSetup<unknown>): Promise<Peer> {
  const discover = ports.map((port) => `${host}:${port}`);
  const peer = await joinEnsemble({ dataDir, discover, address: discover[index], secret });
  await peer.ready();
  return peer;
}
