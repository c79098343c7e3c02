import { DataDirectory } from "@pocketzoo/replication/internals";
import { configure } from "../configuration.ts";
import type { JoinOptions } from "../options.ts";
import { Peer } from "../peer.ts";
import { PeerThread } from "../peer-thread.ts";
import { validateJoinOptions } from "../validation.ts";
import { SharedDirectory } from "./shared-directory.ts";
import { SharedPeer } from "./shared-peer.ts";

/**
 * Starts a peer that finds the others through `discover`, or without that runs alone. Resolves when the peer runs,
 * quorum or not.
 *
 * Callers that give the same `dataDir` share one peer. The first hosts it, and another takes over when that one goes. A
 * killed caller's sessions end after their timeout, or at the takeover if it opened them as the host. While the host is
 * stopped, as by SIGSTOP, the others wait, and after 3 s their `status().problem` names it.
 */
export async function joinEnsemble(options: JoinOptions = {}): Promise<Peer> {
  validateJoinOptions(options);
  const configuration = configure(options);
  const { directories } = configuration;
  if (!directories) return new Peer(await PeerThread.start({ configuration }));
  return new Peer(await SharedPeer.start(new SharedDirectory(new DataDirectory(directories), configuration, options)));
}
