import type { CipherOptions, TlsOptions } from "@pocketzoo/transport";
import { TLS_RULES } from "@pocketzoo/transport";
import {
  flag,
  integer,
  isRecord,
  isText,
  must,
  object,
  oneOf,
  parseAddress,
  type Rule,
  type Rules,
  text,
} from "@pocketzoo/utilities";
import type { LogLevel } from "../logic/environment.ts";
import { MEMBERS_MAX, PEER_ID_MAX } from "../logic/settings.ts";

export const SECRETS_MAX = 4;

/** pino and `console` both fit. */
export type Logger = Record<LogLevel, (fields: object, message: string) => void>;

export interface MemberOptions {
  /** `host:port`, where it listens for the other peers. */
  address: string;
  /** An observer serves clients, but neither votes nor counts towards a quorum. Default: "voter". */
  role?: "voter" | "observer";
  /** `host:port`, to list in /zookeeper/config. Curator switches to the addresses that it finds there. */
  clientAddress?: string;
}

/** What every replica takes, however it finds the others. */
export interface BaseOptions {
  /** Where the data lives. It is created if need be. Give this, or `memory: true`. */
  dataDir?: string;
  /** Keep nothing on disk, so that a stopped peer counts as a lost disk. Default: false. */
  memory?: boolean;
  /**
   * Silence after which a peer counts as gone. A crash that closes its links is noticed at once. At least 50. Default:
   * 1,000.
   */
  failureTimeoutMs?: number;
  /**
   * `info` tells of changes of role, `warn` of what was turned away and why, and `error` of damaged data or why the
   * peer stopped. Default: nothing is logged.
   */
  logger?: Logger;
}

/** For a replica that links with others over a network. */
export interface NetworkOptions {
  /** A separate directory for the log. Default: `dataDir`. */
  dataLogDir?: string;
  /** Where to listen for peers. Default: this peer's address if that is an IP address or loopback, else "*". */
  listenHost?: string;
  /** The port to listen on, if the others reach it at another, as with `docker -p`. `listenHost` is then "*" by default. */
  listenPort?: number | undefined;
  /**
   * Encrypts and authenticates peer links, which beyond loopback need this or `peerTls`. At least 16 characters. Given
   * lists, of up to 4, two peers need one in common.
   */
  secret?: string | readonly string[] | undefined;
  /**
   * Mutual certificates for peer links, instead of a secret. Each must name its peer's host. It needs a `ca`, and
   * `ciphers` narrows the TLS 1.3 suites.
   */
  peerTls?: TlsOptions & CipherOptions;
}

export interface PeerListOptions {
  /** This peer's key in `peers`. Default: 1, for a peer that is alone. */
  id?: number;
  /** Every peer by id, this one included. They found the ensemble; after that, reconfiguration changes it. */
  peers?: Readonly<Record<number, string | MemberOptions>>;
}

export const address: Rule = must(
  '"host:port", with an IPv6 host in brackets',
  (value) => isText(value) && !!parseAddress(value),
);
const secret = must("a string of at least 16 characters", (value) => isText(value) && value.length >= 16, "a string");
const secrets: Rule = (value, name) => {
  if (!Array.isArray(value)) return secret(value, name);
  must(`a list of 1 to ${SECRETS_MAX} secrets`, () => value.length > 0 && value.length <= SECRETS_MAX)(value, name);
  for (const [index, each] of value.entries()) secret(each, `${name}[${index}]`);
};
const linkCiphers = must(
  'a list with a TLS 1.3 suite, such as "TLS_AES_256_GCM_SHA384": peer links use no older version',
  (value) => isText(value) && /(^|:)TLS_/.test(value),
);
const MEMBER_RULES: Rules<MemberOptions> = { address, role: oneOf("voter", "observer"), clientAddress: address };

export const BASE_RULES: Rules<BaseOptions> = {
  dataDir: text,
  memory: flag,
  failureTimeoutMs: integer(50),
  logger: must(
    "an object with debug, info, warn and error methods, such as console or a pino logger",
    (value) =>
      isRecord(value) && ["debug", "info", "warn", "error"].every((level) => typeof value[level] === "function"),
  ),
};

export const NETWORK_RULES: Rules<NetworkOptions> = {
  dataLogDir: text,
  listenHost: text,
  listenPort: integer(1, 65_535),
  secret: secrets,
  peerTls: object({ ...TLS_RULES, ciphers: linkCiphers }, "key", "cert", "ca"),
};

const peers: Rule = (value, name) => {
  must('an object such as { 1: "host:2888" }', isRecord)(value, name);
  const entries = Object.entries(value as object);
  must(`a list of 1 to ${MEMBERS_MAX} peers`, () => entries.length > 0 && entries.length <= MEMBERS_MAX)(value, name);
  for (const [id, member] of entries) validateMember(String(Number(id)) === id ? Number(id) : id, member);
};

export const PEER_LIST_RULES: Rules<PeerListOptions> = { id: integer(0, PEER_ID_MAX), peers };

export function validateMember(id: unknown, member: unknown): void {
  integer(0, PEER_ID_MAX)(id, `The peer id ${JSON.stringify(id)}`);
  (isRecord(member) ? object(MEMBER_RULES, "address") : address)(member, `peers.${id}`);
}
