import { resolve } from "node:path";
import type { PeerOptions } from "@pocketzoo/peer";
import { isLoopback } from "@pocketzoo/peer/internals";
import { InvalidOptionError, parseAddress } from "@pocketzoo/utilities";
import { refuse } from "../exit.ts";
import { toJsonLine, writeLines } from "../output.ts";
import type { CredentialSource } from "../renewal.ts";
import { type Discovery, type DiscoveryFlags, discoveryOverrides, readDiscovery, readOnStop } from "./discovery.ts";
import { readSystemProperties } from "./jvm/flags.ts";
import { settingsOf } from "./jvm/settings.ts";
import { Keys, readProperties } from "./keys.ts";
import { credentialSources, readClientSecurity, readLinkSecurity, SECRET_REMEDY } from "./security.ts";
import { EVERY_INTERFACE, readClientPort, readId, readServers, type Servers } from "./servers.ts";
import { refuseUnsupported } from "./unsupported.ts";

const MIB = 1024 * 1024;
const UNLIMITED = 2 ** 31 - 1;
const TICK_MS_MAX = 3_600_000;

/** With `discover`, the options are for `joinEnsemble`. */
export type ServeOptions = PeerOptions & Partial<Discovery>;

export interface ZooCfg {
  readonly options: ServeOptions;
  readonly onStop: "close" | "leave";
  /** Settings that are ignored, overridden or taken from JVM flags. */
  readonly warnings: readonly string[];
  readonly credentials: readonly CredentialSource[];
}

/** Translates a zoo.cfg and the JVM flags that go with it into a peer's options, with ZooKeeper's meanings. */
export function readZooCfg(path: string | undefined, env: NodeJS.ProcessEnv, given: DiscoveryFlags = {}): ZooCfg {
  const file = path === undefined ? new Map<string, string>() : readProperties(path, "the configuration");
  const flags = settingsOf(readSystemProperties(path, env));
  const overrides = discoveryOverrides(given);
  for (const key of overrides.keys()) file.delete(key);
  const keys = new Keys(file, new Map([...flags, ...overrides]));
  const { warnings } = keys;
  const { options, onStop } = namingFlags(keys, () => {
    const onStop = readOnStop(keys);
    return { options: path === undefined ? readWithoutFile(keys, env) : readOptions(keys, path, env), onStop };
  });

  const ignored = keys.unread();
  for (const [key, { value, origin }] of flags) {
    if (file.has(key) && file.get(key) !== value) warnings.push(`${key} in ${path} overrides the one from ${origin}.`);
    else if (!file.has(key) && !ignored.includes(key)) warnings.push(`${key} is taken from ${origin}.`);
  }
  if (ignored.length > 0) warnings.push(`These keys have no effect here: ${ignored.toSorted().join(", ")}.`);
  return { options, onStop, warnings, credentials: credentialSources(keys, env, options) };
}

/** Adds to a refusal where each flag that it mentions was set. */
function namingFlags<Result>(keys: Keys, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InvalidOptionError)) throw error;
    const { message } = error;
    const mentioned = [...keys.flags].filter(([key]) => message.includes(key.replace(/(?<=Store)\.\w+$/, "")));
    return refuse([message, ...mentioned.map(([key, { origin }]) => `${key} comes from ${origin}.`)].join(" "));
  }
}

function readWithoutFile(keys: Keys, env: NodeJS.ProcessEnv): ServeOptions {
  const discovery = readDiscovery(keys);
  const options = {
    dataDir: resolve("pocketzoo-data"),
    clientHost: "127.0.0.1",
    clientPort: 2181,
    ...readClientSecurity(keys),
    ...readAudit(keys),
    fourLetterWords: keys.list("4lw.commands.whitelist"),
    ...(discovery && { ...discovery, ...readLinkSecurity(keys, env) }),
  };
  refuseUnsupported(keys);
  refuseOpenLinks(options, new Map());
  return options;
}

function readOptions(keys: Keys, path: string, env: NodeJS.ProcessEnv): ServeOptions {
  const dataDir = resolve(keys.plain("dataDir") ?? refuse(`${path} has no dataDir. Name the directory for the data.`));
  const tickMs = keys.integer("tickTime", 1, TICK_MS_MAX) ?? 3000;
  const servers = readServers(keys);
  const discovery = readDiscovery(keys);
  if (discovery && servers.size > 0) {
    refuse("pocketzoo.discover takes the place of the server.N lines. Remove them, and give clientPort its own line.");
  }

  const options: ServeOptions = {
    dataDir,
    dataLogDir: resolve(keys.plain("dataLogDir") ?? dataDir),
    reportedTicks: { tickTime: tickMs },
    ...(discovery
      ? { ...discovery, ...readClientPort(keys, undefined), ...readLinks(keys, tickMs) }
      : readFixedMembers(keys, dataDir, tickMs, servers)),
    ...readSessionTimeouts(keys, tickMs),
    ...readFeatures(keys),
    ...readAudit(keys),
    ...readClientSecurity(keys),
    ...readLinkSecurity(keys, env),
  };
  refuseUnsupported(keys);
  refuseOpenLinks(options, servers);

  if (options.clientPort === undefined && options.secureClientPort === undefined) {
    if (!options.peers && !discovery)
      refuse(`${path} has no clientPort, so nothing could reach this server. Add clientPort=2181.`);
    keys.warn("There is no clientPort, so this peer serves no clients.");
  }
  if (keys.text("forceSync") === "no") keys.warn("forceSync=no is ignored: every write is synced to disk.");
  return options;
}

