/** Reads servers' status by four-letter commands, which need neither a session nor a quorum. */
import { setMaxListeners } from "node:events";
import { type Endpoint, parseConnectString, tcpEndpoint } from "@pocketzoo/client";
import type { MemberStatus, PeerStatus } from "@pocketzoo/peer";
import { type ServerValues, serversOf } from "./remote.ts";

const ANSWER_BYTES_MAX = 1024 * 1024;

/** `PeerStatus` as the command `zoos` gives it. */
export interface PeerStatusJson extends Omit<PeerStatus, "zxid" | "members"> {
  readonly zxid: string;
  readonly members: readonly (Omit<MemberStatus, "zxid"> & { readonly zxid?: string })[];
}

export interface Answer {
  readonly server: string;
  /** What a Pocketzoo peer answers. */
  readonly zoos?: PeerStatusJson;
  /** What an Apache ZooKeeper answers while it serves. */
  readonly srvr?: { readonly mode: string; readonly zxid: string };
  /** Why there is neither. */
  readonly problem?: string;
}

export async function queryServers(flags: ServerValues): Promise<Answer[]> {
  const { connectString, tls, timeoutMs } = serversOf(flags);
  const endpoints = parseConnectString(connectString).addresses.map((address) => tcpEndpoint(address, tls));
  // Neither AbortSignal.timeout nor a queued name lookup would keep the process alive.
  const deadline = new AbortController();
  setMaxListeners(0, deadline.signal);
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  try {
    return await Promise.all(endpoints.map((endpoint) => queryServer(endpoint, deadline.signal)));
  } finally {
    clearTimeout(timer);
  }
}

async function queryServer(endpoint: Endpoint, deadline: AbortSignal): Promise<Answer> {
  const server = endpoint.name;
  // Apache ZooKeeper closes the connection on an unknown command.
  const zoos = parseZoos((await sendCommand(endpoint, "zoos", deadline)).text);
  if (zoos) return { server, zoos };
  const { text, cause } = await sendCommand(endpoint, "srvr", deadline);
  const [mode, zxid] = [/^Mode: (\S+)/m.exec(text)?.[1], /^Zxid: (0x[\da-f]{1,16})$/m.exec(text)?.[1]];
  if (mode && zxid) return { server, srvr: { mode, zxid } };
  if (text.includes("not currently serving")) return { server, problem: "it has no quorum" };
  return { server, problem: cause ? `it is unreachable (${cause})` : "it gave no status: check the port and --tls" };
}

function parseZoos(text: string): PeerStatusJson | undefined {
  try {
    const status: PeerStatusJson = JSON.parse(text);
    return Array.isArray(status.members) ? status : undefined;
  } catch {
    return undefined;
  }
}

function sendCommand(
  endpoint: Endpoint,
  command: string,
  deadline: AbortSignal,
): Promise<{ text: string; cause?: string }> {
  return new Promise((resolve) => {
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    const finish = (cause?: string): void => {
      channel.close();
      resolve({ text: Buffer.concat(chunks).toString(), cause });
    };
    const channel = endpoint.open({
      received(chunk) {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes > ANSWER_BYTES_MAX) finish("its answer is too long");
      },
      closed: (error) => finish(error?.message),
    });
    channel.write(Buffer.from(command));
    const giveUp = (): void => finish("no answer within --timeout");
    if (deadline.aborted) giveUp();
    deadline.addEventListener("abort", giveUp);
  });
}
