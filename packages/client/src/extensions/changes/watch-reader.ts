import {
  CursorTag,
  childPath,
  levelsBelow,
  NoAuthError,
  NoNodeError,
  NoWatcherError,
  parentPath,
} from "@pocketzoo/protocol";
import { Queue } from "@pocketzoo/utilities";
import type { NodeData } from "../../requests/fields.ts";
import { CHILDREN, GET } from "../../requests/operations.ts";
import type { WatchRegistry } from "../../watches/watch-registry.ts";
import type { WatchEvent, WatchStream } from "../../watches/watch-stream.ts";
import type { ServerLink } from "../server-link.ts";
import { type BatchSource, type Change, type ChangeBatch, deletion, makeCursor, type Subtree } from "./types.ts";

/** Of changed nodes, and again of nodes to list, in one batch. */
const READS_MAX = 500;
/** A reader that falls this many events behind starts again. */
const EVENTS_MAX = 100_000;

/** `READS_MAX` bounds these, so the application's own requests cannot crowd them out. */
const GET_NODE = { ...GET, internal: true };
const GET_CHILDREN = { ...CHILDREN, internal: true };

function unlessUnreadable(error: unknown): undefined {
  if (error instanceof NoNodeError || error instanceof NoAuthError) return undefined;
  throw error;
}

/**
 * Makes a feed from a watch and reads, for a server that keeps no history. It reports how each node differs from what
 * it last reported, so it may skip values and split a multi. Events are taken in between the pages of a listing, and
 * a node is read once however often it changed, so that steady writes cannot keep it from catching up.
 */
export class WatchReader implements BatchSource {
  readonly cursor = undefined;
  readonly #link: ServerLink;
  readonly #watches: WatchRegistry;
  readonly #subtree: Subtree;
  #stream: WatchStream | undefined;
  /** The mzxid of each node that was reported and not since as deleted. */
  readonly #reported = new Map<string, bigint>();
  readonly #changed = new Set<string>();
  readonly #unlisted = new Queue<string>();
  #isListing = true;

  constructor(link: ServerLink, watches: WatchRegistry, subtree: Subtree) {
    this.#link = link;
    this.#watches = watches;
    this.#subtree = subtree;
    this.#unlisted.push(subtree.path);
  }

  /** Rejects with `NoWatcherError` once events may have been missed. */
  async next(): Promise<ChangeBatch> {
    const { path, depth, signal } = this.#subtree;
    const reset = this.#stream === undefined;
    this.#stream ??= await this.#watches.stream(path, { recursive: depth > 0, eventsMax: EVENTS_MAX, signal });
    for (;;) {
      while (this.#changed.size + this.#unlisted.length === 0) this.#note((await this.#stream.next()).value);
      if (this.#changed.size < EVENTS_MAX) for (const event of this.#stream.drain()) this.#note(event);
      const changes = await this.#read(this.#takePaths());
      if (changes.length === 0 && !this.#isListing) continue;
      this.#isListing &&= this.#unlisted.length > 0;
      const cursor = this.#isListing ? undefined : makeCursor(CursorTag.notResumable, this.#link.lastZxidSeen);
      return { reset, changes, cursor };
    }
  }

  #note(event: WatchEvent | undefined): void {
    const { path, depth } = this.#subtree;
    if (event === undefined || event.type === "resync") throw new NoWatcherError(`The watch on ${path} was lost.`);
    if (event.type !== "childrenChanged" && levelsBelow(path, event.path) <= depth) this.#changed.add(event.path);
  }

  #takePaths(): string[] {
    const paths: string[] = [];
    while (paths.length < READS_MAX && this.#unlisted.length > 0) paths.push(this.#unlisted.shift() as string);
    for (const path of this.#changed) {
      if (paths.length === 2 * READS_MAX) break;
      this.#changed.delete(path);
      paths.push(path);
    }
    return paths;
  }

  async #read(paths: readonly string[]): Promise<Change[]> {
    const { path: root, depth, signal } = this.#subtree;
    const get = (path: string) => this.#link.send(GET_NODE, path, false, signal).catch(unlessUnreadable);
    const nodes = await Promise.all(paths.map(get));
    const changes = paths.flatMap((path, at) => this.#compare(path, nodes[at]) ?? []);
    const parents = changes.filter(
      ({ type, path, stat }) => type === "created" && stat.numChildren > 0 && levelsBelow(root, path) < depth,
    );
    await Promise.all(parents.map(({ path }) => this.#listChildren(path)));
    return changes;
  }

  async #listChildren(path: string): Promise<void> {
    const names = await this.#link.send(GET_CHILDREN, path, false, this.#subtree.signal).catch(unlessUnreadable);
    for (const name of names ?? []) this.#unlisted.push(childPath(path, name));
  }

  /** A node whose parent has not been reported is left out. It is listed if its parent ever is. */
  #compare(path: string, node: NodeData | undefined): Change | undefined {
    if (node === undefined) return this.#reported.delete(path) ? deletion(path) : undefined;
    const mzxid = this.#reported.get(path);
    if (mzxid === node.stat.mzxid) return undefined;
    if (mzxid === undefined && path !== this.#subtree.path && !this.#reported.has(parentPath(path))) return undefined;
    this.#reported.set(path, node.stat.mzxid);
    return { type: mzxid === undefined ? "created" : "updated", path, ...node };
  }
}
