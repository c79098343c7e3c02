/** The keys under `ssl.` and `ssl.quorum.`: PEM stores, TLS versions and cipher suites. */
import type { PeerOptions, TlsOptions } from "@pocketzoo/peer";
import { refuse } from "../exit.ts";
import { readText } from "../files.ts";
import type { Keys } from "./keys.ts";
import { refuseUnsupportedTls } from "./unsupported.ts";

type Prefix = "ssl" | "ssl.quorum";
type ClientTls = NonNullable<PeerOptions["clientTls"]>;

const VERSIONS = ["TLSv1.2", "TLSv1.3"] as const;
const OLD_VERSION = /^(TLSv1(\.1)?|SSLv3|SSLv2Hello)$/i;
const NEEDED_BY = { ssl: "secureClientPort", "ssl.quorum": "sslQuorum" } as const;

export function readClientTls(keys: Keys): ClientTls {
  const clientAuth = keys.choice("ssl.clientAuth", "need", "want", "none") ?? "need";
  const stores = readUsableStores(keys, "ssl", clientAuth !== "none");
  const suites = readSuites(keys, "ssl");
  const versions = readVersions(keys, "ssl").filter((version) => suites?.some(isFor(version)) ?? true);
  if (versions.length === 0) {
    refuse("ssl.ciphersuites has no suite for the versions in ssl.enabledProtocols. Add one, or remove either key.");
  }
  return { ...stores, clientAuth, minVersion: versions[0], maxVersion: versions.at(-1), ciphers: suites?.join(":") };
}

/** Only Pocketzoo peers meet on these links, so a list without TLS 1.3 has no older server to allow for. */
export function readPeerTls(keys: Keys): PeerOptions["peerTls"] {
  const stores = readUsableStores(keys, "ssl.quorum", true);
  const suites = readSuites(keys, "ssl.quorum")?.filter(isFor("TLSv1.3"));
  if (!readVersions(keys, "ssl.quorum").includes("TLSv1.3")) {
    keys.warn("ssl.quorum.enabledProtocols is ignored: peer links use TLS 1.3.");
  }
  if (suites?.length === 0)
    keys.warn("ssl.quorum.ciphersuites is ignored: it has no suite for TLS 1.3, which peer links use.");
  return { ...stores, ciphers: suites?.join(":") || undefined };
}

/** A PEM key store is one file that holds the private key and its certificates. */
export function readStores(keys: Keys, prefix: Prefix, checksCertificates: boolean): TlsOptions {
  const pem = readStore(keys, prefix, "keyStore", "PRIVATE KEY", "CERTIFICATE");
  const ca = checksCertificates ? readStore(keys, prefix, "trustStore", "CERTIFICATE") : undefined;
  const password = keys.text(`${prefix}.keyStore.password`);
  const passwordKey = `${prefix}.keyStore.passwordPath`;
  const passwordPath = keys.plain(passwordKey);
  const passphrase = (passwordPath ? readText(passwordPath, passwordKey).replace(/\r?\n$/, "") : password) || undefined;
  return { key: pem, cert: pem, ca, passphrase };
}

function readUsableStores(keys: Keys, prefix: Prefix, checksCertificates: boolean): TlsOptions {
  refuseUnsupportedTls(keys, prefix);
  const stores = readStores(keys, prefix, checksCertificates);
  try {
    process.getBuiltinModule("node:tls").createSecureContext(stores as object);
  } catch (error) {
    refuse(`${prefix}.keyStore cannot be used (${(error as Error).message}). Check its key, certificate and password.`);
  }
  return stores;
}

function readStore(keys: Keys, prefix: Prefix, name: string, ...blocks: string[]): string {
  const store = `${prefix}.${name}`;
  const key = `${store}.location`;
  const path = keys.plain(key) ?? refuse(`${NEEDED_BY[prefix]} needs ${key}, the path of a PEM file.`);
  const type = keys.plain(`${store}.type`) ?? /\.(jks|p12|pfx|bcfks)$/i.exec(path)?.[1] ?? "PEM";
  if (type.toUpperCase() !== "PEM") {
    refuse(`${store} is a ${type.toUpperCase()} store, which is not supported. Convert it, and set ${store}.type=PEM.`);
  }
  const pem = readText(path, `the PEM file of ${key}`);
  const missing = blocks.find((block) => !pem.includes(`${block}-----`));
  if (missing) refuse(`${path} (${key}) has no ${missing} in PEM form. Add it to the file.`);
  return pem;
}

/** The versions of TLS, oldest first. */
function readVersions(keys: Keys, prefix: Prefix): (typeof VERSIONS)[number][] {
  const key = `${prefix}.enabledProtocols`;
  const listed = keys.list(key) ?? VERSIONS;
  const isListedAs = (version: string) => (name: string) => name.toLowerCase() === version.toLowerCase();
  const versions = VERSIONS.filter((version) => listed.some(isListedAs(version)));
  const others = listed.filter((name) => !VERSIONS.some(isListedAs(name)));
  if (versions.length === 0 || !others.every((name) => OLD_VERSION.test(name))) {
    refuse(`${key} is ${JSON.stringify(listed.join(","))}, but must list ${VERSIONS.join(", ")} or both.`);
  }
  if (others.length > 0) keys.warn(`${key} lists ${others.join(", ")}, but nothing below TLSv1.2 is offered.`);
  return versions;
}

/** The suites go by OpenSSL's names. Plain DHE is left out, since a server offers it only when given parameters. */
function readSuites(keys: Keys, prefix: Prefix): string[] | undefined {
  const key = `${prefix}.ciphersuites`;
  const listed = keys.list(key);
  if (!listed) return undefined;
  const known = process.getBuiltinModule("node:tls").getCiphers();
  const isOffered = (name: string): boolean => known.includes(name.toLowerCase()) && !/^DHE|PSK|SRP/.test(name);
  const suites = listed.map(openSslName).filter(isOffered);
  if (suites.length === 0) {
    refuse(`${key} has no suite that is offered here. Name one such as TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384.`);
  }
  const skipped = listed.filter((name) => !isOffered(openSslName(name)));
  if (skipped.length > 0) keys.warn(`These suites in ${key} are not offered: ${skipped.join(", ")}.`);
  return suites;
}

/** TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA is ECDHE-RSA-AES128-SHA. The names of TLS 1.3 suites are the same. */
function openSslName(javaName: string): string {
  const name = javaName.toUpperCase();
  if (!name.includes("_WITH_")) return name;
  return name
    .replace(/^(TLS|SSL)_(RSA_WITH_)?|WITH_|CBC_|(?<=POLY1305)_SHA256/g, "")
    .replace(/(?<=AES|ARIA|CAMELLIA|CCM)_(?=\d)/g, "")
    .replaceAll("_", "-");
}

function isFor(version: string): (suite: string) => boolean {
  return (suite) => suite.startsWith("TLS_") === (version === "TLSv1.3");
}
