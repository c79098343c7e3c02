import type { PeerLogic } from "./peer-logic.ts";
import { connectionLines, dump, wchc, wchp, wchs } from "./word-listings.ts";
import { conf, dirs, envi, mntr, srvr } from "./word-summaries.ts";
import { hex, lines } from "./word-text.ts";
import { resetPackets, resetTraffic } from "./word-traffic.ts";

type Answer = (peer: PeerLogic) => string;

const NOT_SERVING = "This ZooKeeper instance is not currently serving requests\n";

function whileServing(answer: Answer): Answer {
  return (peer) => (peer.clients.isServing || peer.clients.isReadOnly ? answer(peer) : NOT_SERVING);
}

const ANSWERS: Readonly<Record<string, Answer>> = {
  ruok: () => "imok",
  isro: ({ clients }) => (clients.isServing ? "rw" : clients.isReadOnly ? "ro" : "null"),
  envi,
  zoos: (peer) =>
    lines([JSON.stringify(peer.status(), (_, value) => (typeof value === "bigint" ? hex(value) : value))]),
  srvr: whileServing(srvr),
  stat: whileServing((peer) => srvr(peer, ["Clients:", ...connectionLines(peer, "brief"), ""])),
  cons: whileServing((peer) => lines([...connectionLines(peer, "full"), ""])),
  mntr: whileServing(mntr),
  conf: whileServing(conf),
  dirs: whileServing(dirs),
  dump: whileServing(dump),
  wchs: whileServing(wchs),
  wchc: whileServing(wchc),
  wchp: whileServing(wchp),
  srst: whileServing(({ counters }) => {
    resetTraffic(counters);
    return "Server stats reset.\n";
  }),
  crst: whileServing(({ clients }) => {
    for (const connection of clients.connections.values()) resetPackets(connection);
    return "Connection stats reset.\n";
  }),
};

/** The four-letter word that a connection's first bytes spell, if they are not a length. */
export function wordOf(prefix: number | undefined): string | undefined {
  if (prefix === undefined || prefix < 0x61000000) return undefined;
  const word = String.fromCharCode(prefix >>> 24, (prefix >> 16) & 0xff, (prefix >> 8) & 0xff, prefix & 0xff);
  return /^[a-z]{4}$/.test(word) ? word : undefined;
}

/** An unknown word gets no reply. */
export function answerWord(word: string, peer: PeerLogic): string {
  const answer = ANSWERS[word];
  if (!answer) return "";
  const { words, readOnlyMode } = peer.settings;
  // Read-only clients find a writable peer by asking `isro`.
  const isAlwaysAllowed = word === "srvr" || word === "zoos" || (word === "isro" && readOnlyMode);
  const isAllowed = isAlwaysAllowed || words.includes(word) || words.includes("*");
  return isAllowed ? answer(peer) : `${word} is not executed because it is not in the whitelist.\n`;
}
