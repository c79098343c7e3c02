import { InvalidOptionError } from "@pocketzoo/protocol";
import { MEMBERS_MAX } from "../logic/reconfig-request.ts";
import { PEER_ID_MAX, parseAddress } from "../logic/server-lines.ts";
import type {
  CommonOptions,
  EnsembleOptions,
  LimitOptions,
  MemberOptions,
  PeerOptions,
  TlsOptions,
} from "./options.ts";

/** Throws unless `value` suits the option `name`. Values are never quoted, since some are secret. */
type Rule = (value: unknown, name: string) => void;
type Rules<Options> = Record<keyof Options, Rule>;

function must(be: string, holds: (value: unknown) => boolean): Rule {
  return (value, name) => {
    if (!holds(value)) throw new InvalidOptionError(`${name} must be ${be}.`);
  };
}

function integer(min: number, max = 2 ** 31 - 1): Rule {
  return must(
    `a whole number from ${min} to ${max}`,
    (value) => Number.isInteger(value) && (value as number) >= min && (value as number) <= max,
  );
}

function oneOf(...choices: string[]): Rule {
  return must(`one of "${choices.join('", "')}"`, (value) => choices.includes(value as string));
}

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const text = must("a string that is not empty", isText);
const flag = must("true or false", (value) => typeof value === "boolean");
const port = integer(0, 65_535);
const address = must('"host:port", with an IPv6 host in brackets', (value) => isText(value) && !!parseAddress(value));
const pem = must(
  "the contents of a PEM file, not its path",
  (value) => (isText(value) || value instanceof Uint8Array) && Buffer.from(value).includes("-----BEGIN"),
);

function object(rules: Record<string, Rule>, ...required: string[]): Rule {
  return (value, name) => {
    if (!isRecord(value)) throw new InvalidOptionError(`${name || "The options"} must be an object.`);
    const prefix = name && `${name}.`;
    for (const key of new Set([...Object.keys(value), ...required])) {
      if (!Object.hasOwn(rules, key)) {
        throw new InvalidOptionError(
          `There is no option ${prefix}${key}. The options are ${Object.keys(rules).join(", ")}.`,
        );
      }
      if (value[key] !== undefined || required.includes(key)) rules[key]?.(value[key], prefix + key);
    }
  };
}

const TLS: Rules<TlsOptions> = { key: pem, cert: pem, ca: pem, passphrase: text };
const MEMBER: Rules<MemberOptions> = { address, role: oneOf("voter", "observer"), clientAddress: address };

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
};

const COMMON: Rules<CommonOptions> = {
  dataDir: text,
  memory: flag,
  clientPort: port,
  clientHost: text,
  secureClientPort: port,
  secureClientHost: text,
  clientTls: object({ ...TLS, clientAuth: oneOf("need", "want", "none") }, "key", "cert"),
  failureTimeoutMs: integer(50),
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
    "true, false or a list of schemes",
    (value) => typeof value === "boolean" || isTexts(value),
  ),
  skipAcl: flag,
  enforceQuota: flag,
  ttlNodes: flag,
  limits: object(LIMITS),
  logger: must(
    "an object with debug, info, warn and error methods, such as console or a pino logger",
    (value) =>
      isRecord(value) && ["debug", "info", "warn", "error"].every((level) => typeof value[level] === "function"),
  ),
};

const peers: Rule = (value, name) => {
  must('an object such as { 1: "host:2888" }', isRecord)(value, name);
  const entries = Object.entries(value as object);
  must(`a list of 1 to ${MEMBERS_MAX} peers`, () => entries.length > 0 && entries.length <= MEMBERS_MAX)(value, name);
  for (const [id, member] of entries) validateMember(String(Number(id)) === id ? Number(id) : id, member);
};

export function validateMember(id: unknown, member: unknown): void {
  integer(0, PEER_ID_MAX)(id, `The peer id ${JSON.stringify(id)}`);
  (isRecord(member) ? object(MEMBER, "address") : address)(member, `peers.${id}`);
}

const PEER: Rules<PeerOptions> = {
  ...COMMON,
  id: integer(0, PEER_ID_MAX),
  peers,
  dataLogDir: text,
  listenHost: text,
  secret: must("a string of at least 16 characters", (value) => isText(value) && value.length >= 16),
  peerTls: object(TLS, "key", "cert", "ca"),
};

const ENSEMBLE: Rules<EnsembleOptions> = { ...COMMON, size: integer(1, 15), observers: integer(0, 15) };

export function validatePeerOptions(options: unknown): void {
  object(PEER)(options, "");
}

export function validateEnsembleOptions(options: unknown): void {
  object(ENSEMBLE)(options, "");
}
