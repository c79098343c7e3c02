import { hex } from "@pocketzoo/utilities";
import type { PeerView } from "../peer-view.ts";
import { connectionLines, dump, wchc, wchp, wchs } from "./listings.ts";
import { conf, dirs, envi, mntr, srvr } from "./summaries.ts";
import { lines } from "./text.ts";
import { resetPackets, resetTraffic } from "./traffic.ts";

type Answer = (peer: PeerView) => string;

const NOT_SERVING = "This ZooKeeper instance is not currently serving requests\n";

function whileServing(answer: Answer): Answer {
  return (peer) => (peer.availability.isServing || peer.availability.isReadOnly ? answer(peer) : NOT_SERVING);
}

const ANSWERS: Readonly<Record<string, Answer>> = {
  ruok: () => "imok",
  isro: ({ availability }) => (availability.isServing ? "rw" : availability.isReadOnly ? "ro" : "null"),
  // Nothing is traced, so the mask is empty.
  gtmk: () => "0",
  envi,
  zoos: (peer) =>
    lines([JSON.stringify(peer.replicator.status(), (_, value) => (typeof value === "bigint" ? hex(value) : value))]),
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
  srst: whileServing((peer) => {
    resetTraffic(peer);
    return "Server stats reset.\n";
  }),
  crst: whileServing(({ connections }) => {
    for (const connection of connections.values()) resetPackets(connection);
    return "Connection stats reset.\n";
  }),
};

/** An unknown command gets no reply. */
export function answerCommand(command: string, peer: PeerView): string {
  const answer = ANSWERS[command];
  if (!answer) return "";
  const { fourLetterWords, readOnlyMode } = peer.settings;
  // Read-only clients find a writable peer by asking `isro`.
  const isAlwaysAllowed = command === "srvr" || command === "zoos" || (command === "isro" && readOnlyMode);
  const isAllowed = isAlwaysAllowed || fourLetterWords.includes(command) || fourLetterWords.includes("*");
  return isAllowed ? answer(peer) : `${command} is not executed because it is not in the whitelist.\n`;
}
