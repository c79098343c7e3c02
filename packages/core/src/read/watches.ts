import { type Acl, EventType, Permission, parentPath, Writer } from "@pocketzoo/protocol";
import { isAllowed } from "../access/acl.ts";
import { writeNotification } from "../replies.ts";
import type { TreeClient, TreeSettings, TxnHeader } from "../types.ts";

/** `data` and `children` fire once. `data` also waits for a node to appear. */
export const WatchKind = { data: 0, children: 1, persistent: 2, recursive: 3 } as const;
export type WatchKind = (typeof WatchKind)[keyof typeof WatchKind];

export const WATCH_KINDS: readonly WatchKind[] = Object.values(WatchKind);

export interface Watch {
  readonly client: TreeClient;
  readonly path: string;
  readonly kind: WatchKind;
}

type PerKind<Value> = readonly [Value, Value, Value, Value];

interface Watcher {
  readonly client: TreeClient;
  readonly paths: PerKind<Set<string>>;
  count: number;
  /** The last event that matched. A client is notified of each event once, however many of its watches match. */
  eventNumber: number;
}

/** This peer's watches, indexed both by path and by client. */
export class Watches {
  count = 0;
  readonly #settings: TreeSettings;
  readonly #now: TxnHeader;
  readonly #byPath: PerKind<Map<string, Set<Watcher>>> = [new Map(), new Map(), new Map(), new Map()];
  readonly #byClient = new Map<TreeClient, Watcher>();
  readonly #encoder = new Writer();
  #eventNumber = 0;
  /** The current event's frame, encoded on first use. */
  #frame: Buffer | undefined;

  constructor(settings: TreeSettings, now: TxnHeader) {
    this.#settings = settings;
    this.#now = now;
  }

  /** False if the client has reached `watchesPerClientMax`. */
  add(client: TreeClient, kind: WatchKind, path: string): boolean {
    let watcher = this.#byClient.get(client);
    if (!watcher) {
      watcher = { client, paths: [new Set(), new Set(), new Set(), new Set()], count: 0, eventNumber: 0 };
      this.#byClient.set(client, watcher);
    }
    if (watcher.paths[kind].has(path)) return true;
    if (watcher.count >= this.#settings.watchesPerClientMax) return false;
    watcher.paths[kind].add(path);
    const watchers = this.#byPath[kind].get(path);
    if (watchers) watchers.add(watcher);
    else this.#byPath[kind].set(path, new Set<Watcher>().add(watcher));
    watcher.count++;
    this.count++;
    return true;
  }

  has(client: TreeClient, kind: WatchKind, path: string): boolean {
    return this.#byClient.get(client)?.paths[kind].has(path) ?? false;
  }

  remove(client: TreeClient, kind: WatchKind, path: string): void {
    const watcher = this.#byClient.get(client);
    if (watcher) this.#remove(watcher, kind, path);
  }

  forget(client: TreeClient): void {
    const watcher = this.#byClient.get(client);
    if (!watcher) return;
    for (const kind of WATCH_KINDS) for (const path of watcher.paths[kind]) this.#remove(watcher, kind, path);
    this.#byClient.delete(client);
  }

  *[Symbol.iterator](): Generator<Watch> {
    for (const { client, paths } of this.#byClient.values()) {
      for (const kind of WATCH_KINDS) for (const path of paths[kind]) yield { client, path, kind };
    }
  }

  /** Notifies the watchers who may read a node with this ACL. One-shot watches are removed either way. */
  fire(type: EventType, path: string, acl: Acl): void {
    if (this.count === 0) return;
    this.#eventNumber++;
    this.#frame = undefined;
    const isAboutNode = type !== EventType.childrenChanged;
    if (isAboutNode) this.#notify(WatchKind.data, path, type, path, acl);
    if (!isAboutNode || type === EventType.deleted) this.#notify(WatchKind.children, path, type, path, acl);
    this.#notify(WatchKind.persistent, path, type, path, acl);
    if (!isAboutNode || this.#byPath[WatchKind.recursive].size === 0) return;
    for (let watched = path; ; watched = parentPath(watched)) {
      this.#notify(WatchKind.recursive, watched, type, path, acl);
      if (watched === "/") return;
    }
  }

  #notify(kind: WatchKind, watched: string, type: EventType, path: string, acl: Acl): void {
    const table = this.#byPath[kind];
    const watchers = table.size > 0 ? table.get(watched) : undefined;
    if (!watchers) return;
    const isOneShot = kind === WatchKind.data || kind === WatchKind.children;
    if (isOneShot) table.delete(watched);
    for (const watcher of watchers) {
      if (isOneShot) this.#unregister(watcher, kind, watched);
      if (watcher.eventNumber === this.#eventNumber) continue;
      watcher.eventNumber = this.#eventNumber;
      const { client } = watcher;
      if (!isAllowed(this.#settings, client, acl, Permission.read)) continue;
      if (!this.#frame) {
        writeNotification(this.#encoder, this.#now, type, path);
        this.#frame = this.#encoder.take();
      }
      client.output.raw(this.#frame);
      client.notified();
    }
  }

  #remove(watcher: Watcher, kind: WatchKind, path: string): void {
    this.#unregister(watcher, kind, path);
    const watchers = this.#byPath[kind].get(path);
    if (watchers?.delete(watcher) && watchers.size === 0) this.#byPath[kind].delete(path);
  }

  #unregister(watcher: Watcher, kind: WatchKind, path: string): void {
    if (!watcher.paths[kind].delete(path)) return;
    watcher.count--;
    this.count--;
  }
}
