import { ConnectionLossError, ErrorCode, EXTENSIONS_PATH, Opcode } from "@pocketzoo/protocol";
import { abortable, ignore } from "@pocketzoo/utilities";
import type { RequestQueue } from "../requests/request-queue.ts";
import type { RequestType } from "../requests/request-type.ts";
import { Alarm, type Runtime } from "../runtime.ts";

const PROBE: RequestType<undefined, void> = {
  opcode: Opcode.exists,
  internal: true,
  errorAsResult: { code: ErrorCode.noNode, result: undefined },
  encode: (writer) => writer.string(EXTENSIONS_PATH).bool(false),
  decode: ignore,
};

/** Quiet feeds move their cursors this often, or less often if there are more feeds than milliseconds in it. */
const PROGRESS_INTERVAL_MS = 1000;

/** Called when the peer announces a change, and from time to time without one. */
type FeedListener = (hasChange: boolean) => void;

/** One connection whose server is known. What is sent through it never reaches another server. */
export class ServerLink {
  readonly hasExtensions: boolean;
  readonly #requests: RequestQueue;
  readonly #ended = new AbortController();
  /** Aborts when the connection ends. */
  readonly signal: AbortSignal = this.#ended.signal;
  readonly #feeds = new Map<number, FeedListener>();
  readonly #progress: Alarm;
  #lastFeedId = 0;
  #finalZxid: bigint | undefined;

  constructor(requests: RequestQueue, runtime: Runtime, hasExtensions: boolean) {
    this.#requests = requests;
    this.#progress = new Alarm(runtime);
    this.hasExtensions = hasExtensions;
  }

  /** The newest zxid in a reply over this connection. */
  get lastZxidSeen(): bigint {
    return this.#finalZxid ?? this.#requests.lastZxidSeen;
  }

  send<Argument, Result>(
    type: RequestType<Argument, Result>,
    path: string | undefined,
    argument: Argument,
    signal?: AbortSignal,
  ): Promise<Result> {
    return this.signal.aborted ? Promise.reject(this.signal.reason) : this.#requests.send(type, path, argument, signal);
  }

  /** Returns an id for the feed. */
  addFeed(listener: FeedListener): number {
    this.#lastFeedId = (this.#lastFeedId + 1) | 0;
    this.#feeds.set(this.#lastFeedId, listener);
    if (this.#feeds.size === 1) this.#reportProgressLater();
    return this.#lastFeedId;
  }

  removeFeed(id: number): void {
    this.#feeds.delete(id);
    if (this.#feeds.size === 0) this.#progress.clear();
  }

  notify(feedId: number): void {
    this.#feeds.get(feedId)?.(true);
  }

  end(): void {
    this.#finalZxid = this.lastZxidSeen;
    this.#ended.abort(new ConnectionLossError("The connection was lost. Repeat the request."));
  }

  /** Any reply tells how far the peer has come, so one request serves every feed. */
  #reportProgressLater(): void {
    this.#progress.set(Math.max(PROGRESS_INTERVAL_MS, this.#feeds.size), () => {
      this.send(PROBE, undefined, undefined).then(() => {
        for (const listener of this.#feeds.values()) listener(false);
        if (this.#feeds.size > 0) this.#reportProgressLater();
      }, ignore);
    });
  }
}

/** Asks each connection's server, once and only on demand, whether it has Pocketzoo's extensions. */
export class ServerLinks {
  readonly #requests: RequestQueue;
  readonly #runtime: Runtime;
  #identities = new AbortController();
  #current: ServerLink | undefined;
  #probe: Promise<void> | undefined;

  constructor(requests: RequestQueue, runtime: Runtime) {
    this.#requests = requests;
    this.#runtime = runtime;
  }

  /** Aborts when the client next gains an identity. */
  get identities(): AbortSignal {
    return this.#identities.signal;
  }

  /** Waits for a connection, and fails, as any request does. */
  async current(signal: AbortSignal | undefined): Promise<ServerLink> {
    while (this.#current === undefined) {
      this.#probe ??= this.#ask().finally(() => {
        this.#probe = undefined;
      });
      await abortable(this.#probe, signal);
    }
    return this.#current;
  }

  notify(feedId: string): void {
    this.#current?.notify(Number(feedId));
  }

  identityAdded(): void {
    const former = this.#identities;
    this.#identities = new AbortController();
    former.abort();
  }

  disconnected(): void {
    const link = this.#current;
    this.#current = undefined;
    link?.end();
  }

  /** The hook runs while the connection that answered is still the current one. */
  #ask(): Promise<void> {
    return this.#requests.send(PROBE, undefined, undefined, undefined, (code) => {
      if (code !== ErrorCode.ok && code !== ErrorCode.noNode) return;
      this.#current = new ServerLink(this.#requests, this.#runtime, code === ErrorCode.ok);
    });
  }
}
