import { once } from "node:events";
import { resolve } from "node:path";
import { type PeerOptions, startPeer } from "@pocketzoo/peer";
import { command } from "../command.ts";
import { readZooCfg, type ZooCfg } from "../config/zoo-cfg.ts";
import { Exit, stopSignal } from "../exit.ts";
import { stderrLogger } from "../logger.ts";
import { fieldLines, report } from "../output.ts";

const HIDDEN = "(hidden)";

export const serve = command({
  operands: ["[zoo.cfg]"],
  flags: {
    check: { type: "boolean", help: "Print the resolved settings, without secrets, and start nothing" },
  },
  notes: [
    "With no file: one peer on 127.0.0.1:2181, with its data in ./pocketzoo-data.",
    "It logs to stderr, and stops on SIGTERM or SIGINT.",
  ],
  async run(flags, path) {
    const logger = stderrLogger(flags.json ?? false);
    const { options, warnings } = path === undefined ? defaults() : readZooCfg(path, process.env);
    for (const warning of warnings) logger.warn({}, warning);
    if (flags.check) {
      const settings = withoutSecrets(options);
      report(flags, settings, fieldLines(settings));
      return Exit.ok;
    }

    const signal = stopSignal();
    const peer = await startPeer({ ...options, logger });
    const closed = once(peer, "close");
    const { id, clientPort, secureClientPort } = peer;
    logger.info(
      { id, dataDir: options.dataDir, clientHost: options.clientHost, clientPort, secureClientPort },
      "Started",
    );
    if (signal.aborted) void peer.close();
    signal.addEventListener("abort", () => void peer.close());
    const [failure] = await closed;
    if (failure) throw failure;
    logger.info({ id }, "Stopped");
    return Exit.ok;
  },
});

function defaults(): ZooCfg {
  return { options: { dataDir: resolve("pocketzoo-data"), clientHost: "127.0.0.1", clientPort: 2181 }, warnings: [] };
}

function withoutSecrets({ secret, superDigest, saslUsers, clientTls, peerTls, ...open }: PeerOptions): object {
  return {
    ...open,
    secret: secret && HIDDEN,
    superDigest: superDigest && HIDDEN,
    saslUsers: saslUsers && Object.keys(saslUsers),
    clientTls: clientTls && { clientAuth: clientTls.clientAuth },
    peerTls: peerTls && HIDDEN,
  };
}
