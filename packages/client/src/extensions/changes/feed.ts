import {
  ConnectionLossError,
  DEPTH_UNLIMITED,
  NotReadOnlyError,
  NoWatcherError,
  SessionExpiredError,
  SessionMovedError,
  ThrottledError,
} from "@pocketzoo/protocol";
import { abortSignal, ignore, integer, must, onAbort, type Rules } from "@pocketzoo/utilities";
import { checkOptions } from "../../call-options.ts";
import { checkPath } from "../../chroot.ts";
import { ClientClosedError } from "../../errors.ts";
import { SYNC } from "../../requests/operations.ts";
import type { Runtime } from "../../runtime.ts";
import { sleep } from "../../waits.ts";
import type { WatchRegistry } from "../../watches/watch-registry.ts";
import type { ServerLinks } from "../server-link.ts";
import { HistoryReader } from "./history-reader.ts";
import type { BatchSource, ChangeBatch, ChangeFeed, ChangesOptions } from "./types.ts";
import { WatchReader } from "./watch-reader.ts";

const CHANGES_RULES: Rules<ChangesOptions> = {
  from: must(
    "a cursor that a feed gave",
    (value) => typeof value === "bigint" && value === BigInt.asUintN(95, value),
    "a bigint",
  ),
  depth: integer(0, DEPTH_UNLIMITED),
  signal: abortSignal,
};

/** After these the feed is opened again. */
const TRANSIENT = [ConnectionLossError, SessionExpiredError, SessionMovedError, ThrottledError, NoWatcherError];
const THROTTLED_PAUSE_MS = 100;
/** Shared, since a stack trace is costly and nobody sees it. */
const SOURCE_ENDED = new NoWatcherError("The feed must be opened again.");
const CATCH_UP = { ...SYNC, internal: true };
const DONE = { done: true, value: undefined } as const;

interface FeedContext {
  readonly settings: { readonly runtime: Runtime };
  readonly links: ServerLinks;
  readonly watches: WatchRegistry;
  readonly closed: AbortSignal;
}

/** A feed across connections: it reads from each in the way that its server allows. */
export class Feed implements ChangeFeed {
  readonly #context: FeedContext;
  readonly #path: string;
  readonly #depth: number;
  readonly #closed = new AbortController();
  /** Where the next source starts. */
  #cursor: bigint | undefined;
  /** The cursor came from elsewhere, perhaps from a peer that is ahead of this client's. */
  #needsSync: boolean;
  /** What the client may read depends on its identities, so a new one means a reset. */
  #identities: AbortSignal;
  #source: { readonly batches: BatchSource; readonly end: () => void } | undefined;
  #first: ChangeBatch | undefined;
  /** Calls to `next` are served one at a time. */
  #lastCall: Promise<unknown> = Promise.resolve();

  private constructor(context: FeedContext, path: string, depth: number, from: bigint | undefined) {
    this.#context = context;
    this.#path = checkPath(path);
    this.#depth = depth;
    this.#cursor = from;
    this.#needsSync = from !== undefined;
    this.#identities = context.links.identities;
  }

  /** Resolves once the first batch has arrived. */
  static async open(context: FeedContext, path: string, options: ChangesOptions | undefined): Promise<ChangeFeed> {
    const { from, depth = DEPTH_UNLIMITED, signal } = checkOptions(options, CHANGES_RULES);
    const feed = new Feed(context, path, depth, from);
    for (const cause of [signal, context.closed]) {
      const unsubscribe = onAbort(cause, () => feed.#closed.abort(cause?.reason));
      onAbort(feed.#closed.signal, unsubscribe);
    }
    feed.#first = await feed.#read();
    return feed;
  }

  next(): Promise<IteratorResult<ChangeBatch, undefined>> {
    const call = this.#lastCall.then(() => this.#next());
    this.#lastCall = call.then(ignore, ignore);
    return call;
  }

  async return(): Promise<typeof DONE> {
    this.close();
    return DONE;
  }

  close(): void {
    this.#closed.abort();
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.close();
  }

  async #next(): Promise<IteratorResult<ChangeBatch, undefined>> {
    const { signal } = this.#closed;
    if (signal.aborted) return DONE;
    const first = this.#first;
    this.#first = undefined;
    try {
      return { done: false, value: first ?? (await this.#read()) };
    } catch (error) {
      if (error === signal.reason || error instanceof ClientClosedError) return DONE;
      throw error;
    }
  }

  /** If it rejects, the feed is closed. */
  async #read(): Promise<ChangeBatch> {
    const { signal } = this.#closed;
    for (;;) {
      try {
        signal.throwIfAborted();
        const batch = await (this.#source?.batches ?? (await this.#openSource())).next();
        signal.throwIfAborted();
        if (!this.#identities.aborted) return batch;
        this.#endSource();
      } catch (error) {
        this.#endSource();
        signal.throwIfAborted();
        if (error instanceof ThrottledError) await sleep(this.#context.settings.runtime, THROTTLED_PAUSE_MS, signal);
        if (TRANSIENT.some((type) => error instanceof type)) continue;
        this.close();
        throw error;
      }
    }
  }

  async #openSource(): Promise<BatchSource> {
    const { links, watches } = this.#context;
    const link = await links.current(this.#closed.signal);
    if (this.#needsSync && link.hasExtensions) {
      await link.send(CATCH_UP, "/", undefined, this.#closed.signal).catch(unlessReadOnly);
      this.#needsSync = false;
    }
    if (this.#identities.aborted) this.#cursor = undefined;
    this.#identities = links.identities;
    const ended = new AbortController();
    const end = (): void => ended.abort(SOURCE_ENDED);
    const subscriptions = [this.#closed.signal, this.#identities, link.signal].map((cause) => onAbort(cause, end));
    for (const unsubscribe of subscriptions) onAbort(ended.signal, unsubscribe);
    const subtree = { path: this.#path, depth: this.#depth, signal: ended.signal };
    const batches = link.hasExtensions
      ? new HistoryReader(link, subtree, this.#cursor)
      : new WatchReader(link, watches, subtree);
    this.#source = { batches, end };
    return batches;
  }

  #endSource(): void {
    if (!this.#source) return;
    this.#cursor = this.#source.batches.cursor;
    this.#source.end();
    this.#source = undefined;
  }
}

/** A read-only server cannot catch up. If it is behind the cursor, the feed starts with a reset. */
function unlessReadOnly(error: unknown): void {
  if (!(error instanceof NotReadOnlyError)) throw error;
}
