/** The four-letter commands that sum up a peer. Monitoring tools depend on the order and spelling of these lines. */
import { CONFIG_PATH } from "@pocketzoo/protocol";
import type { PeerStatus } from "@pocketzoo/replication";
import { hex, parseAddress } from "@pocketzoo/utilities";
import { measure, type PeerMetrics } from "../metrics.ts";
import type { HostFacts, PeerView } from "../peer-view.ts";
import { lines, pairs, VERSION } from "./text.ts";
import { trafficOf } from "./traffic.ts";

const MODES = { leading: "leader", following: "follower", observing: "observer", looking: "read-only" } as const;
/** ZooKeeper counts the root twice. */
const EXTRA_ROOT = 1;
/** The largest limit, which ZooKeeper writes as 0. */
const UNLIMITED = 2 ** 31 - 1;

function modeOf({ role, members }: PeerStatus): string {
  return role === "leading" && members.length === 1 ? "standalone" : MODES[role];
}

/** `stat` is `srvr` with a list of clients. */
export function srvr(peer: PeerView, clientLines: readonly string[] = []): string {
  const { minMs, averageMs, maxMs, received, sent } = trafficOf(peer);
  const { connections, pendingRequests, znodes, proposalBytes: sizes } = measure(peer);
  const mode = modeOf(peer.replicator.status());
  return lines([
    `Zookeeper version: ${VERSION}`,
    ...clientLines,
    `Latency min/avg/max: ${minMs}/${averageMs}/${maxMs}`,
    `Received: ${received}`,
    `Sent: ${sent}`,
    `Connections: ${connections}`,
    `Outstanding: ${pendingRequests}`,
    `Zxid: ${hex(peer.replicator.applied.zxid)}`,
    `Mode: ${mode}`,
    `Node count: ${znodes + EXTRA_ROOT}`,
    ...(mode === "leader" ? [`Proposal sizes last/min/max: ${sizes.last}/${sizes.min}/${sizes.max}`] : []),
  ]);
}

export function mntr(peer: PeerView): string {
  const status = peer.replicator.status();
  const traffic = trafficOf(peer);
  const metrics = measure(peer);
  const facts = {
    version: VERSION,
    server_state: modeOf(status),
    avg_latency: traffic.averageMs,
    min_latency: traffic.minMs,
    max_latency: traffic.maxMs,
    packets_received: traffic.received,
    packets_sent: traffic.sent,
    num_alive_connections: metrics.connections,
    outstanding_requests: metrics.pendingRequests,
    znode_count: metrics.znodes + EXTRA_ROOT,
    watch_count: metrics.watches,
    ephemerals_count: metrics.ephemerals,
    approximate_data_size: metrics.dataBytes,
    global_sessions: metrics.sessions,
    ...peer.describeHost("process"),
    ...ensembleFacts(status, metrics),
  };
  return lines(pairs(facts, "\t").map((line) => `zk_${line}`));
}

function ensembleFacts({ role, members }: PeerStatus, { proposalBytes }: PeerMetrics): HostFacts {
  if (members.length === 1) return {};
  const phase = role === "looking" ? "election" : "broadcast";
  const facts = {
    peer_state: `${role} - ${phase}`,
    quorum_size: members.filter(({ role }) => role === "voter").length,
  };
  if (role !== "leading") return facts;
  const followers = members.filter(({ state }) => state === "following");
  const observerCount = members.filter(({ state }) => state === "observing").length;
  return {
    ...facts,
    learners: followers.length + observerCount,
    synced_followers: followers.filter(({ isSeated }) => isSeated).length,
    synced_observers: observerCount,
    // A sync is an ordinary entry here, so none ever waits apart from the outstanding requests.
    pending_syncs: 0,
    last_proposal_size: proposalBytes.last,
    max_proposal_size: proposalBytes.max,
    min_proposal_size: proposalBytes.min,
  };
}

export function conf(peer: PeerView): string {
  const { id, tickMs, clients, sessionTimeoutMinMs, sessionTimeoutMaxMs, zab, reportedTicks } = peer.settings;
  const { tickTime = tickMs, syncLimit = zab.failureTicks, initLimit = syncLimit } = reportedTicks;
  const facts = {
    ...peer.describeHost("ports"),
    ...peer.describeHost("directories"),
    tickTime,
    maxClientCnxns: clients.connectionsPerAddressMax === UNLIMITED ? 0 : clients.connectionsPerAddressMax,
    minSessionTimeout: sessionTimeoutMinMs,
    maxSessionTimeout: sessionTimeoutMaxMs,
    serverId: id,
  };
  const self = peer.replicator.status().members.find((member) => member.id === id);
  const address = self && parseAddress(self.address);
  if (!address) return lines(pairs(facts, "="));
  const ensemble = {
    initLimit,
    syncLimit,
    electionAlg: 3,
    electionPort: /:\d+:(\d+)$/.exec(self.address)?.[1] ?? 0,
    quorumPort: address.port,
    peerType: self.role === "voter" ? 0 : 1,
  };
  const membership = peer.tree.data(CONFIG_PATH)?.toString().split("\n") ?? [];
  // The super user can write anything into the config node.
  const listed = membership.filter((line) => /^(server\.\d+|version)=[ -~]*$/.test(line));
  return lines([...pairs({ ...facts, ...ensemble }, "="), "membership: ", ...listed]);
}

export function envi(peer: PeerView): string {
  return lines(["Environment:", ...pairs({ "zookeeper.version": VERSION, ...peer.describeHost("system") }, "=")]);
}

export function dirs(peer: PeerView): string {
  const { dataDirSize = 0, dataLogSize = 0 } = peer.describeHost("directories");
  return lines(pairs({ datadir_size: dataDirSize, logdir_size: dataLogSize }, ": "));
}
