import { joinEnsemble, type Logger, type PeerOptions, startPeer, type TlsOptions } from "@pocketzoo/peer";
import { configure, validateJoinOptions, validatePeerOptions } from "@pocketzoo/peer/internals";
import { type Address, parseHostAndPort } from "@pocketzoo/utilities";
import { type Command, command } from "../command.ts";
import { DISCOVERY_FLAGS } from "../config/discovery.ts";
import { readZooCfg, type ZooCfg } from "../config/zoo-cfg.ts";
import { Exit, refuse, stopSignal } from "../exit.ts";
import { stderrLogger } from "../logger.ts";
import { fieldLines, report } from "../output.ts";
import { keepRenewed } from "../renewal.ts";

const HIDDEN = "(hidden)";

export const serve: Command = command({
  operands: ["[zoo.cfg]"],
  flags: {
    check: { type: "boolean", help: "Print the resolved settings, without secrets, and start nothing" },
    http: {
      type: "string",
      value: "[HOST:]PORT",
      help: "Serve /metrics, /ready, /live and a status page. HOST defaults to 127.0.0.1",
    },
    "http-name": {
      type: "string",
      multiple: true,
      value: "NAME",
      help: "A host name that browsers may use for the page",
    },
    ...DISCOVERY_FLAGS,
  },
  notes: [
    "With no file: one peer on 127.0.0.1:2181, with its data in ./pocketzoo-data.",
    "With --discover, every peer takes the same settings, and needs no myid or server lines.",
    "It also reads ZooKeeper's JVM flags, from variables such as SERVER_JVMFLAGS and from java.env.",
    "It logs to stderr, and stops on SIGTERM or SIGINT.",
  ],
  async run(flags, path) {
    const logger = stderrLogger(flags.json ?? false);
    const config = readZooCfg(path, process.env, flags);
    const { options, onStop, warnings } = config;
    for (const warning of warnings) logger.warn({}, warning);
    const http = flags.http === undefined ? undefined : httpAddress(flags.http);
    if (flags.check) {
      (options.discover ? validateJoinOptions : validatePeerOptions)(options);
      configure(options);
      const settings = { ...withoutSecrets(options), onStop, http };
      report(flags, settings, fieldLines(settings));
    } else {
      await runPeer(config, logger, http, flags["http-name"]);
    }
    return Exit.ok;
  },
});

async function runPeer(
  { options, onStop, credentials }: ZooCfg,
  logger: Logger,
  http?: Address,
  httpNames: string[] = [],
): Promise<void> {
  const signal = stopSignal();
  const peer = await (options.discover ? joinEnsemble : startPeer)({ ...options, logger });
  keepRenewed(credentials, peer, logger);
  const stopped = new Promise<Error | undefined>((stop) => {
    peer.once("close", stop);
    signal.addEventListener("abort", () => stop(undefined));
  });
  try {
    const httpPort = http && (await (await import("../http.ts")).serveHttp(peer, http, httpNames));
    const { id, clientPort, secureClientPort } = peer;
    logger.info({ id, dataDir: options.dataDir, clientPort, secureClientPort, httpPort }, "Started");
    const failure = signal.aborted ? undefined : await stopped;
    if (failure) throw failure;
    await peer[onStop]();
  } finally {
    await peer.close();
  }
  logger.info({ id: peer.id }, "Stopped");
}

function httpAddress(text: string): Address {
  const address = parseHostAndPort(text.replace(/^:?(?=\d+$)/, "127.0.0.1:"), { portMin: 0 });
  return (
    address ??
    refuse(
      `--http is ${JSON.stringify(text)}, but must be [HOST:]PORT, with a port from 0 to 65535 and an IPv6 host in brackets.`,
    )
  );
}

function withoutStores({ key, cert, ca, passphrase, ...policy }: TlsOptions): object {
  return policy;
}

function withoutSecrets({ secret, superDigest, saslUsers, clientTls, peerTls, audit, ...open }: PeerOptions): object {
  return {
    ...open,
    audit: audit && true,
    secret: secret && HIDDEN,
    superDigest: superDigest && HIDDEN,
    saslUsers: saslUsers && Object.keys(saslUsers),
    clientTls: clientTls && withoutStores(clientTls),
    peerTls: peerTls && HIDDEN,
  };
}
