/** Throwaway X.509 certificates. Node can read them but not make them, so this writes the DER itself. */
import { generateKeyPairSync, type KeyObject, sign, X509Certificate } from "node:crypto";

const OIDS = { O: "55040a", CN: "550403", ecdsaWithSha256: "2a8648ce3d040302", constraints: "551d13", names: "551d11" };

type Name = [type: "O" | "CN", value: string][];

function der(tag: number, ...parts: (Buffer | string)[]): Buffer {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = body;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const oid = (name: keyof typeof OIDS) => der(0x06, Buffer.from(OIDS[name], "hex"));
const encodeName = (name: Name) =>
  sequence(...name.map(([type, value]) => der(0x31, sequence(oid(type), der(0x0c, value)))));

function certify(subject: Name, extension: Buffer, issuer?: { subject: Name; privateKey: KeyObject }) {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const algorithm = sequence(oid("ecdsaWithSha256"));
  const signed = sequence(
    der(0xa0, der(0x02, "\x02")),
    der(0x02, "\x01"),
    algorithm,
    encodeName(issuer?.subject ?? subject),
    sequence(der(0x17, "200101000000Z"), der(0x18, "99991231235959Z")),
    encodeName(subject),
    publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(extension)),
  );
  const signature = der(0x03, "\0", sign("sha256", signed, issuer?.privateKey ?? privateKey));
  const cert = new X509Certificate(sequence(signed, algorithm, signature)).toString();
  return { subject, privateKey, cert };
}

/** An authority, whose certificates are all valid for 127.0.0.1. Names go from the top down. */
export function newAuthority(name: string) {
  const isAuthority = der(0x01, Buffer.from([0xff]));
  const authority = certify([["CN", name]], sequence(oid("constraints"), der(0x04, sequence(isAuthority))));
  const loopback = sequence(oid("names"), der(0x04, sequence(der(0x87, Buffer.from([127, 0, 0, 1])))));
  return {
    ca: authority.cert,
    issue(...subject: Name) {
      const { cert, privateKey } = certify(subject, loopback, authority);
      return { cert, key: privateKey.export({ type: "pkcs8", format: "pem" }) as string };
    },
  };
}
