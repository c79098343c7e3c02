import type { Wire } from "@pocketzoo/transport";
import { parseAddress, randomId } from "@pocketzoo/utilities";
import { type Member, NO_ID, type PeerId } from "@pocketzoo/zab";
import type { Environment } from "../environment.ts";
import { REDIAL_TICKS_MAX, type ReplicationSettings } from "../settings.ts";
import { type Hello, LINK_VERSIONS, type Versions } from "./hello.ts";
import { Link, type LinkOwner } from "./link.ts";
import type { PeerMessage } from "./messages.ts";

/** A peer speaks on every tick. A link that is silent for longer than this may be left from before a restart. */
const LIVELY_TICKS_MAX = 2;
export const OPENING_MS_MAX = 3000;
const OPENING_LINKS_MAX = 256;
/** Far above what the windows allow: a peer that lets this much pile up is not reading. */
const UNSENT_BYTES_MAX = 256 * 1024 * 1024;

const UNVERIFIED_COPY =
  "it has moved, or runs on a copied directory, and has not answered at the address that the ensemble knows for it. addPeer gives a peer a new address";

export type LinkIdentity = Pick<Hello, "from" | "isCopy" | "address" | "diskId">;

export interface LinkEvents {
  identity(): LinkIdentity;
  /** Why a peer is not let in, beside the reasons that hold for every ensemble. */
  refusal(hello: Hello): string | undefined;
  /** What a certificate may name beside the peer's own hosts. */
  trustedHosts(): readonly string[];
  /** Takes over a link that was opened as a probe, or closes it. */
  probed(link: Link): void;
  up(peer: PeerId): void;
  down(peer: PeerId): void;
  heard(from: PeerId): void;
  received(from: PeerId, message: PeerMessage): void;
}

interface Dialling {
  failures: number;
  waitTicks: number;
  problem: string | undefined;
}

/**
 * Keeps one link to every peer. Both ends dial, so it is enough for one to know where the other is.
 *
 * A peer that runs on a copy, or at an unknown address, is the exception: it may be a staging copy that still knows its
 * original's peers. It is let in only once the same process has answered at the address that this peer knows for its id.
 */
export class Links implements LinkOwner {
  /** Names this process. */
  readonly incarnation: number;
  readonly #settings: ReplicationSettings;
  readonly #environment: Environment;
  readonly #events: LinkEvents;
  readonly #up = new Map<PeerId, Link>();
  readonly #opening = new Set<Link>();
  readonly #dialling = new Map<PeerId, Dialling>();
  /** The process that last answered at each peer's address. */
  readonly #verifiedIncarnations = new Map<PeerId, number>();
  #members: readonly Member[] = [];
  #lastRefusal = "";

  constructor(settings: ReplicationSettings, environment: Environment, events: LinkEvents) {
    this.#settings = settings;
    this.#environment = environment;
    this.#events = events;
    this.incarnation = randomId(environment);
  }

  /** Why there is no link to this peer. */
  problem(peer: PeerId): string {
    return this.#dialling.get(peer)?.problem ?? "it has not answered yet";
  }

