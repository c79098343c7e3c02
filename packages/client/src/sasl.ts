import { AuthFailedError } from "@pocketzoo/protocol";
import type { SaslLogin } from "./options.ts";

const DIGEST_URI = "zookeeper/zk-sasl-md5";
const NONCE_COUNT = "00000001";
const CHALLENGE_BYTES_MAX = 2048;

function directive(text: string, name: string): string | undefined {
  for (const [, key, quoted, bare] of text.matchAll(/([\w-]+)=(?:"((?:[^"\\]|\\.)*)"|([^,\s]*))/g)) {
    if (key === name) return quoted?.replace(/\\(.)/g, "$1") ?? bare;
  }
  return undefined;
}

function quote(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}

/** RFC 2831 hashes a name or password as ISO-8859-1 whenever it fits. */
function hashable(text: string): Buffer {
  return Buffer.from(text, /[\u0100-\uffff]/.test(text) ? "utf8" : "latin1");
}

/** Answers a DIGEST-MD5 challenge. `verify` takes the server's last token and checks that it knew the password too. */
export function answerChallenge(
  { user, password }: SaslLogin,
  challenge: Buffer | null,
): { response: string; verify(token: Buffer | null): void } {
  const text = challenge?.toString("utf8", 0, CHALLENGE_BYTES_MAX) ?? "";
  const nonce = directive(text, "nonce");
  if (nonce === undefined) {
    throw new AuthFailedError("The server does not offer SASL DIGEST-MD5. Give it users, or drop the sasl option.");
  }
  const { createHash, randomBytes } = process.getBuiltinModule("node:crypto");
  const md5 = (...parts: (string | Buffer)[]): Buffer =>
    parts.reduce((hash, part) => hash.update(part), createHash("md5")).digest();

  const realm = directive(text, "realm") ?? "";
  const cnonce = randomBytes(18).toString("base64");
  const secret = md5(hashable(user), ":", hashable(realm), ":", hashable(password));
  const key = md5(secret, `:${nonce}:${cnonce}`).toString("hex");
  const proof = (method: string): string =>
    md5(`${key}:${nonce}:${NONCE_COUNT}:${cnonce}:auth:`, md5(`${method}:${DIGEST_URI}`).toString("hex")).toString(
      "hex",
    );

  return {
    response:
      `charset=utf-8,username=${quote(user)},realm=${quote(realm)},nonce=${quote(nonce)},nc=${NONCE_COUNT},` +
      `cnonce="${cnonce}",digest-uri="${DIGEST_URI}",response=${proof("AUTHENTICATE")},qop=auth`,
    verify(token) {
      if (directive(token?.toString("utf8", 0, CHALLENGE_BYTES_MAX) ?? "", "rspauth") === proof("")) return;
      throw new AuthFailedError("The server did not prove that it knows the SASL password. Check the password.");
    },
  };
}
