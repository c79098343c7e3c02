import {
  configureReplica,
  type ReplicaConfiguration,
  type ReplicationSettings,
} from "@pocketzoo/replication/internals";
import {
  type Certificates,
  certificatesOf,
  listeningOn,
  renewedCertificates,
  requireUsableByServer,
  type TlsOptions,
} from "@pocketzoo/transport";
import { requireOption } from "@pocketzoo/utilities";
import type { Member } from "@pocketzoo/zab";
import { DEFAULT_SETTINGS, type Settings } from "../settings.ts";
import type { ClientAuth, ClientPortOptions, TlsPolicy } from "../worker/options.ts";
import type { CommonOptions, JoinOptions, PeerOptions } from "./options.ts";

/** Options with their defaults filled in and checked against each other. */
export interface Configuration extends ReplicaConfiguration {
  readonly settings: Settings;
  readonly clientPorts: ClientPortOptions;
  readonly audit: CommonOptions["audit"];
}

export function configure(options: PeerOptions & JoinOptions, members?: readonly Member[]): Configuration {
  const replica = configureReplica(options, members);
  return {
    ...replica,
    settings: settingsOf(options, replica.settings),
    clientPorts: clientPortsOf(options),
    audit: options.audit,
  };
}

function withoutUndefined<Fields extends object>(
  fields: Fields,
): { [Key in keyof Fields]?: Exclude<Fields[Key], undefined> } {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as object;
}

function settingsOf(options: CommonOptions, replication: ReplicationSettings): Settings {
  const defaults = DEFAULT_SETTINGS;
  const { maxStallMs, sweepIntervalMs, readOnlyMode, reconfigEnabled, skipAcl, enforceQuota, ttlNodes } = options;
  const { pathDepthMax, multiOperationsMax, watchesPerClientMax, treeBytesMax, historyBytesMax, ...clientLimits } =
    options.limits ?? {};
  const sessionTimeoutMaxMs =
    options.maxSessionTimeoutMs ?? Math.max(defaults.sessionTimeoutMaxMs, options.minSessionTimeoutMs ?? 0);
  const sessionTimeoutMinMs =
    options.minSessionTimeoutMs ?? Math.min(defaults.sessionTimeoutMinMs, sessionTimeoutMaxMs);
  requireOption(
    sessionTimeoutMinMs <= sessionTimeoutMaxMs,
    "minSessionTimeoutMs must not be above maxSessionTimeoutMs.",
  );
  return {
    ...defaults,
    ...withoutUndefined({
      maxStallMs,
      sweepIntervalMs,
      readOnlyMode,
      reconfigEnabled,
      treeBytesMax,
      historyBytesMax,
      fourLetterWords: options.fourLetterWords,
      reportedTicks: options.reportedTicks,
    }),
    ...replication,
    sessionTimeoutMinMs,
    sessionTimeoutMaxMs,
    leaseMsMax: sessionTimeoutMaxMs,
    authentication: authenticationOf(options),
    clients: { ...defaults.clients, ...withoutUndefined(clientLimits) },
    tree: {
      ...defaults.tree,
      ...withoutUndefined({ skipAcl, enforceQuota, ttlNodes, pathDepthMax, multiOperationsMax, watchesPerClientMax }),
    },
  };
}

function authenticationOf(options: PeerOptions): Settings["authentication"] {
  const { superDigest = null, saslUsers = null, clientTls, requireAuthentication } = options;
  const requiredSchemes = requireAuthentication === true ? ["sasl", "x509"] : requireAuthentication || [];
  const isUnprovable = (scheme: string): boolean =>
    (scheme === "sasl" && !saslUsers) || (scheme === "x509" && !clientTls?.ca);
  requireOption(
    requiredSchemes.length === 0 || !requiredSchemes.every(isUnprovable),
    "requireAuthentication needs saslUsers for sasl, or clientTls with a ca for x509: otherwise no client could authenticate.",
  );
  return { superDigest, saslUsers: saslUsers && { ...saslUsers }, requiredSchemes };
}

function clientPortsOf(options: CommonOptions): ClientPortOptions {
  const { clientPort, clientHost = "127.0.0.1", secureClientHost = clientHost, secureClientPort, clientTls } = options;
  requireOption(
    (secureClientPort === undefined) === !clientTls,
    "secureClientPort and clientTls go together: give both or neither.",
  );
  return {
    plain: clientPort === undefined ? null : listeningOn(clientHost, clientPort),
    secure:
      clientTls && secureClientPort !== undefined
        ? {
            ...listeningOn(secureClientHost, secureClientPort),
            certificates: certificatesOf(clientTls),
            policy: policyOf(clientTls),
          }
        : null,
  };
}

function policyOf(clientTls: NonNullable<CommonOptions["clientTls"]>): TlsPolicy {
  const { ca, clientAuth = ca ? "need" : "none", minVersion, maxVersion, ciphers } = clientTls;
  requireAuthority(clientAuth, clientTls);
  requireOption(
    !minVersion || !maxVersion || minVersion <= maxVersion,
    "clientTls.minVersion must not be above clientTls.maxVersion.",
  );
  return { clientAuth, minVersion, maxVersion, ciphers };
}

function requireAuthority(clientAuth: ClientAuth, clientTls: TlsOptions): void {
  const { cert, ca } = certificatesOf(clientTls);
  requireOption(clientAuth === "none" || ca, "To check clients' certificates, clientTls needs the ca that signs them.");
  requireUsableByServer("clientTls", { cert, ca: clientAuth === "none" ? undefined : ca });
}

export function renewedClientCertificates({ secure }: ClientPortOptions, clientTls: TlsOptions): Certificates {
  requireOption(secure, "This peer has no secureClientPort, so it cannot take clientTls. Restart it with both.");
  requireAuthority(secure.policy.clientAuth, clientTls);
  return renewedCertificates("clientTls", clientTls);
}
