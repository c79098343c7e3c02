import { CursorTag, ErrorCode, Opcode, Permission, pathProblem, type Reader } from "@pocketzoo/protocol";
import { isAllowed } from "../access/acl.ts";
import { readRequestPath } from "../requests.ts";
import { OPEN_ACL_ID } from "../store/acl-table.ts";
import type { State } from "../store/state.ts";
import type { TreeClient, TreeSettings } from "../types.ts";
import type { RecordKind } from "./change-record.ts";
import { FeedReader } from "./feed.ts";
import { ChangeHistory } from "./history.ts";
import { Subscriptions } from "./subscriptions.ts";

/** What a change takes in the queue of each listing that has yet to send it. */
const QUEUED_CHANGE_BYTES = 8;

/** This peer's history of changes, and the feeds that its clients read it through. */
export class Feeds {
  readonly history: ChangeHistory;
  /** Goes into every cursor, so that one from another ensemble is not taken for a place in this one's history. */
  ensembleTag: number = CursorTag.firstEnsemble;
  count = 0;
  readonly #settings: TreeSettings;
  readonly #state: State;
  readonly #byClient = new Map<TreeClient, Map<number, FeedReader>>();
  readonly #subscriptions = new Subscriptions();

  constructor(settings: TreeSettings, state: State) {
    this.#settings = settings;
    this.#state = state;
    this.history = new ChangeHistory(state, settings.historyBytesMax);
    state.store.onMove = (from, to) => this.#subscriptions.moved(from, to);
  }

  /** Call it after a node is created or changed, and before one is deleted. */
  record(
    kind: RecordKind,
    path: string,
    slot: number,
    data: Uint8Array | null,
    formerAclId: number = OPEN_ACL_ID,
  ): void {
    const { history } = this;
    this.#subscriptions.publish(kind, path, slot, history.append(kind, path, slot, data, formerAclId));
    this.#subscriptions.limitQueues(Math.max(history.bytesMax, history.bytes) / QUEUED_CHANGE_BYTES);
  }

  /** Writes the body of the reply to openFeed, readFeed or closeFeed. */
  answer(client: TreeClient, opcode: number, body: Reader): ErrorCode {
    const id = body.int();
    if (opcode === Opcode.closeFeed) {
      this.#close(client, id);
      return ErrorCode.ok;
    }
    const bytesWanted = Math.min(body.int(), this.#settings.feedBatchBytesMax);
    if (bytesWanted < 1) return ErrorCode.badArguments;
    const code = opcode === Opcode.openFeed ? this.#open(client, id, body) : ErrorCode.ok;
    if (code !== ErrorCode.ok) return code;
    const feed = this.#byClient.get(client)?.get(id);
    if (!feed) return ErrorCode.noWatcher;
    feed.writeBatch(bytesWanted, this.ensembleTag);
    this.#subscriptions.update(feed);
    return ErrorCode.ok;
  }

  forget(client: TreeClient): void {
    for (const id of this.#byClient.get(client)?.keys() ?? []) this.#close(client, id);
  }

  #open(client: TreeClient, id: number, body: Reader): ErrorCode {
    const [root, depth, tag, zxid] = [readRequestPath(body), body.int(), body.int(), BigInt.asUintN(64, body.long())];
    const feeds = this.#byClient.get(client) ?? new Map<number, FeedReader>();
    if (pathProblem(root) !== undefined || depth < 0 || feeds.has(id)) return ErrorCode.badArguments;
    if (feeds.size >= this.#settings.watchesPerClientMax) return ErrorCode.quotaExceeded;
    const { acls } = this.#state.store;
    const mayRead = (aclId: number): boolean => isAllowed(this.#settings, client, acls.get(aclId), Permission.read);
    const isOurs = zxid > 0n && (tag === this.ensembleTag || tag === CursorTag.plainZxid);
    const position = isOurs ? this.history.seek(zxid) : undefined;
    const feed = new FeedReader(client, id, { root, depth, mayRead }, this.#state, this.history, position);
    this.#byClient.set(client, feeds.set(id, feed));
    this.count++;
    return ErrorCode.ok;
  }

  #close(client: TreeClient, id: number): void {
    const feeds = this.#byClient.get(client);
    const feed = feeds?.get(id);
    if (!feeds || !feed) return;
    this.#subscriptions.remove(feed);
    this.count--;
    feeds.delete(id);
    if (feeds.size === 0) this.#byClient.delete(client);
  }
}