  accept(wire: Wire): void {
    if (this.#opening.size < OPENING_LINKS_MAX) this.#opening.add(new Link(wire, this));
    else wire.close();
  }

  tick(): void {
    for (const link of this.#opening) {
      if (++link.ageTicks * this.#settings.tickMs > OPENING_MS_MAX) this.broke(link, "it did not answer in time");
    }
    for (const link of this.#up.values()) {
      link.silentTicks++;
      if (link.unsentBytes > UNSENT_BYTES_MAX) this.broke(link, "it stopped reading");
    }
    for (const dialling of this.#dialling.values()) dialling.waitTicks--;
  }

  /** Dials those of the members that are `wanted`. One may be listed twice, with two addresses, which are tried in turn. */
  connect(members: readonly Member[], isWanted: (peer: PeerId) => boolean = () => true): void {
    this.#members = members;
    const ids = new Set(members.map((member) => member.id));
    for (const id of this.#dialling.keys()) if (!ids.has(id)) this.#dialling.delete(id);
    for (const id of ids) {
      if (
        id === this.#id ||
        !isWanted(id) ||
        this.#up.has(id) ||
        [...this.#opening].some((link) => link.dialled === id)
      )
        continue;
      const dialling = this.#diallingOf(id);
      if (dialling.waitTicks > 0) continue;
      const addresses = this.#addressesOf(id);
      const link = new Link(
        this.#environment.dial(id, addresses[dialling.failures % addresses.length] as string),
        this,
        id,
      );
      this.#opening.add(link);
      this.#greet(link, id, true);
    }
  }

  send(to: PeerId, message: PeerMessage): void {
    this.#up.get(to)?.send(message);
  }

  sendToAll(message: PeerMessage): void {
    for (const link of this.#up.values()) link.send(message);
  }

  /** The hello of each peer that is linked. */
  hellos(): Hello[] {
    return Array.from(this.#up.values(), ({ hello }) => hello as Hello);
  }

  /** The format version of the link to that peer. */
  versionOf(peer: PeerId): number | undefined {
    return this.#up.get(peer)?.version;
  }

  has(peer: PeerId): boolean {
    return this.#up.has(peer);
  }

  /** Sends what is queued, starting with the link to `first`. */
  flush(first?: PeerId): void {
    if (first !== undefined) this.#up.get(first)?.flush();
    for (const link of this.#up.values()) link.flush();
  }

  drop(peer: PeerId, cause: string): void {
    for (const link of [this.#up.get(peer), ...[...this.#opening].filter(({ dialled }) => dialled === peer)]) {
      if (link) this.broke(link, cause);
    }
  }

  close(): void {
    for (const link of [...this.#up.values(), ...this.#opening]) link.close();
    this.#up.clear();
    this.#opening.clear();
  }

  greeted(link: Link, hello: Hello): void {
    const id = this.#id;
    if (hello.to === NO_ID && link.dialled === undefined) {
      this.#opening.delete(link);
      this.#events.probed(link);
      return;
    }
    // The other end would know this peer by its former disk for as long as the link lasts.
    if (link.ownHello && link.ownHello.diskId !== this.#events.identity().diskId) {
      this.broke(link, "this peer's disk took a new id while it dialled");
      return;
    }
    if (link.dialled === hello.from) this.#verifiedIncarnations.set(hello.from, hello.incarnation);
    if (!hello.isWelcome) {
      this.broke(
        link,
        "it waits to reach this peer, which has moved or runs on a copied directory, at the address that it knows",
      );
      return;
    }
    const refusal = this.#refusal(link, hello);
    const existing = this.#up.get(hello.from);
    if (!refusal && existing && !this.#supersedes(link, existing)) {
      this.#opening.delete(link);
      link.close();
      return;
    }
    // From our hello, the dialler can tell a wrong version or address by itself. Any other would look like a welcome.
    const isAnswered = !refusal || refusal === UNVERIFIED_COPY || link.version === undefined || hello.to !== id;
    if (link.dialled === undefined && isAnswered) this.#greet(link, hello.from, refusal !== UNVERIFIED_COPY);
    if (refusal) {
      // With discovery, addresses and ids pass from one replica to another all the time.
      const level = this.#settings.discovery ? "debug" : "warn";
      if (refusal !== this.#lastRefusal) this.#environment.log(level, `Turned away peer ${hello.from}: ${refusal}`);
      this.#lastRefusal = refusal;
      this.broke(link, refusal);
      return;
    }
    existing?.close();
    this.#opening.delete(link);
    this.#up.set(hello.from, link);
    this.#dialling.delete(hello.from);
    this.#events.up(hello.from);
  }

  heard(from: PeerId): void {
    this.#events.heard(from);
  }

  received(from: PeerId, message: PeerMessage): void {
    this.#events.received(from, message);
  }

  broke(link: Link, cause: string): void {
    link.close();
    const peer = this.#opening.delete(link) ? link.dialled : link.hello?.from;
    if (peer === undefined) return;
    if (this.#up.get(peer) === link) {
      this.#up.delete(peer);
      this.#events.down(peer);
    }
    if (this.#up.has(peer)) return;
    const dialling = this.#diallingOf(peer);
    if (dialling.failures === 0 || dialling.failures === REDIAL_TICKS_MAX) {
      this.#environment.log("info", `No link to peer ${peer}: ${cause}`, { peer });
    }
    dialling.problem = cause;
    dialling.waitTicks = Math.min(++dialling.failures, REDIAL_TICKS_MAX);
  }

  get #id(): PeerId {
    return this.#events.identity().from;
  }

  #greet(link: Link, to: PeerId, isWelcome: boolean): void {
    link.greet({ ...this.#events.identity(), versions: LINK_VERSIONS, to, incarnation: this.incarnation, isWelcome });
  }

  #refusal(link: Link, hello: Hello): string | undefined {
    const { versions, from, to, incarnation, isCopy, address } = hello;
    const id = this.#id;
    const known = this.#addressesOf(from);
    const range = ({ oldest, newest }: Versions): string =>
      oldest === newest ? `${newest}` : `${oldest} to ${newest}`;
    if (link.version === undefined)
      return `it speaks link format ${range(versions)}, and this release ${range(LINK_VERSIONS)}. Upgrade one release at a time`;
    if (this.#settings.discovery && link.dialled !== undefined && from !== link.dialled)
      return "another replica has its address now";
    if (from === id || from < 0) return `it claims the id ${from}, and this is peer ${id}`;
    if (to !== id) return `it expects peer ${to} at this address, but this is peer ${id}`;
    if (link.dialled !== undefined && from !== link.dialled)
      return `peer ${from} answers at peer ${link.dialled}'s address`;
    const refusal = this.#events.refusal(hello);
    if (refusal) return refusal;
    if (!link.mayBeAt([...known.flatMap((each) => parseAddress(each)?.host ?? []), ...this.#events.trustedHosts()]))
      return `its certificate names no host known for peer ${from}. A new peer is added as an observer first`;
    const existing = this.#up.get(from);
    const isTwin = existing && existing.hello?.incarnation !== incarnation && existing.silentTicks <= LIVELY_TICKS_MAX;
    if (isTwin) return `another process with the id ${from} is running. Give each peer its own id`;
    const hasMoved = known.length > 0 && !known.includes(address);
    return (hasMoved || isCopy) && this.#verifiedIncarnations.get(from) !== incarnation ? UNVERIFIED_COPY : undefined;
  }

  #addressesOf(peer: PeerId): string[] {
    return [...new Set(this.#members.filter(({ id }) => id === peer).map(({ address }) => address))];
  }

  /** A restart or a redial means that the old link is dead. When both dial at once, the higher id's link stays. */
  #supersedes(link: Link, existing: Link): boolean {
    const { from, incarnation } = link.hello as Hello;
    if (incarnation !== existing.hello?.incarnation || link.dialled === existing.dialled) return true;
    return (link.dialled !== undefined) === this.#id > from;
  }

  #diallingOf(peer: PeerId): Dialling {
    const dialling = this.#dialling.get(peer) ?? { failures: 0, waitTicks: 0, problem: undefined };
    this.#dialling.set(peer, dialling);
    return dialling;
  }
}
