import { type Acl, isData, OPEN_ACL, PASSWORD_BYTES, REQUEST_BYTES_MAX } from "@pocketzoo/protocol";
import {
  abortSignal,
  anything,
  flag,
  InvalidOptionError,
  integer,
  isRecord,
  list,
  must,
  oneOf,
  type Rules,
  timeout,
} from "@pocketzoo/utilities";
import { Chroot } from "./chroot.ts";
import { nodeRuntime, type Runtime } from "./runtime.ts";
import type { WaitOptions } from "./waits.ts";

export interface Credential {
  readonly scheme: string;
  /** For the digest scheme, `user:password`. */
  readonly credential: string | Uint8Array;
}

export interface SaslLogin {
  readonly user: string;
  readonly password: string;
}

export interface SessionKey {
  readonly id: bigint;
  readonly password: Uint8Array;
}

/** `signal` limits the wait for the first connection only. */
export interface ClientOptions extends WaitOptions {
  /** What to ask for; the server decides. A crashed holder's locks last this long. Default 10,000. */
  readonly sessionTimeoutMs?: number | undefined;
  /** How long to try for the first connection; may be `Infinity`. Default 10,000. */
  readonly connectTimeoutMs?: number | undefined;
  /** How long `close()` waits for the server to confirm. Default 2,000. */
  readonly closeTimeoutMs?: number | undefined;
  /** The node that this client sees as `/`. */
  readonly chroot?: string | undefined;
  /** Resumes this session. If it has ended, connecting rejects with `SessionExpiredError`. */
  readonly session?: SessionKey | undefined;
  /** After a session expires, open a new one (the default) or close the client. */
  readonly afterExpiry?: "reopen" | "close" | undefined;
  /** Presented on every connection, before any request. */
  readonly auth?: readonly Credential[] | undefined;
  /** Logs in with SASL DIGEST-MD5 on every connection. */
  readonly sasl?: SaslLogin | undefined;
  /** Accept a server that has no quorum and answers only reads, while looking for a better one. */
  readonly readOnly?: boolean | undefined;
  /** For nodes created with no `acl`, parents and recipes' nodes included. Default: open to everyone. */
  readonly defaultAcl?: Acl | undefined;
  /** A larger request fails with `RequestTooLargeError`. Default 1,048,575, or in-process the peer's own limit. */
  readonly requestBytesMax?: number | undefined;
  /** A longer reply breaks the connection. Default 256 MiB. */
  readonly replyBytesMax?: number | undefined;
  /** Unanswered requests past which new ones fail with `TooManyRequestsError`. Default 1,000,000. */
  readonly pendingRequestsMax?: number | undefined;
  /** As `pendingRequestsMax`, for their total size. Default 256 MiB. */
  readonly pendingBytesMax?: number | undefined;
}

export const CLIENT_RULES: Rules<ClientOptions> = {
  sessionTimeoutMs: integer(1),
  connectTimeoutMs: timeout,
  closeTimeoutMs: integer(1),
  chroot: anything,
  session: must(
    "a bigint id and a 16-byte password. Take both from client.session",
    (value) =>
      isRecord(value) && typeof value.id === "bigint" && (value.password as Uint8Array)?.length === PASSWORD_BYTES,
  ),
  afterExpiry: oneOf("reopen", "close"),
  auth: list,
  sasl: must(
    "a user and a password, both strings",
    (value) => isRecord(value) && typeof value.user === "string" && typeof value.password === "string",
  ),
  readOnly: flag,
  defaultAcl: list,
  requestBytesMax: integer(1),
  replyBytesMax: integer(1),
  pendingRequestsMax: integer(1),
  pendingBytesMax: integer(1),
  signal: abortSignal,
};

type Limits = Record<
  `${"session" | "connect" | "close"}TimeoutMs` | `${"request" | "reply" | "pending"}BytesMax` | "pendingRequestsMax",
  number
>;

const LIMIT_DEFAULTS: Limits = {
  sessionTimeoutMs: 10_000,
  connectTimeoutMs: 10_000,
  closeTimeoutMs: 2_000,
  requestBytesMax: REQUEST_BYTES_MAX,
  replyBytesMax: 256 * 2 ** 20,
  pendingRequestsMax: 1_000_000,
  pendingBytesMax: 256 * 2 ** 20,
};

export interface ClientSettings extends Readonly<Limits> {
  readonly runtime: Runtime;
  readonly chroot: Chroot;
  readonly session: SessionKey | undefined;
  readonly reopens: boolean;
  readonly auth: readonly Credential[];
  readonly sasl: SaslLogin | undefined;
  readonly readOnly: boolean;
  readonly defaultAcl: Acl;
}

export function checkCredential({ scheme, credential }: Credential): Credential {
  if (typeof scheme === "string" && isData(credential)) return { scheme, credential };
  throw new InvalidOptionError('A credential needs a scheme and a value, such as "digest" and "user:password".');
}

/** Fills in the defaults of options that have passed `CLIENT_RULES`. Throws on a bad chroot or credential. */
export function resolveOptions(options: ClientOptions & { readonly runtime?: Runtime | undefined }): ClientSettings {
  const limits = { ...LIMIT_DEFAULTS };
  for (const name of Object.keys(limits) as (keyof Limits)[]) limits[name] = options[name] ?? limits[name];
  const { session, sasl, afterExpiry = "reopen", auth = [], readOnly = false, defaultAcl = OPEN_ACL } = options;
  return {
    ...limits,
    runtime: options.runtime ?? nodeRuntime,
    chroot: new Chroot(options.chroot ?? "/"),
    session,
    reopens: afterExpiry === "reopen",
    auth: auth.map(checkCredential),
    sasl,
    readOnly,
    defaultAcl,
  };
}
