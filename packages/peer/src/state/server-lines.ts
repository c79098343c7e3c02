/** ZooKeeper's way of writing a member: `host:port:electionPort[:role][;[clientHost:]clientPort]`. */
import { InvalidOptionError, parseAddress } from "@pocketzoo/utilities";
import type { Member, Membership, PeerId } from "@pocketzoo/zab";

/** Only delimits a host. `parseAddress` checks it. */
const HOST = String.raw`\[[^\]]+\]|[^\s:;]+`;
const SERVER_LINE = new RegExp(
  String.raw`^((?:${HOST}):\d+:\d+)(?::\s*(participant|observer))?\s*(?:;\s*(?:(${HOST}):)?(\d+))?$`,
  "i",
);

export function parseServerLine(id: PeerId, line: string): Member {
  const [, address = "", role, clientHost = "0.0.0.0", clientPort] = SERVER_LINE.exec(line.trim()) ?? [];
  const clientAddress = clientPort === undefined ? null : `${clientHost}:${clientPort}`;
  if (!parseAddress(address) || (clientAddress !== null && !parseAddress(clientAddress))) {
    throw new InvalidOptionError(
      `server.${id} is ${JSON.stringify(line)}, but must be host:port:electionPort[:role][;[clientHost:]clientPort].`,
    );
  }
  return { id, role: role?.toLowerCase() === "observer" ? "observer" : "voter", address, clientAddress };
}

export function formatServerLine({ id, role, address, clientAddress }: Member): string {
  const ports = /:\d+:\d+$/.test(address) ? address : `${address}:0`;
  const client = clientAddress === null ? "" : `;${clientAddress}`;
  return `server.${id}=${ports}:${role === "voter" ? "participant" : "observer"}${client}`;
}

/** The data of /zookeeper/config. Peers without addresses have none, like a standalone ZooKeeper. */
export function configText({ members, version }: Membership): string {
  if (members.some(({ address }) => address === "")) return "";
  const lines = members.toSorted((a, b) => a.id - b.id).map(formatServerLine);
  return [...lines, `version=${version.toString(16)}`].join("\n");
}
