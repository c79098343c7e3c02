/** Checks the credentials that a running replica is given, so that bad ones never replace good ones. */

import { X509Certificate } from "node:crypto";
import { renewedCertificates, TLS_RULES, type TlsOptions } from "@pocketzoo/transport";
import { InvalidOptionError, object, parseAddress, type Rules, requireOption } from "@pocketzoo/utilities";
import { certificateFault } from "../node/network/certificate-check.ts";
import type { CertificateSecurity, LinkSecurity } from "../node/network/options.ts";
import { type ReplicaConfiguration, securityOf } from "./configuration.ts";
import { NETWORK_RULES, type NetworkOptions } from "./options.ts";

/** What is left out stays as it is. */
export interface LinkCredentials extends Pick<NetworkOptions, "secret"> {
  peerTls?: TlsOptions | undefined;
}

export const LINK_CREDENTIAL_RULES: Rules<LinkCredentials> = {
  secret: NETWORK_RULES.secret,
  peerTls: object(TLS_RULES, "key", "cert", "ca"),
};

/** Null if the links are to stay as they are. */
export async function renewedSecurity(
  { links: { security: current }, settings }: ReplicaConfiguration,
  { secret, peerTls }: LinkCredentials,
): Promise<LinkSecurity> {
  requireOption(
    !secret || (current && "secrets" in current),
    "This peer was started without a secret, so it cannot take one. Restart it with the secret.",
  );
  if (!peerTls) return securityOf({ secret });
  requireOption(
    current && "certificates" in current,
    "This peer was started without peerTls, so it cannot take certificates for its links. Restart it with them.",
  );
  const renewed = { ...current, certificates: renewedCertificates("peerTls", peerTls) };
  const fault = await certificateFault(renewed);
  if (fault) throw new InvalidOptionError(fault.message);
  const host = parseAddress(settings.members.find(({ id }) => id === settings.id)?.address ?? "")?.host ?? "";
  requireOption(
    !namesHost(current, host) || namesHost(renewed, host),
    `peerTls.cert does not name this peer's host, ${host}, as the present one does. Add it to the alternative names.`,
  );
  return renewed;
}

function namesHost({ certificates }: CertificateSecurity, host: string): boolean {
  const certificate = new X509Certificate(certificates.cert).toLegacyObject();
  return !process.getBuiltinModule("node:tls").checkServerIdentity(host, certificate);
}
