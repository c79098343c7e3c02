/** Loaded only by a peer that uses TLS, since node:tls costs memory and start-up time. */
import type { Server } from "node:net";
import {
  checkServerIdentity,
  connect,
  createServer,
  type SecureContextOptions,
  type TLSSocket,
  type Server as TlsServer,
} from "node:tls";
import type { Wire } from "@pocketzoo/transport";
import { SocketWire } from "@pocketzoo/transport";
import { type Address, formatAddress, InvalidOptionError, type Lookup, monotonicMs } from "@pocketzoo/utilities";
import { certificateFault } from "./certificate-check.ts";
import type { CertificateSecurity, LinkSecurity, SecretSecurity } from "./options.ts";
import { KeyChooser, keysOf, type SharedKey } from "./shared-keys.ts";

const LINK_HANDSHAKE_MS = 3000;
const REPORT_INTERVAL_MS = 60_000;
const REPORTS_PER_INTERVAL_MAX = 256;
/** A pre-shared key is tied to one hash function, SHA-256 by default. */
const PSK_OPTIONS = { minVersion: "TLSv1.3", ciphers: "TLS_AES_128_GCM_SHA256" } as const;
/** These runtimes ignore `pskCallback`. */
const WITHOUT_PSK = ["Bun", "Deno"];
/** Left to reject a certificate by itself, Node would close the socket before its address could be logged. */
const SERVER_OPTIONS = { rejectUnauthorized: false, handshakeTimeout: LINK_HANDSHAKE_MS } as const;

type Refuse = (host: string, reason: string) => void;

export interface SecureLinks<Security = NonNullable<LinkSecurity>> {
  /** Rejects if no link could ever be made, and warns if that depends on the other peers. */
  check(warn: (message: string) => void): Promise<void>;
  /** Only authenticated sockets are handed over. `refuse` hears of one host and cause at most once a minute. */
  createServer(accept: (wire: Wire) => void, refuse: Refuse): Server;
  /** Nothing written is sent, and nothing is read, before the other side is authenticated. */
  connect(address: Address, lookup: Lookup, otherHosts: readonly string[]): TLSSocket;
  /** For later handshakes, in both directions. It must be of the same kind as the first. */
  renew(security: Security): void;
}

export function secureLinks(security: NonNullable<LinkSecurity>): SecureLinks {
  return "secrets" in security ? secretLinks(security) : certificateLinks(security);
}

function secretLinks(security: SecretSecurity): SecureLinks<SecretSecurity> {
  const runtime = WITHOUT_PSK.find((name) => name.toLowerCase() in process.versions);
  if (runtime) {
    throw new InvalidOptionError(
      `A secret needs TLS with pre-shared keys, which ${runtime} lacks. Link the peers with certificates, or use Node.js.`,
    );
  }
  const prepare = ({ secrets }: SecretSecurity) => {
    const keys = keysOf(secrets);
    return { keys, outgoing: new KeyChooser(keys) };
  };
  let current = prepare(security);
  return {
    async check() {},
    renew(renewed) {
      current = prepare(renewed);
    },
    createServer(accept, refuse) {
      const report = refusalReporter("secret", refuse);
      // A key that is not known here fails as any wrong key does.
      const pskCallback = (_: TLSSocket, identity: string): Buffer =>
        ((current.keys.find((key) => key.identity === identity) ?? current.keys[0]) as SharedKey).psk;
      return createServer({ ...SERVER_OPTIONS, ...PSK_OPTIONS, pskCallback }, (socket) =>
        accept(new SocketWire(socket)),
      ).on("tlsClientError", (error: NodeJS.ErrnoException, socket) => {
        if (isRejection(error)) report(socket, error.code);
        socket.destroy();
      });
    },
    connect(address, lookup) {
      const attempt = current.outgoing.attempt(formatAddress(address));
      const options = {
        ...PSK_OPTIONS,
        pskCallback: () => attempt.key,
        // Node asks this only of a server that ignored the key and showed a certificate instead.
        checkServerIdentity: () => new Error("it offered a certificate instead of the secret"),
      };
      return connect({ ...address, ...options, lookup, rejectUnauthorized: true })
        .once("secureConnect", attempt.succeeded)
        .prependOnceListener("error", (error: NodeJS.ErrnoException) => {
          if (!isRejection(error)) return;
          error.message = attempt.failed() ? mismatch("secret", error) : "it lacks one of the secrets; trying the next";
        });
    },
  };
}

