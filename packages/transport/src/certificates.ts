/** The certificates of a TLS server or link: their options, and the checks that keep bad ones from replacing good ones. */

import { X509Certificate } from "node:crypto";
import type { Rules } from "@pocketzoo/utilities";
import { InvalidOptionError, isText, must, requireOption, text, wallMs } from "@pocketzoo/utilities";

const SERVER_AUTH_OID = "1.3.6.1.5.5.7.3.1";

/** PEM, as text or bytes. */
export interface TlsOptions {
  key: string | Uint8Array;
  cert: string | Uint8Array;
  /** The authorities that sign the other side's certificates. No others are trusted. */
  ca?: string | Uint8Array;
  passphrase?: string;
}

export interface CipherOptions {
  /** The cipher suites to allow, as `tls.createServer` takes them. Default: Node's. */
  ciphers?: string | undefined;
}

/** PEM text. */
export interface Certificates {
  readonly key: string;
  readonly cert: string;
  readonly ca?: string;
  readonly passphrase?: string;
}

const pem = must(
  "the contents of a PEM file, not its path",
  (value) => (isText(value) || value instanceof Uint8Array) && Buffer.from(value).includes("-----BEGIN"),
);

export const TLS_RULES: Rules<TlsOptions> = { key: pem, cert: pem, ca: pem, passphrase: text };

export function certificatesOf({ key, cert, ca, passphrase }: TlsOptions): Certificates {
  const text = (pem: string | Uint8Array): string => Buffer.from(pem).toString();
  return { key: text(key), cert: text(cert), ca: ca && text(ca), passphrase };
}

export function renewedCertificates(name: string, options: TlsOptions): Certificates {
  const certificates = certificatesOf(options);
  // TLS itself would skip a damaged authority, and then trust nobody whom it signed.
  if (certificates.ca) parseCertificates(`${name}.ca`, certificates.ca);
  const [{ validFrom, validTo }] = parseCertificates(`${name}.cert`, certificates.cert);
  // biome-ignore lint/style/noRestrictedGlobals: parsing reads no clock.
  const [fromMs, toMs] = [Date.parse(validFrom), Date.parse(validTo)];
  requireOption(
    fromMs <= wallMs() && wallMs() <= toMs,
    `${name}.cert is valid only from ${validFrom} to ${validTo}. Check the certificate and this machine's clock.`,
  );
  try {
    process.getBuiltinModule("node:tls").createSecureContext(certificates);
  } catch (error) {
    throw new InvalidOptionError(
      `${name} cannot be used (${(error as Error).message}). Check that the key, certificate and passphrase belong together.`,
    );
  }
  return certificates;
}

/** For a server's certificates. Its `ca` is checked if given, so leave that out where it verifies no client. */
export function requireUsableByServer(name: string, { cert, ca }: Pick<Certificates, "cert" | "ca">): void {
  requireOption(
    parseCertificates(`${name}.cert`, cert)[0].keyUsage?.includes(SERVER_AUTH_OID) ?? true,
    `${name}.cert may not be used by a server. Issue it with the extended key usage serverAuth.`,
  );
  requireOption(
    !ca || parseCertificates(`${name}.ca`, ca).some(({ subject, issuer }) => subject === issuer),
    `${name}.ca has an intermediate authority without its root. Add the root's certificate to it.`,
  );
}

function parseCertificates(name: string, pem: string): [X509Certificate, ...X509Certificate[]] {
  const blocks = pem.split(/(?=-----BEGIN )/).filter((block) => block.startsWith("-----BEGIN "));
  requireOption(
    blocks.every((block) => /-----END [^\n]+-----/.test(block)),
    `${name} is cut short. Give the whole PEM file.`,
  );
  let parsed: X509Certificate[];
  try {
    parsed = blocks.filter((block) => /^[^\n]*CERTIFICATE-----/.test(block)).map((block) => new X509Certificate(block));
  } catch (error) {
    throw new InvalidOptionError(`${name} has a damaged certificate (${(error as Error).message}). Give it as PEM.`);
  }
  const [first, ...rest] = parsed;
  requireOption(first, `${name} has no certificate. Give it as PEM.`);
  return [first, ...rest];
}
