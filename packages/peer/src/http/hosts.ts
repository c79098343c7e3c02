import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { isLoopback, withoutBrackets } from "@pocketzoo/utilities";

/**
 * Any web site can point its own name at a private address, and its scripts may then read what is served there (DNS
 * rebinding). Such requests still carry that name as their Host, never an address, `localhost` or a name of ours.
 */
export function hasAllowedHost({ headers }: IncomingMessage, allowedHosts: readonly string[]): boolean {
  const host = (headers.host ?? "").toLowerCase().replace(/:\d+$/, "");
  if (host === "localhost" || isIP(withoutBrackets(host))) return true;
  return allowedHosts.some((allowed) => allowed === "*" || allowed.toLowerCase() === host);
}

export function arrivedOnLoopback({ socket }: IncomingMessage): boolean {
  return isLoopback((socket.localAddress ?? "").replace(/^::ffff:/, ""));
}
