import type { ConnectionOptions } from "node:tls";
import { type Address, formatAddress, isLoopback, parseHostAndPort } from "@pocketzoo/utilities";
import type { Endpoint } from "./endpoint.ts";
import { insertAtRandom } from "./host-addresses.ts";
import { type ClientTlsOptions, type TcpEndpoint, tcpEndpoint } from "./tcp.ts";

/** `server.N=host:ports[:role];[clientHost:]clientPort` */
const SERVER_LINE = /^server\.\d+=(\[[^\]]+\]|[^\s:]+):[^;\n]*;\s*(?:(\[[^\]]+\]|[^\s:;]+):)?(\d+)/gm;
const ANY_INTERFACE = /^(0\.0\.0\.0|\[[0:]+\])$/;

/** The servers of a connect string, and beside them those that /zookeeper/config lists. */
export class AdvertisedServers {
  /** What to connect to. The advertised servers are alternatives of each. */
  readonly endpoints: readonly Endpoint[];
  readonly #given: readonly TcpEndpoint[];
  readonly #tls: ClientTlsOptions;
  /** In a random order. */
  #advertised: TcpEndpoint[] = [];

  constructor(addresses: readonly Address[], tls: ClientTlsOptions = false) {
    this.#given = addresses.map((address) => tcpEndpoint(address, tls));
    this.#tls = tls && { ...acceptingNamesOf(addresses), ...(tls === true ? {} : tls) };
    this.endpoints = this.#given.map((endpoint) => ({
      ...endpoint,
      alternatives: () => {
        const advertised = this.#advertised.flatMap((each) => [each, ...(each.alternatives() ?? [])]);
        return advertised.length === 0 ? endpoint.alternatives() : [...(endpoint.alternatives() ?? []), ...advertised];
      },
    }));
  }

  update(config: string): void {
    // To a client on another machine, a loopback address would be some other server, which knows nothing of its session.
    const isNearby = this.#given.some((endpoint) => endpoint.addresses().some(isLoopback));
    const listed = clientAddressesOf(config).filter(({ host }) => isNearby || !isLoopback(host));
    const added = new Map(listed.map((address) => [formatAddress(address), address]));
    for (const { name } of this.#given) added.delete(name);
    const kept = this.#advertised.filter(({ name }) => added.delete(name));
    this.#advertised = insertAtRandom(
      kept,
      [...added.values()].map((address) => tcpEndpoint(address, this.#tls)),
    );
  }
}

/** A server that listens on every interface is reached at the host that the other servers use. */
export function clientAddressesOf(config: string): Address[] {
  return [...config.matchAll(SERVER_LINE)].flatMap(([, host, clientHost, port]) => {
    const reachedAt = clientHost === undefined || ANY_INTERFACE.test(clientHost) ? host : clientHost;
    return parseHostAndPort(`${reachedAt}:${port}`) ?? [];
  });
}

/** An advertised server's certificate may name it, or any host of the connect string. */
function acceptingNamesOf(addresses: readonly Address[]): ConnectionOptions {
  const { checkServerIdentity: check } = process.getBuiltinModule("node:tls");
  return {
    checkServerIdentity: (own, certificate) =>
      addresses.some(({ host }) => !check(host, certificate)) ? undefined : check(own, certificate),
  };
}
