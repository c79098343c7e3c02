import { isIP } from "node:net";
import { resolve } from "node:path";
import { certificatesOf, listeningOn } from "@pocketzoo/transport";
import { type Address, callSafely, formatAddress, isLoopback, parseAddress, requireOption } from "@pocketzoo/utilities";
import { type Member, NO_ID, type PeerId, votersOf } from "@pocketzoo/zab";
import type { LogFields, LogLevel } from "../logic/environment.ts";
import { DEFAULT_REPLICATION_SETTINGS, type ReplicationSettings, withDiscovery } from "../logic/settings.ts";
import type { Directories } from "../node/disk/messages.ts";
import type { LinkOptions, LinkSecurity } from "../node/network/options.ts";
import { addressesOf, configureDiscovery, type DiscoveryConfiguration, type DiscoveryOptions } from "./discover.ts";
import type { BaseOptions, Logger, MemberOptions, NetworkOptions, PeerListOptions } from "./options.ts";

/** A log in memory is memory, so it is compacted sooner. */
const MEMORY_SNAPSHOT_LOG_BYTES = 8 * 1024 * 1024;

type Options = BaseOptions & NetworkOptions & PeerListOptions & DiscoveryOptions;
type Networking = Pick<ReplicaConfiguration, "settings" | "links" | "discover">;

/** Options with their defaults filled in and checked against each other. */
export interface ReplicaConfiguration {
  readonly settings: ReplicationSettings;
  readonly links: LinkOptions;
  readonly discover: DiscoveryConfiguration["source"] | undefined;
  /** Null in memory. */
  readonly directories: Directories | null;
  readonly logger: Logger | undefined;
}

export function configureReplica(options: Options, given?: readonly Member[]): ReplicaConfiguration {
  const { dataDir, dataLogDir = dataDir, memory = false, logger } = options;
  requireOption(
    dataDir !== undefined || memory,
    "Give a dataDir to keep the data in, or say memory: true to keep nothing.",
  );
  requireOption(!memory || dataLogDir === undefined, "Give either a dataDir or memory: true, not both.");
  const directories = dataDir && dataLogDir ? { dataDir: resolve(dataDir), dataLogDir: resolve(dataLogDir) } : null;
  const discovery = configureDiscovery(options, failureTimeoutOf(options));
  return {
    ...(discovery ? discovering(options, discovery) : listed(options, given ?? membersOf(options))),
    directories,
    logger,
  };
}

export function toMember(id: number, member: string | MemberOptions): Member {
  const { address, role = "voter", clientAddress = null } = typeof member === "string" ? { address: member } : member;
  return { id, role, address, clientAddress };
}

export function securityOf({ secret, peerTls }: NetworkOptions): LinkSecurity {
  if (peerTls) return { certificates: certificatesOf(peerTls), ciphers: peerTls.ciphers };
  return secret ? { secrets: [secret].flat() } : null;
}

export function logTo(
  logger: Logger | undefined,
  id: PeerId,
  level: LogLevel,
  message: string,
  fields?: LogFields,
): void {
  if (logger) callSafely("The logger", () => logger[level]({ id, ...fields }, message));
}

function listed(options: Options, members: readonly Member[]): Networking {
  const { id = 1 } = options;
  const self = members.find((member) => member.id === id);
  requireOption(self, `peers must list this peer too, but has no id ${id}.`);
  const others = members.flatMap(({ address }) => parseAddress(address) ?? []);
  const links = linksOf(options, parseAddress(self.address), others);
  return { settings: settingsOf(options, id, members), links, discover: undefined };
}

function discovering(options: Options, { source, own, settings }: DiscoveryConfiguration): Networking {
  requireOption(options.id === undefined && !options.peers, "Give either discover, or an id and peers, not both.");
  return {
    settings: withDiscovery(settingsOf(options, NO_ID, []), settings),
    links: linksOf(options, own, addressesOf(source)),
    discover: source,
  };
}

function membersOf({ id, peers }: Options): Member[] {
  if (!peers) return [toMember(id ?? 1, "")];
  requireOption(id !== undefined, "Give the id that this peer has in peers.");
  const members = Object.entries(peers).map(([key, member]) => toMember(Number(key), member));
  const addresses = members.map(({ address }) => formatAddress(parseAddress(address) as Address));
  const shared = addresses.find((address, index) => addresses.indexOf(address) !== index);
  requireOption(!shared, `Two peers have the address ${shared}. Give each its own port.`);
  requireOption(votersOf(members).length > 0, "peers has only observers. At least one must be a voter.");
  return members;
}

function failureTimeoutOf({ failureTimeoutMs }: Options): number {
  const { tickMs, zab } = DEFAULT_REPLICATION_SETTINGS;
  return failureTimeoutMs ?? tickMs * zab.failureTicks;
}

function settingsOf(options: Options, id: number, members: readonly Member[]): ReplicationSettings {
  const defaults = DEFAULT_REPLICATION_SETTINGS;
  const failureTimeoutMs = failureTimeoutOf(options);
  const tickMs = Math.min(defaults.tickMs, Math.ceil(failureTimeoutMs / defaults.zab.failureTicks));
  const zab = {
    ...defaults.zab,
    ...(options.memory ? { snapshotLogBytes: MEMORY_SNAPSHOT_LOG_BYTES } : {}),
    failureTicks: Math.ceil(failureTimeoutMs / tickMs),
  };
  return { ...defaults, id, members, tickMs, zab };
}

function linksOf(options: Options, own: Address | undefined, others: readonly Address[]): LinkOptions {
  const { secret, peerTls } = options;
  requireOption(
    own || options.listenPort === undefined,
    "listenPort needs discover or peers: this peer listens for no others.",
  );
  // A name's address may change while the peer runs, and a mapped port's address is not this machine's.
  const isMapped = options.listenPort !== undefined;
  const listenHost =
    own && (options.listenHost ?? (isLoopback(own.host) || (isIP(own.host) && !isMapped) ? own.host : "*"));
  const hosts = [...others.map(({ host }) => host), listenHost];
  const exposed = hosts.find((host) => host !== undefined && !isLoopback(host));
  requireOption(!secret || !peerTls, "Give either a secret or peerTls, not both.");
  requireOption(
    secret || peerTls || exposed === undefined,
    `Peer links would reach beyond loopback (${exposed}). Give every peer the same secret, or certificates in peerTls.`,
  );
  return {
    listening: own && listenHost ? listeningOn(listenHost, options.listenPort ?? own.port) : null,
    security: securityOf(options),
  };
}
