import { DEFAULT_TREE_SETTINGS, type TreeSettings } from "@pocketzoo/core";
import { ErrorCode, REQUEST_BYTES_MAX } from "@pocketzoo/protocol";
import { DEFAULT_REPLICATION_SETTINGS, type ReplicationSettings } from "@pocketzoo/replication/internals";

const MIB = 1024 * 1024;

export interface ClientLimits {
  /** A larger request closes its connection. From 1 KiB to 16 MiB. Default: 1,048,575. */
  readonly requestBytesMax: number;
  /** TCP connections to one peer. Further ones are closed at once. Default: 20,000. */
  readonly connectionsMax: number;
  /** As `connectionsMax`, for one client address. Default: 10,000. */
  readonly connectionsPerAddressMax: number;
  /** Unanswered requests of one connection. At the limit, the peer stops reading from it. Default: 4,096. */
  readonly pendingRequestsMax: number;
  /** A client that leaves this much of its replies and events unread is cut off. At least 2 MiB. Default: 160 MiB. */
  readonly unsentBytesMax: number;
  /** A connection that has no session by then is closed. Default: 10,000. */
  readonly handshakeTimeoutMs: number;
}

const ZOO_CFG_KEYS = {
  connectionsMax: "maxCnxns",
  connectionsPerAddressMax: "maxClientCnxns",
  requestBytesMax: "jute.maxbuffer",
} as const;

/** For the log, by both of its names. */
export function describeLimit(limits: ClientLimits, name: keyof typeof ZOO_CFG_KEYS): string {
  return `${name} is ${limits[name]}; in zoo.cfg, ${ZOO_CFG_KEYS[name]}`;
}

export interface AuthenticationSettings {
  /** `user:base64(sha1("user:password"))` of the digest identity that passes every ACL. */
  readonly superDigest: string | null;
  /** SASL DIGEST-MD5 passwords by user name, or null to offer no SASL. */
  readonly saslUsers: Readonly<Record<string, string>> | null;
  /** Unless empty, a TCP client needs an identity in one of these schemes. */
  readonly requiredSchemes: readonly string[];
}

/** Under their names in zoo.cfg. */
export interface ReportedTicks {
  readonly tickTime?: number | undefined;
  readonly initLimit?: number | undefined;
  readonly syncLimit?: number | undefined;
}

export interface Settings extends ReplicationSettings {
  readonly sessionTimeoutMinMs: number;
  readonly sessionTimeoutMaxMs: number;
  readonly maxStallMs: number;
  readonly sweepIntervalMs: number;
  readonly readOnlyMode: boolean;
  readonly reconfigEnabled: boolean;
  /** The four-letter words to answer beside those always answered; "*" stands for all. */
  readonly fourLetterWords: readonly string[];
  readonly reportedTicks: ReportedTicks;
  /** Null for a share of the memory that the process may use. */
  readonly treeBytesMax: number | null;
  /** Of the changes kept for feeds. Null for a default that fits the memory. */
  readonly historyBytesMax: number | null;
  readonly authentication: AuthenticationSettings;
  readonly clients: ClientLimits;
  readonly tree: TreeSettings;
}

/** Why this peer takes no change of members, if it takes none. */
export function reconfigRefusalOf({ id, members, reconfigEnabled }: Settings): ErrorCode | undefined {
  if (!reconfigEnabled) return ErrorCode.reconfigDisabled;
  const isStandalone = members.some((member) => member.id === id && member.address === "");
  return isStandalone ? ErrorCode.unimplemented : undefined;
}

export const DEFAULT_SETTINGS: Omit<Settings, "id" | "members"> = {
  ...DEFAULT_REPLICATION_SETTINGS,
  sessionTimeoutMinMs: 1000,
  sessionTimeoutMaxMs: 120_000,
  leaseMsMax: 120_000,
  maxStallMs: 30_000,
  sweepIntervalMs: 10_000,
  readOnlyMode: false,
  reconfigEnabled: true,
  fourLetterWords: [],
  reportedTicks: {},
  treeBytesMax: null,
  historyBytesMax: null,
  authentication: { superDigest: null, saslUsers: null, requiredSchemes: [] },
  clients: {
    requestBytesMax: REQUEST_BYTES_MAX,
    connectionsMax: 20_000,
    connectionsPerAddressMax: 10_000,
    pendingRequestsMax: 4096,
    unsentBytesMax: 160 * MIB,
    handshakeTimeoutMs: 10_000,
  },
  tree: DEFAULT_TREE_SETTINGS,
};
