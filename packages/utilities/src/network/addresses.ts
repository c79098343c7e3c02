/** Network addresses as text: `host:port`, with an IPv6 host in brackets. */

export interface Address {
  /** The host has no brackets. */
  readonly host: string;
  readonly port: number;
}

const HOST_AND_PORT =
  /^(?:\[(?<ipv6>[\da-fA-F:.]+)(?<zone>%[\w.:-]+)?\]|(?<name>[\p{L}\p{N}._-]{1,253}))(?::(?<port>\d{1,5}))?$/u;
const ELECTION_PORT = /(?<=:\d+):\d{1,5}$/;
const PORT_MAX = 65_535;

interface PortRules {
  /** Without a default, the port is required. */
  readonly defaultPort?: number;
  /** The lowest port allowed, by default 1. To a listener, port 0 means any free port. */
  readonly portMin?: number;
}

/** Reads `host:port`. Returns undefined if the text is anything else. */
export function parseHostAndPort(text: string, { defaultPort, portMin = 1 }: PortRules = {}): Address | undefined {
  const { ipv6, zone = "", name, port: digits } = HOST_AND_PORT.exec(text)?.groups ?? {};
  const host = ipv6 !== undefined && URL.canParse(`tcp://[${ipv6}]`) ? ipv6 + zone : name;
  const port = Number(digits ?? defaultPort);
  return host !== undefined && port >= portMin && port <= PORT_MAX ? { host, port } : undefined;
}

/** Reads a member's address, `host:port[:electionPort]`. Elections use the first port too, so the second is ignored. */
export function parseAddress(text: string): Address | undefined {
  return parseHostAndPort(text.replace(ELECTION_PORT, ""));
}

export function formatAddress({ host, port }: Address): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Strips the brackets from a host that is written without a port. */
export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

/** The spelling alone decides: any other name may resolve to anything, now or later. */
export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|(0{1,4}:){7}0{0,3}1)$/i.test(host);
}
