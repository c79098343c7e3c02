import { type Address, InvalidOptionError, parseHostAndPort } from "@pocketzoo/utilities";

const DEFAULT_PORT = 2181;

/** Reads `host[:port],[ipv6][:port][/chroot]`. */
export function parseConnectString(text: string): { addresses: Address[]; chroot: string | undefined } {
  if (typeof text !== "string") throw new InvalidOptionError('Give a connect string, such as "app-1:2181,app-2:2181".');
  if (/^\s*\w+:\/\//.test(text)) {
    throw new InvalidOptionError('A connect string is not a URL. Write it as "app-1:2181,app-2:2181/chroot".');
  }
  const slash = text.indexOf("/");
  const hosts = (slash < 0 ? text : text.slice(0, slash)).split(",").map((host) => host.trim());
  const addresses = hosts.filter((host) => host !== "").map(parseServer);
  if (addresses.length === 0) throw new InvalidOptionError('The connect string names no server. Try "localhost:2181".');
  return { addresses, chroot: slash < 0 ? undefined : text.slice(slash).trimEnd() };
}

function parseServer(text: string, index: number): Address {
  const address = parseHostAndPort(text, { defaultPort: DEFAULT_PORT });
  if (address) return address;
  // What precedes an @ is probably a password.
  const shown = JSON.stringify(text.slice(text.lastIndexOf("@") + 1));
  throw new InvalidOptionError(
    `Server ${index + 1} of the connect string (${shown}) is not an address. Write host:port, or [::1]:port for IPv6.`,
  );
}
