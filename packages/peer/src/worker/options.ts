import type { LinkSecurity } from "@pocketzoo/replication/internals";
import type { Certificates, Listening } from "@pocketzoo/transport";

export type ClientAuth = "need" | "want" | "none";

export type TlsVersion = "TLSv1.2" | "TLSv1.3";

/** What stays the same when the certificates are renewed. */
export interface TlsPolicy {
  readonly clientAuth: ClientAuth;
  readonly minVersion?: TlsVersion;
  readonly maxVersion?: TlsVersion;
  readonly ciphers?: string;
}

export interface ClientPortOptions {
  readonly plain: Listening | null;
  readonly secure: (Listening & { readonly certificates: Certificates; readonly policy: TlsPolicy }) | null;
}

/** As bound. */
export interface Ports {
  readonly clientPort: number | undefined;
  readonly secureClientPort: number | undefined;
}

/** Credentials that replace those of the start. What is null or undefined stays. */
export interface Renewal {
  readonly links: LinkSecurity;
  readonly clients?: Certificates | undefined;
}

/** The socket on which a peer's worker serves the others that use its directory. */
export interface AttachPoint {
  readonly path: string;
  /** Hexadecimal. It shows that the caller could read the invitation. */
  readonly token: string;
  /** The application's, since a worker has no environment variables. */
  readonly temporaryDirectory: string;
}
