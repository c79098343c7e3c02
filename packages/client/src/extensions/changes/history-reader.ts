import { ChangeType, FeedState, Opcode, type Reader, type Writer } from "@pocketzoo/protocol";
import { ignore, onAbort } from "@pocketzoo/utilities";
import type { ClientSettings } from "../../options.ts";
import { readNode, readPath } from "../../requests/fields.ts";
import type { RequestType } from "../../requests/request-type.ts";
import { Waiters } from "../../waits.ts";
import type { ServerLink } from "../server-link.ts";
import { type BatchSource, type Change, type ChangeBatch, deletion, makeCursor, type Subtree } from "./types.ts";

/** Decoding this much takes a few milliseconds. A reply may hold twice as much, and one whole transaction. */
const BYTES_WANTED = 256 * 1024;

interface Reply {
  readonly changes: Change[];
  readonly reset: boolean;
  readonly state: number;
  readonly ensembleTag: number;
  readonly zxid: bigint;
}

function writeFeed(writer: Writer, id: number, { replyBytesMax }: ClientSettings): Writer {
  return writer.int(id).int(Math.min(BYTES_WANTED, Math.ceil(replyBytesMax / 8)));
}

function readReply(reader: Reader, _: unknown, settings: ClientSettings): Reply {
  const changes: Change[] = [];
  for (let type = reader.int(); type !== 0; type = reader.int()) {
    const path = readPath(reader, settings);
    if (type === ChangeType.deleted) {
      changes.push(deletion(path));
    } else {
      const { data, stat } = readNode(reader);
      changes.push({ type: type === ChangeType.created ? "created" : "updated", path, data, stat });
    }
  }
  return { changes, reset: reader.bool(), state: reader.int(), ensembleTag: reader.int(), zxid: reader.long() };
}

const READ_FEED: RequestType<number, Reply> = {
  opcode: Opcode.readFeed,
  internal: true,
  hasUnknownCost: true,
  encode: (writer, _, id, settings) => writeFeed(writer, id, settings),
  decode: readReply,
};

const OPEN_FEED: RequestType<{ id: number; depth: number; from: bigint }, Reply> = {
  ...READ_FEED,
  opcode: Opcode.openFeed,
  encode(writer, path, { id, depth, from }, settings) {
    writeFeed(writer, id, settings).string(settings.chroot.toServer(path)).int(depth);
    writer.int(Number(from >> 64n)).long(from);
  },
  decode: readReply,
};

const CLOSE_FEED: RequestType<number, void> = {
  opcode: Opcode.closeFeed,
  internal: true,
  encode: (writer, _, id) => writer.int(id),
  decode: ignore,
};

/** Reads a feed from a peer's history, one batch for each request, so that nothing piles up for a slow reader. */
export class HistoryReader implements BatchSource {
  readonly #link: ServerLink;
  readonly #subtree: Subtree;
  readonly #id: number;
  readonly #wakes = new Waiters();
  /** That of the last batch returned, or else the one to start from. */
  #cursor: bigint | undefined;
  /** Known once the feed is open. */
  #ensembleTag: number | undefined;
  /** The last batch left nothing to read. */
  #isCurrent = false;
  /** The peer has announced a change since the last request. */
  #isNotified = false;

  constructor(link: ServerLink, subtree: Subtree, from: bigint | undefined) {
    this.#link = link;
    this.#subtree = subtree;
    this.#cursor = from;
    this.#id = link.addFeed((hasChange) => {
      this.#isNotified ||= hasChange;
      this.#wakes.wake();
    });
    onAbort(subtree.signal, () => {
      link.removeFeed(this.#id);
      link.send(CLOSE_FEED, undefined, this.#id).catch(ignore);
    });
  }

  /** A change's notification precedes every later reply, so a quiet feed has missed nothing up to the latest. */
  get cursor(): bigint | undefined {
    return this.#isQuiet ? makeCursor(this.#ensembleTag as number, this.#link.lastZxidSeen) : this.#cursor;
  }

  async next(): Promise<ChangeBatch> {
    while (this.#isQuiet) {
      await this.#wakes.wait(this.#subtree.signal);
      const { cursor } = this;
      if (cursor === this.#cursor) continue;
      this.#cursor = cursor;
      return { reset: false, changes: [], cursor };
    }
    this.#isCurrent = false;
    this.#isNotified = false;
    const { changes, reset, state, ensembleTag, zxid } = await this.#request();
    this.#ensembleTag = ensembleTag;
    this.#isCurrent = state === FeedState.current;
    this.#cursor = state === FeedState.listing ? undefined : makeCursor(ensembleTag, zxid);
    return { reset, changes, cursor: this.#cursor };
  }

  get #isQuiet(): boolean {
    return this.#isCurrent && !this.#isNotified;
  }

  #request(): Promise<Reply> {
    const { path, depth, signal } = this.#subtree;
    if (this.#ensembleTag !== undefined) return this.#link.send(READ_FEED, path, this.#id, signal);
    return this.#link.send(OPEN_FEED, path, { id: this.#id, depth, from: this.#cursor ?? 0n }, signal);
  }
}
