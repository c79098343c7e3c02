import { anything, flag, InvalidOptionError, isRecord, must, validateOptions } from "@pocketzoo/utilities";
import { Client } from "./client.ts";
import { CLIENT_RULES, type ClientOptions, resolveOptions } from "./options.ts";
import type { Runtime } from "./runtime.ts";
import { SessionManager } from "./session/session-manager.ts";
import { AdvertisedServers } from "./transport/advertised-servers.ts";
import { parseConnectString } from "./transport/connect-string.ts";
import type { Endpoint } from "./transport/endpoint.ts";
import { type ClientTlsOptions, tcpEndpoint } from "./transport/tcp.ts";

export interface ConnectOptions extends ClientOptions {
  /** Connect with TLS. The server's certificate must name the host in the connect string. */
  readonly tls?: ClientTlsOptions | undefined;
  /**
   * Also reconnect to the client addresses that /zookeeper/config lists, and so outlast every server in the connect
   * string. Leave it off where those cannot be reached, as behind a proxy. With `tls` they must be TLS ports, and a
   * certificate may name either the listed host or one in the connect string. Default: false.
   */
  readonly followConfig?: boolean | undefined;
}

type ConnectToOptions = ClientOptions & { readonly runtime?: Runtime | undefined };

const CONNECT_TO_RULES = { ...CLIENT_RULES, runtime: anything };
const CONNECT_RULES = {
  ...CONNECT_TO_RULES,
  followConfig: flag,
  tls: must("true, false or the options of tls.connect", (value) => typeof value === "boolean" || isRecord(value)),
};

/**
 * Opens a session with one of the servers in a string such as `app-1:2181,[::1]:2181/chroot`. The port defaults to
 * 2181.
 *
 * Each address of a name counts as a server, and the name is looked up again for every attempt. Sessions are spread
 * over the servers, and a client leaves one that is silent or has no quorum.
 */
export async function connect(connectString: string, options: ConnectOptions = {}): Promise<Client> {
  validateOptions(options, CONNECT_RULES);
  const { tls, followConfig, ...clientOptions } = options;
  const { addresses, chroot = options.chroot } = parseConnectString(connectString);
  if (options.chroot !== undefined && options.chroot !== chroot) {
    throw new InvalidOptionError("The connect string and the chroot option name different roots. Keep one of them.");
  }
  const servers = followConfig ? new AdvertisedServers(addresses, tls) : undefined;
  const endpoints = servers?.endpoints ?? addresses.map((address) => tcpEndpoint(address, tls));
  const client = await connectTo(endpoints, { ...clientOptions, chroot });
  if (servers) watchConfig(client, (config) => servers.update(config));
  return client;
}

/** Reads /zookeeper/config now and after each change. A read that fails is repeated on the next connection. */
function watchConfig(client: Client, changed: (config: string) => void): void {
  const read = (): void => {
    client.getConfig({ watch: read }).then(
      ({ data }) => changed(String(data)),
      () => client.once("connected", read),
    );
  };
  read();
}

/** Opens a session over any kind of byte stream. The endpoints are tried in a random order, preferred ones first. */
export async function connectTo(endpoints: readonly Endpoint[], options: ConnectToOptions = {}): Promise<Client> {
  validateOptions(options, CONNECT_TO_RULES);
  if (endpoints.length === 0) throw new InvalidOptionError("There is no endpoint to connect to. Give at least one.");
  options.signal?.throwIfAborted();
  const manager = new SessionManager(endpoints, resolveOptions(options));
  await manager.start(options.signal);
  return new Client(manager);
}
