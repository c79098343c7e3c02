import { lookup } from "node:dns";
import { readFileSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import type { Listening, Wire } from "@pocketzoo/transport";
import { failedWire, listen, PortMultiplexer, SocketWire } from "@pocketzoo/transport";
import {
  formatAddress,
  isLoopback,
  type Lookup,
  LookupQueue,
  type LookupSlot,
  parseAddress,
} from "@pocketzoo/utilities";
import type { PeerId } from "@pocketzoo/zab";
import type { Environment, Listing } from "../../logic/environment.ts";
import { type LinkOptions, type LinkSecurity, type Sibling, siblingKey } from "./options.ts";
import { aliasesOf, resolveListing } from "./resolver.ts";
import type { SecureLinks } from "./tls.ts";

const SOCKETS_MAX = 1024;

const refuse = (wire: Wire): void => wire.close();

/** Listens for other replicas and dials them, over TCP, TLS or a MessagePort. */
export class LinkNetwork {
  accept: (wire: Wire) => void = refuse;
  readonly #log: Environment["log"];
  readonly #lookups: LookupQueue;
  readonly #lookup: Lookup;
  readonly #siblings = new Map<string, PortMultiplexer<void>>();
  readonly #sockets = new Set<Socket>();
  #blocked: readonly PeerId[] = [];
  /** What discovery last gave. A certificate may name one of these in place of the address that is dialled. */
  #trustedHosts: readonly string[] = [];
  #listening: Listening | null = null;
  #server: Server | undefined;
  #secureLinks: SecureLinks | undefined;

  constructor(log: Environment["log"], lookupSlot: LookupSlot) {
    this.#log = log;
    this.#lookups = new LookupQueue({ lookup, readFileSync }, lookupSlot);
    this.#lookup = this.#lookups.createLookup();
  }

  async open({ listening, security }: LinkOptions): Promise<void> {
    this.#secureLinks = security
      ? (await import(/* webpackMode: "eager" */ "./tls.ts")).secureLinks(security)
      : undefined;
    this.#listening = listening;
    if (!listening) return;
    await this.#secureLinks?.check((warning) => this.#log("warn", warning));
    const accept = (wire: Wire): void => this.accept(wire);
    const turnAway = (host: string, reason: string): void =>
      this.#log("warn", `Turned away a link from ${host}: ${reason}`);
    const create = (): Server =>
      this.#secureLinks?.createServer(accept, turnAway) ?? createServer((socket) => accept(new SocketWire(socket)));
    this.#server = await listen(listening, { whom: "peers", create, socketsMax: SOCKETS_MAX, log: this.#log });
    this.#server.on("connection", (socket) => this.#track(socket));
  }

  /** Links that are up stay up. Null changes nothing. */
  renew(security: LinkSecurity): void {
    if (security) this.#secureLinks?.renew(security);
  }

  async list(ask: () => Promise<readonly string[]>): Promise<Listing> {
    // A new lookup function has no previous answers to fall back on. Those could lack a replica.
    const listing = await resolveListing(ask, this.#lookups.createLookup());
    if (listing.hosts.length > 0) this.#trustedHosts = listing.hosts;
    return this.#listening ? { ...listing, aliases: aliasesOf(listing, this.#listening) } : listing;
  }

  addSibling({ key, port }: Sibling): void {
    const multiplexer = new PortMultiplexer<void>(port, { accept: (wire) => this.accept(wire), isImmediate: true });
    this.#siblings.set(key, multiplexer);
    port.on("close", () => this.#siblings.get(key) === multiplexer && this.#siblings.delete(key));
  }

  /** Makes dials to these peers, and no others, fail. */
  block(peers: readonly PeerId[]): void {
    this.#blocked = peers;
  }

  dial(id: PeerId, addressText: string): Wire {
    if (this.#blocked.includes(id)) return failedWire("it is partitioned off");
    const address = parseAddress(addressText);
    const sibling = this.#siblings.get(siblingKey(id, address ? formatAddress(address) : ""));
    if (sibling) return sibling.open();
    if (!address) return failedWire("it is not running");
    if (!this.#secureLinks && !isLoopback(address.host))
      return failedWire("a link beyond loopback needs a secret or certificates");
    const socket =
      this.#secureLinks?.connect(address, this.#lookup, this.#trustedHosts) ??
      connect({ ...address, lookup: this.#lookup });
    return new SocketWire(this.#track(socket));
  }

  /** Stops listening. Sockets that are still open end too, so none keeps the process alive. */
  close(): void {
    this.accept = refuse;
    this.#server?.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #track(socket: Socket): Socket {
    this.#sockets.add(socket);
    return socket.once("close", () => this.#sockets.delete(socket));
  }
}
