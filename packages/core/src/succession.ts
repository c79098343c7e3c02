import { EventType, FORETOLD_EVENT, markerOf, Permission, parentPath } from "@pocketzoo/protocol";
import { isAllowed } from "./acl.ts";
import { NONE } from "./path-index.ts";
import type { State } from "./state.ts";
import { type Client, NodeKind, type TreeSettings } from "./types.ts";
import type { Watches } from "./watches.ts";

/** Who may hand a lock's node over, and who may hear of that before it is applied. */
export class Succession {
  readonly #settings: TreeSettings;
  readonly #state: State;
  readonly #watches: Watches;

  constructor(settings: TreeSettings, state: State, watches: Watches) {
    this.#settings = settings;
    this.#state = state;
    this.#watches = watches;
  }

  /** Undefined unless the node exists and is ephemeral. */
  ownerOf(path: string): number | undefined {
    const { store } = this.#state;
    const slot = store.find(path);
    return slot !== NONE && store.kind(slot) === NodeKind.ephemeral ? store.owner(slot) : undefined;
  }

  mayHandOver(client: Client, path: string): boolean {
    return this.ownerOf(path) === client.sessionId && this.#allows(client, parentPath(path), Permission.delete);
  }

  /** The clients that watch the node's marker. */
  successorsOf(path: string): Client[] {
    return this.#watches.clientsOn(markerOf(path));
  }

  /**
   * Gives a successor the events of an existing node's hand-over now, in place of when it is applied. Returns false, and
   * does nothing, if the client watches more than its place in line: those other events must not be overtaken.
   */
  foretell(client: Client, path: string, inherited: readonly string[]): boolean {
    const marker = markerOf(path);
    if (!this.#watchesOnlyLine(client, path, marker) || !this.#allows(client, path, Permission.read)) return false;
    for (const each of [...inherited, path]) this.#watches.notify(client, FORETOLD_EVENT, each);
    this.#watches.fireFor(client, EventType.created, marker);
    this.#watches.fireFor(client, EventType.deleted, path);
    return true;
  }

  /** The rival, the rival's marker, and the client's own node beside them. */
  #watchesOnlyLine(client: Client, rival: string, marker: string): boolean {
    const watched = this.#watches.onlyDataPaths(client);
    if (watched?.size !== 3 || !watched.has(rival) || !watched.has(marker)) return false;
    const own = [...watched].find((path) => path !== rival && path !== marker) as string;
    return this.ownerOf(own) === client.sessionId && parentPath(own) === parentPath(rival);
  }

  #allows(client: Client, path: string, permission: number): boolean {
    return isAllowed(this.#settings, client, this.#state.store.acl(this.#state.existing(path)), permission);
  }
}
