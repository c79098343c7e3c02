import type { Member, PeerId } from "@pocketzoo/zab";
import { type Environment, randomId, type Wire } from "./environment.ts";
import { type Hello, LINK_FORMAT_VERSION, Link, type LinkOwner } from "./link.ts";
import type { PeerMessage } from "./peer-messages.ts";
import type { Settings } from "./settings.ts";

export const REDIAL_TICKS_MAX = 5;
/** A peer speaks on every tick. A link that is silent for longer than this may be left from before a restart. */
const LIVELY_TICKS_MAX = 2;
const OPENING_MS_MAX = 3000;
const OPENING_LINKS_MAX = 256;
/** Far above what the windows allow: a peer that lets this much pile up is not reading. */
const UNSENT_BYTES_MAX = 256 * 1024 * 1024;

interface LinkEvents {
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

/** Keeps one link to every peer. Both ends dial, so it is enough for one to know where the other is. */
export class Links implements LinkOwner {
  readonly #settings: Settings;
  readonly #environment: Environment;
  readonly #events: LinkEvents;
  readonly #life: number;
  readonly #up = new Map<PeerId, Link>();
  readonly #opening = new Set<Link>();
  readonly #dialling = new Map<PeerId, Dialling>();
  #members: readonly Member[] = [];
  #lastRefusal = "";

  constructor(settings: Settings, environment: Environment, events: LinkEvents) {
    this.#settings = settings;
    this.#environment = environment;
    this.#events = events;
    this.#life = randomId(environment);
  }

  /** Why there is no link to this peer. */
  problem(peer: PeerId): string {
    return this.#dialling.get(peer)?.problem ?? "it has not answered yet";
  }

  accept(wire: Wire): void {
    if (this.#opening.size < OPENING_LINKS_MAX) this.#opening.add(new Link(wire, this));
    else wire.close();
  }

  /** A peer may be listed twice, when its configured address differs from the stored one. Both are tried in turn. */
  tick(members: readonly Member[]): void {
    this.#members = members;
    for (const link of this.#opening) {
      if (++link.ageTicks * this.#settings.tickMs > OPENING_MS_MAX) this.broke(link, "it did not answer in time");
    }
    for (const link of this.#up.values()) {
      link.silentTicks++;
      if (link.unsentBytes > UNSENT_BYTES_MAX) this.broke(link, "it stopped reading");
    }
    for (const id of new Set(members.map((member) => member.id))) {
      if (id === this.#settings.id || this.#up.has(id) || [...this.#opening].some((link) => link.dialled === id))
        continue;
      const dialling = this.#diallingOf(id);
      if (--dialling.waitTicks > 0) continue;
      const addresses = this.#addressesOf(id);
      const link = new Link(
        this.#environment.dial(id, addresses[dialling.failures % addresses.length] as string),
        this,
        id,
      );
      this.#opening.add(link);
      link.greet(this.#settings.id, id, this.#life);
    }
  }

  send(to: PeerId, message: PeerMessage, mayWait = false): void {
    this.#up.get(to)?.send(message, mayWait);
  }

  flush(isDue: (link: Link) => boolean): void {
    for (const link of this.#up.values()) {
      if (!link.hasQueued || !isDue(link)) continue;
      link.flushedAtMs = this.#environment.monotonicMs();
      link.flush();
    }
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
    const { id } = this.#settings;
    const refusal = this.#refusal(link, hello);
    const rival = this.#up.get(hello.from);
    if (!refusal && rival && !this.#supersedes(link, rival)) {
      this.#opening.delete(link);
      link.close();
      return;
    }
    // From our hello, the dialler can tell a wrong version or address by itself. Any other would look like a welcome.
    const isAnswered = !refusal || hello.version !== LINK_FORMAT_VERSION || hello.to !== id;
    if (link.dialled === undefined && isAnswered) link.greet(id, hello.from, this.#life);
    if (refusal) {
      if (refusal !== this.#lastRefusal) this.#environment.log("warn", `Turned away peer ${hello.from}: ${refusal}`);
      this.#lastRefusal = refusal;
      this.broke(link, refusal);
      return;
    }
    rival?.close();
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

  #refusal(link: Link, { version, from, to, life }: Hello): string | undefined {
    const { id } = this.#settings;
    if (version !== LINK_FORMAT_VERSION)
      return `it speaks link format ${version}, and this release ${LINK_FORMAT_VERSION}`;
    if (from === id || from < 0) return `it claims the id ${from}, and this is peer ${id}`;
    if (to !== id) return `it expects peer ${to} at this address, but this is peer ${id}`;
    if (link.dialled !== undefined && from !== link.dialled)
      return `peer ${from} answers at peer ${link.dialled}'s address`;
    if (!link.mayBeAt(this.#addressesOf(from)))
      return `its certificate names no host known for peer ${from}. A new peer is added as an observer first`;
    const rival = this.#up.get(from);
    const isTwin = rival && rival.hello?.life !== life && rival.silentTicks <= LIVELY_TICKS_MAX;
    return isTwin ? `another process with the id ${from} is running. Give each peer its own id` : undefined;
  }

  #addressesOf(peer: PeerId): string[] {
    return [...new Set(this.#members.filter(({ id }) => id === peer).map(({ address }) => address))];
  }

  /** A restart or a redial means that the old link is dead. When both dial at once, the higher id's link stays. */
  #supersedes(link: Link, rival: Link): boolean {
    const { from, life } = link.hello as Hello;
    if (life !== rival.hello?.life || link.dialled === rival.dialled) return true;
    return (link.dialled !== undefined) === this.#settings.id > from;
  }

  #diallingOf(peer: PeerId): Dialling {
    const dialling = this.#dialling.get(peer) ?? { failures: 0, waitTicks: 0, problem: undefined };
    this.#dialling.set(peer, dialling);
    return dialling;
  }
}
