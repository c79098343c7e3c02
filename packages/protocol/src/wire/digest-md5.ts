/** SASL DIGEST-MD5 (RFC 2831) as ZooKeeper uses it: the parts that are the same for a client and a server. */

export const SASL_REALM = "zk-sasl-md5";
export const SASL_DIGEST_URI: string = `zookeeper/${SASL_REALM}`;
/** Each nonce serves one login. */
export const SASL_NONCE_COUNT = "00000001";

const TOKEN_BYTES_MAX = 4096;

export interface DigestExchange {
  readonly user: string;
  readonly password: string;
  readonly realm: string;
  readonly nonce: string;
  readonly cnonce: string;
  readonly authzid?: string | undefined;
}

/** A token's `name=value` pairs, unquoted. Of a repeated name, the first counts. */
export function readDirectives(token: Buffer | null, encoding: "utf8" | "latin1" = "utf8"): Map<string, string> {
  const directives = new Map<string, string>();
  const text = token?.toString(encoding, 0, TOKEN_BYTES_MAX) ?? "";
  for (const [, name = "", quoted, bare = ""] of text.matchAll(
    /\s*([\w-]+)=(?:"((?:[^"\\]|\\.)*)"|([^,\s]*))\s*,?/gy,
  )) {
    if (!directives.has(name)) directives.set(name, quoted?.replace(/\\(.)/g, "$1") ?? bare);
  }
  return directives;
}

/** What each side sends to show that it knows the password: the client `response`, and then the server `rspauth`. */
export function digestProofs(exchange: DigestExchange): { response: string; rspauth: string } {
  const { user, password, realm, nonce, cnonce, authzid } = exchange;
  const secret = md5(hashable(user), ":", hashable(realm), ":", hashable(password));
  const key = md5(secret, `:${nonce}:${cnonce}`, authzid === undefined ? "" : `:${authzid}`).toString("hex");
  const proof = (method: string): string => {
    const target = md5(`${method}:${SASL_DIGEST_URI}`).toString("hex");
    return md5(`${key}:${nonce}:${SASL_NONCE_COUNT}:${cnonce}:auth:${target}`).toString("hex");
  };
  return { response: proof("AUTHENTICATE"), rspauth: proof("") };
}

/** Loads node:crypto on first use, since most clients never need it. */
function md5(...parts: (string | Buffer)[]): Buffer {
  const hash = process.getBuiltinModule("node:crypto").createHash("md5");
  for (const part of parts) hash.update(part);
  return hash.digest();
}

/** A name or password is hashed as ISO-8859-1 whenever it fits. */
function hashable(text: string): Buffer {
  return Buffer.from(text, /[\u0100-\uffff]/.test(text) ? "utf8" : "latin1");
}
