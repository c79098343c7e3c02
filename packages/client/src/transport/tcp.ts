import { connect, isIP, type Socket } from "node:net";
import type { ConnectionOptions } from "node:tls";
import { type Address, type ChannelListener, formatAddress, type Lookup, reasonOf } from "@pocketzoo/utilities";
import type { ClientChannel, Endpoint } from "./endpoint.ts";
import { HostAddresses } from "./host-addresses.ts";

/** `true` trusts the system's authorities; an object goes to `tls.connect`. */
export type ClientTlsOptions = boolean | ConnectionOptions;

export interface TcpEndpoint extends Endpoint {
  alternatives(): readonly Endpoint[] | undefined;
  /** The IP addresses that it is known to stand for. */
  addresses(): string[];
}

/**
 * Resolves the host's name each time it is opened, and uses its last addresses while the name server is slow. Each
 * further address of the name is an alternative.
 */
export function tcpEndpoint(address: Address, tls: ClientTlsOptions = false): TcpEndpoint {
  const { host, port } = address;
  const resolved = new HostAddresses();
  // Built here so that a bad key or certificate is reported once, to the caller.
  const dial =
    tls === false ? (lookup: Lookup) => connect({ host, port, lookup }) : tlsDialer(address, tls === true ? {} : tls);
  const endpointAt = (place: number): Endpoint => ({
    name: formatAddress(address),
    open: (listener) => channelOf(dial(resolved.startingAt(place)).setNoDelay(true), listener),
  });
  const addresses = (): string[] => (isIP(host) ? [host] : (resolved.known ?? []).map((each) => each.address));
  let others: Endpoint[] = [];
  const alternatives = (): Endpoint[] | undefined => {
    const { length } = addresses();
    if (length === 0) return undefined;
    others = Array.from({ length: length - 1 }, (_, index) => others[index] ?? endpointAt(index + 1));
    return others;
  };
  return { ...endpointAt(0), addresses, alternatives };
}

function channelOf(socket: Socket, listener: ChannelListener): ClientChannel {
  let cause: Error | undefined;
  const received = (bytes: Buffer): void => listener.received(bytes);
  const closed = (): void => listener.closed(cause);
  socket.on("data", received).on("close", closed);
  socket.on("error", (error) => {
    cause = reasonOf(error);
  });
  return {
    write: (bytes) => void socket.write(bytes),
    setPaused: (isPaused) => void (isPaused ? socket.pause() : socket.resume()),
    close: () => void socket.off("data", received).off("close", closed).destroy(),
  };
}

/** The certificate is checked against the name, whichever of its addresses answers. */
function tlsDialer({ host, port }: Address, options: ConnectionOptions): (lookup: Lookup) => Socket {
  const tls = process.getBuiltinModule("node:tls");
  const secureContext = options.secureContext ?? tls.createSecureContext(options);
  return (lookup) =>
    tls.connect({ servername: isIP(host) ? undefined : host, lookup, ...options, secureContext, host, port });
}
