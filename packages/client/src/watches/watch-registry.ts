import { CONFIG_PATH, ErrorCode, EventType, Opcode, parentPath, WatchMode } from "@pocketzoo/protocol";
import {
  abortable,
  abortSignal,
  callSafely,
  flag,
  ignore,
  integer,
  must,
  onAbort,
  queueMicrotask,
  type Rules,
  validateOptions,
} from "@pocketzoo/utilities";
import { rejectInvalid } from "../call-options.ts";
import type { Chroot } from "../chroot.ts";
import { ADD_WATCH, GET_CONFIG, REMOVE_WATCHES, type WatchingRead } from "../requests/operations.ts";
import type { RequestQueue } from "../requests/request-queue.ts";
import type { WaitOptions } from "../waits.ts";
import type { WatchLists } from "./set-watches.ts";
import { BufferedStream, type WatchEvent, type WatchStream } from "./watch-stream.ts";

export interface ReadOptions extends WaitOptions {
  /**
   * Called once, at the next change to what was read, or with `resync` if the watch is lost first, as when the
   * session ends. It survives reconnections. Aborting `signal` removes it, even after the read has returned.
   */
  readonly watch?: ((event: WatchEvent) => void) | undefined;
}

/** Aborting `signal` ends the stream. */
export interface WatchOptions extends WaitOptions {
  /** Report every descendant's creation, change and deletion too, in place of `childrenChanged`. */
  readonly recursive?: boolean | undefined;
  /** Unread events past which one `resync` replaces them all. Default 10,000. */
  readonly eventsMax?: number | undefined;
}

interface OneShotWatcher {
  readonly list: "data" | "exist" | "child";
  readonly path: string;
  readonly callback: (event: WatchEvent) => void;
  unsubscribe: () => void;
}

/** Everything that watches one server path. */
class PathWatchers {
  readonly oneShots = new Set<OneShotWatcher>();
  readonly streams = new Set<BufferedStream>();
  /** Unanswered reads that will add a one-shot watch. */
  reads = 0;
  /** The persistent watch that the server has been asked for. It outlives its streams while one-shot watchers remain. */
  mode: keyof typeof WatchMode | undefined;
  /** The server may hold a watch that needs a removeWatches request. */
  needsRemoval = false;
}

const EVENT_NAMES = new Map(Object.entries(EventType).map(([name, type]) => [type as number, name]));
const EVENTS_MAX = 10_000;
const READ_RULES: Rules<ReadOptions> = {
  watch: must("a function that takes the event", (value) => typeof value === "function", "a function"),
  signal: abortSignal,
};
const WATCH_RULES: Rules<WatchOptions> = { recursive: flag, eventsMax: integer(1), signal: abortSignal };

/**
 * The client's side of its watches. Before 3.9 a server keeps only the latest mode for a path's data and the latest
 * for its children, and cannot remove modes singly. Hence, on every server:
 *
 * - A one-shot watch is not sent to the server if a persistent one covers it.
 * - A path has one persistent watch. If that is recursive, `childrenChanged` is derived from the children's own events.
 * - A path's watches are removed together, when the last watcher has gone.
 */
export class WatchRegistry {
  readonly #requests: RequestQueue;
  readonly #chroot: Chroot;
  readonly #byPath = new Map<string, PathWatchers>();
  #recursiveCount = 0;

  constructor(requests: RequestQueue, chroot: Chroot) {
    this.#requests = requests;
    this.#chroot = chroot;
  }

