import { isDeepStrictEqual } from "node:util";
import { MessageChannel } from "node:worker_threads";
import { formatAddress, ignore, parseAddress } from "@pocketzoo/utilities";
import type { Sibling } from "../node/network/options.ts";
import { siblingKey } from "../node/network/options.ts";
import type { Lifecycle } from "./lifecycle.ts";

/** The peers of this thread that may link by MessagePort. Once introduced, they dial each other without its help. */
export class SiblingRegistry {
  readonly #peers = new Set<Lifecycle>();

  /** Returns the newcomer's ports to those that were here before. */
  join(newcomer: Lifecycle): Sibling[] {
    const siblings = [...this.#peers]
      .filter((peer) => areSiblings(peer, newcomer))
      .map((peer) => {
        const { port1, port2 } = new MessageChannel();
        peer.call("addSibling", [{ key: keyOf(newcomer), port: port1 }], [port1]).catch(ignore);
        return { key: keyOf(peer), port: port2 };
      });
    this.#peers.add(newcomer);
    newcomer.once("stopping", () => this.#peers.delete(newcomer));
    return siblings;
  }
}

function keysOf({ configuration }: Lifecycle): Map<number, string> {
  return new Map(
    configuration.settings.members.map(({ id, address }) => {
      const parsed = parseAddress(address);
      return [id, siblingKey(id, parsed ? formatAddress(parsed) : "")];
    }),
  );
}

function keyOf(peer: Lifecycle): string {
  return keysOf(peer).get(peer.configuration.settings.id) as string;
}

/** A port skips TLS, so only peers with the same credentials get one. The others prove theirs over TCP. */
function areSiblings(a: Lifecycle, b: Lifecycle): boolean {
  const lists = (one: Lifecycle, other: Lifecycle): boolean =>
    keysOf(one).get(other.configuration.settings.id) === keyOf(other);
  return (
    a.configuration.settings.id !== b.configuration.settings.id &&
    (lists(a, b) || lists(b, a)) &&
    isDeepStrictEqual(a.configuration.links.security, b.configuration.links.security)
  );
}