function certificateLinks(security: CertificateSecurity): SecureLinks<CertificateSecurity> {
  const prepare = ({ certificates, ciphers }: CertificateSecurity): SecureContextOptions => ({
    ...certificates,
    ciphers,
    minVersion: "TLSv1.3",
  });
  let current = prepare(security);
  let server: TlsServer | undefined;
  return {
    async check(warn) {
      const fault = await certificateFault(security);
      if (fault?.isCertain) throw new InvalidOptionError(fault.message);
      if (fault) warn(fault.message);
    },
    renew(renewed) {
      current = prepare(renewed);
      server?.setSecureContext(current);
    },
    createServer(accept, refuse) {
      const report = refusalReporter("certificate", refuse);
      server = createServer({ ...SERVER_OPTIONS, ...current, requestCert: true }, (socket) => {
        if (socket.authorized) return accept(certifiedWire(socket));
        report(socket, socket.authorizationError);
        socket.destroy();
      });
      return server.on("tlsClientError", (error: NodeJS.ErrnoException, socket) => {
        if (isRejection(error)) report(socket, error.code);
        socket.destroy();
      });
    },
    connect: (address, lookup, otherHosts) =>
      connect({
        ...address,
        ...current,
        lookup,
        rejectUnauthorized: true,
        checkServerIdentity: (host, certificate) =>
          otherHosts.some((other) => !checkServerIdentity(other, certificate))
            ? undefined
            : checkServerIdentity(host, certificate),
      }).prependOnceListener("error", (error: NodeJS.ErrnoException) => {
        if (isRejection(error)) error.message = mismatch("certificate", error);
      }),
  };
}

function mismatch(credential: string, { code }: NodeJS.ErrnoException): string {
  return `TLS failed: check that both peers have the same ${credential} setting (${code})`;
}

function refusalReporter(credential: string, refuse: Refuse): (socket: TLSSocket, cause: unknown) => void {
  const isNews = newsFilter();
  return (socket, cause) => {
    const host = socket.remoteAddress ?? "a socket that has closed";
    if (isNews(`${host} ${cause}`)) refuse(host, `it did not prove this ensemble's ${credential} (${cause})`);
  };
}

/**
 * TLS itself said no, which a pending write hears as EPROTO. A reset or a timeout says nothing about credentials: a paused
 * peer or a port probe causes those.
 */
function isRejection({ code = "" }: NodeJS.ErrnoException): boolean {
  return code === "EPROTO" || code.startsWith("ERR_SSL");
}

/** Passes each key once an interval, since a peer that is turned away dials again several times a second. */
function newsFilter(): (key: string) => boolean {
  const passedAtMs = new Map<string, number>();
  return (key) => {
    const nowMs = monotonicMs();
    for (const [oldest, atMs] of passedAtMs) {
      if (nowMs - atMs < REPORT_INTERVAL_MS) break;
      passedAtMs.delete(oldest);
    }
    if (passedAtMs.has(key) || passedAtMs.size >= REPORTS_PER_INTERVAL_MAX) return false;
    passedAtMs.set(key, nowMs);
    return true;
  };
}

/** The authority may sign clients too, so its signature alone does not make a peer. */
function certifiedWire(socket: TLSSocket): Wire {
  const certificate = socket.getPeerCertificate();
  return Object.assign(new SocketWire(socket), {
    isCertifiedFor: (host: string) => !checkServerIdentity(host, certificate),
  });
}
