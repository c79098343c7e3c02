import { formatZxid } from "@pocketzoo/zab";
import type { PeerLogic } from "./peer-logic.ts";

/** The four-letter word that a connection's first bytes spell, if they are not a length. */
export function wordOf(prefix: number | undefined): string | undefined {
  if (prefix === undefined || prefix < 0x61000000) return undefined;
  const word = String.fromCharCode(prefix >>> 24, (prefix >> 16) & 0xff, (prefix >> 8) & 0xff, prefix & 0xff);
  return /^[a-z]{4}$/.test(word) ? word : undefined;
}

export function answerWord(word: string, peer: PeerLogic): string {
  if (word === "zoos")
    return `${JSON.stringify(peer.status(), (_, value) => (typeof value === "bigint" ? formatZxid(value) : value))}\n`;
  if (word !== "srvr") return "";
  const { role, zxid, members } = peer.status();
  if (role === "looking") return "This ZooKeeper instance is not currently serving requests\n";
  const mode =
    members.length === 1 ? "standalone" : { leading: "leader", following: "follower", observing: "observer" }[role];
  return `Zxid: ${formatZxid(zxid)}\nMode: ${mode}\nNode count: ${peer.tree.nodeCount + 1}\n`;
}