  /** Never throws. */
  read<Result>(type: WatchingRead<Result>, path: string, options: ReadOptions | undefined): Promise<Result> {
    const refused = rejectInvalid(options, READ_RULES);
    if (refused) return refused;
    if (options?.watch === undefined) return this.#requests.send(type, path, false, options?.signal);
    try {
      return this.#readAndWatch(type, path, options.watch, options.signal);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  async stream(path: string, options: WatchOptions): Promise<WatchStream> {
    validateOptions(options, WATCH_RULES);
    const { recursive = false, eventsMax = EVENTS_MAX, signal } = options;
    const serverPath = this.#chroot.toServer(path);
    signal?.throwIfAborted();
    const watchers = this.#watchersOf(serverPath);
    const stream = new BufferedStream(path, recursive, eventsMax, () => {
      unsubscribe();
      watchers.streams.delete(stream);
      if (recursive) this.#recursiveCount--;
      this.#removeIfUnused(serverPath, watchers);
    });
    const unsubscribe = onAbort(signal, () => stream.close());
    watchers.streams.add(stream);
    if (recursive) this.#recursiveCount++;
    try {
      await abortable(this.#register(serverPath, watchers, recursive), signal);
    } catch (error) {
      stream.close();
      throw error;
    }
    return stream;
  }

  /** Resolves with whether the server had any. */
  async removeAll(path: string, signal: AbortSignal | undefined): Promise<boolean> {
    const serverPath = this.#chroot.toServer(path);
    signal?.throwIfAborted();
    const watchers = this.#byPath.get(serverPath);
    this.#byPath.delete(serverPath);
    if (watchers) this.#endWatchers(watchers);
    return abortable(this.#requests.send(REMOVE_WATCHES, serverPath, undefined), signal);
  }

  notify(code: number, serverPath: string): void {
    const type = EVENT_NAMES.get(code) as WatchEvent["type"] | undefined;
    if (type === undefined) return;
    const aboutChildren = type === "childrenChanged";
    const watchers = this.#byPath.get(serverPath);
    if (watchers) {
      for (const oneShot of watchers.oneShots) {
        if (type === "deleted" || aboutChildren === (oneShot.list === "child")) fire(watchers, oneShot, type);
      }
      if (!aboutChildren || watchers.mode !== "recursive") this.#push(watchers, type, serverPath, () => true);
      this.#removeIfUnused(serverPath, watchers);
    }
    if (aboutChildren) return;
    for (
      let ancestor = serverPath, levels = 1;
      ancestor !== "/" && (levels === 1 || this.#recursiveCount > 0);
      levels++
    ) {
      ancestor = parentPath(ancestor);
      const above = this.#byPath.get(ancestor);
      if (!above) continue;
      if (levels === 1 && above.mode === "recursive" && type !== "dataChanged") {
        this.#push(above, "childrenChanged", ancestor, (stream) => !stream.recursive);
      }
      this.#push(above, type, serverPath, (stream) => stream.recursive);
    }
  }

  /** The watches to set on a new connection. Streams get `resync`, since they may have missed events. */
  restore(): WatchLists {
    const lists: WatchLists = { data: [], exist: [], child: [], persistent: [], recursive: [] };
    for (const [serverPath, watchers] of this.#byPath) {
      if (watchers.reads === 0 && watchers.streams.size === 0) watchers.mode = undefined;
      for (const list of new Set([...watchers.oneShots].map((oneShot) => oneShot.list))) lists[list].push(serverPath);
      if (watchers.mode) lists[watchers.mode].push(serverPath);
      for (const stream of watchers.streams) stream.resync();
    }
    return lists;
  }

  /** One-shot watches end with their session. Streams go on in the next. */
  sessionEnded(): void {
    for (const [serverPath, watchers] of this.#byPath) {
      for (const oneShot of watchers.oneShots) fire(watchers, oneShot, "resync");
      if (watchers.streams.size === 0) this.#byPath.delete(serverPath);
    }
  }

  close(): void {
    const all = [...this.#byPath.values()];
    this.#byPath.clear();
    for (const watchers of all) this.#endWatchers(watchers);
  }

  #readAndWatch<Result>(
    type: WatchingRead<Result>,
    path: string,
    callback: OneShotWatcher["callback"],
    signal: AbortSignal | undefined,
  ): Promise<Result> {
    const serverPath = type === GET_CONFIG ? CONFIG_PATH : this.#chroot.toServer(path);
    const watchers = this.#watchersOf(serverPath);
    const onChildren = type.opcode === Opcode.getChildren || type.opcode === Opcode.getChildren2;
    const covered = watchers.mode === "persistent" || (watchers.mode === "recursive" && !onChildren);
    watchers.reads++;
    return this.#requests.send(type, path, !covered, signal, (code) => {
      watchers.reads--;
      if (code === ErrorCode.ok || code === type.errorAsResult?.code) {
        const presentList = onChildren ? "child" : "data";
        const list = code === ErrorCode.ok ? presentList : "exist";
        this.#addOneShot(serverPath, watchers, { list, path, callback, unsubscribe: ignore }, signal);
      }
      this.#removeIfUnused(serverPath, watchers);
    });
  }

  #addOneShot(
    serverPath: string,
    watchers: PathWatchers,
    oneShot: OneShotWatcher,
    signal: AbortSignal | undefined,
  ): void {
    watchers.oneShots.add(oneShot);
    oneShot.unsubscribe = onAbort(signal, () => {
      watchers.oneShots.delete(oneShot);
      watchers.needsRemoval = true;
      this.#removeIfUnused(serverPath, watchers);
    });
    if (this.#byPath.get(serverPath) !== watchers) this.#endWatchers(watchers);
  }

  /** A recursive watch may displace whatever watched the path's children, so those watchers get `resync`. */
  #register(serverPath: string, watchers: PathWatchers, recursive: boolean): Promise<void> {
    const displaced = recursive && watchers.mode === "persistent" ? [...watchers.streams] : [];
    const mode = recursive ? "recursive" : (watchers.mode ?? "persistent");
    watchers.mode = mode;
    watchers.needsRemoval = true;
    return this.#requests.send(ADD_WATCH, serverPath, WatchMode[mode], undefined, () => {
      if (mode !== "recursive") return;
      for (const stream of displaced) if (!stream.recursive) stream.resync();
      for (const oneShot of watchers.oneShots) if (oneShot.list === "child") fire(watchers, oneShot, "resync");
      this.#removeIfUnused(serverPath, watchers);
    });
  }

  #push(
    { streams }: PathWatchers,
    type: WatchEvent["type"],
    serverPath: string,
    wants: (stream: BufferedStream) => boolean,
  ): void {
    for (const stream of streams) if (wants(stream)) stream.push({ type, path: this.#chroot.toClient(serverPath) });
  }

  #watchersOf(serverPath: string): PathWatchers {
    const watchers = this.#byPath.get(serverPath) ?? new PathWatchers();
    this.#byPath.set(serverPath, watchers);
    return watchers;
  }

  /** Ends the watchers of an entry that is no longer in the table. */
  #endWatchers(watchers: PathWatchers): void {
    for (const oneShot of watchers.oneShots) fire(watchers, oneShot, "resync");
    for (const stream of watchers.streams) stream.close();
  }

  #removeIfUnused(serverPath: string, watchers: PathWatchers): void {
    if (watchers.reads + watchers.oneShots.size + watchers.streams.size > 0) return;
    if (this.#byPath.get(serverPath) !== watchers) return;
    this.#byPath.delete(serverPath);
    // If the request is lost, so is the connection, and the server's watches with it.
    if (watchers.needsRemoval) this.#requests.send(REMOVE_WATCHES, serverPath, undefined).catch(ignore);
  }
}

/** A microtask keeps the callback in order with the replies' promises. */
function fire(watchers: PathWatchers, oneShot: OneShotWatcher, type: WatchEvent["type"]): void {
  const { callback, path } = oneShot;
  watchers.oneShots.delete(oneShot);
  oneShot.unsubscribe();
  queueMicrotask(() => callSafely("A watch callback", () => callback({ type, path })));
}
