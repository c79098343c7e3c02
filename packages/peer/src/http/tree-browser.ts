import { BadArgumentsError, type Client, checkPath, NoAuthError, NoNodeError } from "@pocketzoo/client";
import { type Overview, overview } from "@pocketzoo/recipes/overview";
import { clearTimeout, setTimeout, timeoutSignal } from "@pocketzoo/utilities";
import type { Peer } from "../host/peer.ts";
import { DOWNLOADED_BYTES_MAX, type NodeReader } from "./node-replies.ts";
import { Refusal, type Reply } from "./reply.ts";
import { ANSWER_TIMEOUT_MS } from "./status-reader.ts";

const IDLE_MS = 10_000;
const READS_AT_ONCE_MAX = 8;
/** The largest download, with room for its Stat. */
const REPLY_BYTES_MAX = DOWNLOADED_BYTES_MAX + 1024;

/**
 * Reads nodes through an anonymous session, so that the tree's own ACL checks decide what the page may show. It rejects
 * with a `Refusal`.
 */
export class TreeBrowser {
  readonly #peer: Peer;
  #session: Promise<Client | undefined> | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #readCount = 0;
  #overview: Promise<Overview> | undefined;

  constructor(peer: Peer) {
    this.#peer = peer;
  }

  read(reader: NodeReader, path: string, query: URLSearchParams): Promise<Reply> {
    return this.#withClient((client, signal) => reader(client, checkPath(path), query, signal));
  }

  /** Concurrent requests share one search. */
  overview(): Promise<Overview> {
    this.#overview ??= this.#withClient((client, signal) => overview(client, "/", signal)).finally(() => {
      this.#overview = undefined;
    });
    return this.#overview;
  }

  async #withClient<Result>(read: (client: Client, signal: AbortSignal) => Promise<Result>): Promise<Result> {
    if (this.#readCount >= READS_AT_ONCE_MAX) throw new Refusal(429, "Too many nodes are being read. Try again.");
    this.#readCount++;
    clearTimeout(this.#idleTimer);
    try {
      const client = await this.#open();
      if (!client) throw new Refusal(403, "This peer admits only authenticated clients, so its tree is not shown.");
      return await read(client, timeoutSignal(ANSWER_TIMEOUT_MS));
    } catch (error) {
      throw refusalFor(error);
    } finally {
      if (--this.#readCount === 0) this.#idleTimer = setTimeout(() => this.#close(), IDLE_MS).unref();
    }
  }

  #open(): Promise<Client | undefined> {
    this.#session ??= this.#peer
      .connectAnonymously({ connectTimeoutMs: ANSWER_TIMEOUT_MS, replyBytesMax: REPLY_BYTES_MAX })
      .catch((error: unknown) => {
        this.#session = undefined;
        throw error;
      });
    return this.#session;
  }

  #close(): void {
    void this.#session?.then((client) => client?.close());
    this.#session = undefined;
  }
}

function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof BadArgumentsError) return new Refusal(400, error.message);
  if (error instanceof NoNodeError) return new Refusal(404, "There is no such node.");
  if (error instanceof NoAuthError) return new Refusal(403, "An anonymous client may not read this node.");
  return new Refusal(503, "The tree could not be read: the peer has no quorum, or took too long.");
}
