import { CLIENT_RULES, type ClientOptions, resolveOptions } from "@pocketzoo/client";
import { OPTION_RULES } from "@pocketzoo/replication/internals";
import { TLS_RULES } from "@pocketzoo/transport";
import {
  anything,
  flag,
  integer,
  isRecord,
  isText,
  isTexts,
  must,
  object,
  oneOf,
  type Rules,
  text,
  validateOptions,
} from "@pocketzoo/utilities";
import type { CommonOptions, Credentials, EnsembleOptions, JoinOptions, LimitOptions, PeerOptions } from "./options.ts";

const SCHEMES = ["digest", "ip", "sasl", "x509"];

const port = integer(0, 65_535);
const tlsVersion = oneOf("TLSv1.2", "TLSv1.3");

const LIMITS: Rules<LimitOptions> = {
  requestBytesMax: integer(1024, 16 * 1024 * 1024),
  connectionsMax: integer(1),
  connectionsPerAddressMax: integer(1),
  pendingRequestsMax: integer(1),
  unsentBytesMax: integer(2 * 1024 * 1024),
  handshakeTimeoutMs: integer(1),
  pathDepthMax: integer(1),
  multiOperationsMax: integer(1),
  watchesPerClientMax: integer(1),
  treeBytesMax: integer(1024 * 1024, 2 ** 40),
  historyBytesMax: integer(64 * 1024, 2 ** 32),
};

const COMMON: Rules<CommonOptions> = {
  ...OPTION_RULES.base,
  clientPort: port,
  clientHost: text,
  secureClientPort: port,
  secureClientHost: text,
  clientTls: object(
    {
      ...TLS_RULES,
      clientAuth: oneOf("need", "want", "none"),
      ciphers: text,
      minVersion: tlsVersion,
      maxVersion: tlsVersion,
    },
    "key",
    "cert",
  ),
  minSessionTimeoutMs: integer(1),
  maxSessionTimeoutMs: integer(1),
  maxStallMs: integer(100),
  sweepIntervalMs: integer(1),
  readOnlyMode: flag,
  reconfigEnabled: flag,
  fourLetterWords: must("a list of strings", isTexts),
  superDigest: must(
    '"user:" and the base64 SHA-1 of "user:password"',
    (value) => isText(value) && /^[^:]*:[\w+/]{27}=$/.test(value),
  ),
  saslUsers: must("an object of passwords by user name", (value) => isRecord(value) && isTexts(Object.values(value))),
  requireAuthentication: must(
    `true, false or a list of one or more of ${SCHEMES.join(", ")}`,
    (value) =>
      typeof value === "boolean" ||
      (Array.isArray(value) && value.length > 0 && value.every((each) => SCHEMES.includes(each))),
  ),
  skipAcl: flag,
  enforceQuota: flag,
  ttlNodes: flag,
  audit: must("a function", (value) => typeof value === "function", "a function"),
  reportedTicks: object({ tickTime: integer(1), initLimit: integer(0), syncLimit: integer(0) }),
  limits: object(LIMITS),
};

const PEER: Rules<PeerOptions> = { ...COMMON, ...OPTION_RULES.peerList, ...OPTION_RULES.network };

const JOIN: Rules<JoinOptions> = { ...COMMON, ...OPTION_RULES.network, ...OPTION_RULES.discovery };

const ENSEMBLE: Rules<EnsembleOptions> = { ...COMMON, size: integer(1, 15), observers: integer(0, 15) };

const CREDENTIALS: Rules<Credentials> = { ...OPTION_RULES.credentials, clientTls: object(TLS_RULES, "key", "cert") };

export function validateCredentials(credentials: unknown): void {
  validateOptions(credentials, CREDENTIALS);
}

export function validatePeerOptions(options: unknown): void {
  validateOptions(options, PEER);
}

export function validateJoinOptions(options: unknown): void {
  validateOptions(options, JOIN);
}

export function validateEnsembleOptions(options: unknown): void {
  validateOptions(options, ENSEMBLE);
}

/** The client would check them too, but only after the wait for a quorum. */
export function validateClientOptions(options: ClientOptions, ...extraNames: string[]): void {
  validateOptions(options, { ...CLIENT_RULES, ...Object.fromEntries(extraNames.map((name) => [name, anything])) });
  resolveOptions(options);
}