function readFixedMembers(keys: Keys, dataDir: string, tickMs: number, servers: Servers): PeerOptions {
  const isStandalone = keys.flag("standaloneEnabled", true) ? servers.size <= 1 : servers.size === 0;
  const id = readId(dataDir, servers, isStandalone);
  const peerType = keys.choice("peerType", "participant", "observer");
  if (peerType && (peerType === "observer") !== (servers.get(id)?.role === "observer")) {
    keys.warn(`peerType=${peerType} is ignored: the role in the server.${id} line decides.`);
  }
  const own = { id, ...readClientPort(keys, servers.get(id)?.clientAddress) };
  if (isStandalone) return own;
  if (!keys.text("syncLimit")) refuse("An ensemble needs syncLimit, the ticks of silence that mean a failure. Try 5.");
  return { ...own, peers: Object.fromEntries(servers), ...readLinks(keys, tickMs) };
}

function refuseOpenLinks(
  { peers, discover, address, listenHost, secret, peerTls }: ServeOptions,
  servers: Servers,
): void {
  if ((!peers && !discover) || secret || peerTls) return;
  const places = [
    ...[...servers].map(([id, server]) => [`server.${id} is at`, server.address] as const),
    ...(discover ?? []).map((name) => ["pocketzoo.discover has", name] as const),
    ...(address ? [["pocketzoo.address is", address] as const] : []),
  ];
  // What is no address at all gets its own message later.
  const remote = places.find(([, place]) => !isLoopback(parseAddress(place)?.host ?? "localhost"));
  const cause = remote?.join(" ") ?? (listenHost && "quorumListenOnAllIPs is on");
  if (cause) refuse(`Peer links would reach beyond loopback unprotected: ${cause}. ${SECRET_REMEDY}`);
}

function readLinks(keys: Keys, tickMs: number): PeerOptions {
  const syncTicks = keys.integer("syncLimit", Math.ceil(50 / tickMs), Math.floor(UNLIMITED / tickMs));
  return {
    // initLimit is only reported: a sync here may take as long as it makes progress.
    reportedTicks: { tickTime: tickMs, initLimit: keys.integer("initLimit"), syncLimit: syncTicks },
    failureTimeoutMs: syncTicks && tickMs * syncTicks,
    listenHost: keys.flag("quorumListenOnAllIPs") ? EVERY_INTERFACE : undefined,
  };
}

function readSessionTimeouts(keys: Keys, tickMs: number): PeerOptions {
  const read = (key: string, ticks: number): number => {
    const timeoutMs = keys.integer(key, -1) ?? -1;
    return timeoutMs === -1 ? ticks * tickMs : Math.max(1, timeoutMs);
  };
  const [minMs, maxMs] = [read("minSessionTimeout", 2), read("maxSessionTimeout", 20)];
  if (minMs > maxMs) refuse(`minSessionTimeout (${minMs}) is above maxSessionTimeout (${maxMs}). Change one.`);
  return { minSessionTimeoutMs: minMs, maxSessionTimeoutMs: maxMs };
}

/** The log goes to stderr, so stdout holds nothing but these records. */
function readAudit(keys: Keys): PeerOptions {
  return keys.flag("audit.enable") ? { audit: (record) => writeLines(process.stdout, [toJsonLine(record)]) } : {};
}

function readFeatures(keys: Keys): PeerOptions {
  return {
    reconfigEnabled: keys.flag("reconfigEnabled"),
    ttlNodes: keys.flag("extendedTypesEnabled"),
    enforceQuota: keys.flag("enforceQuota"),
    readOnlyMode: keys.flag("readonlymode.enabled"),
    fourLetterWords: keys.list("4lw.commands.whitelist") ?? [],
    sweepIntervalMs: keys.integer("znode.container.checkIntervalMs", 1) ?? 60_000,
    limits: {
      connectionsPerAddressMax: (keys.integer("maxClientCnxns") ?? 60) || UNLIMITED,
      connectionsMax: keys.integer("maxCnxns") || undefined,
      requestBytesMax: keys.integer("jute.maxbuffer", 1024, 16 * MIB),
    },
  };
}
