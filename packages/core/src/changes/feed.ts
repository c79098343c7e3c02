import { ChangeType, FEED_EVENT, FeedState, type Writer } from "@pocketzoo/protocol";
import { writeNotification } from "../replies.ts";
import type { State } from "../store/state.ts";
import type { TreeClient } from "../types.ts";
import { type ChangeRecord, hashPath, RecordKind } from "./change-record.ts";
import type { ChangeHistory } from "./history.ts";
import { type FeedScope, SubtreeListing } from "./listing.ts";
import type { HashedSubtree } from "./segment-index.ts";

/** Bounds the work of a batch where most changes are outside the scope. */
const RECORDS_PER_BATCH_MAX = 32_768;

/** How far a batch's changes go: to the tree's zxid, or to the end of an earlier transaction. */
type Progress = { readonly epoch: number; readonly counter: number };

/** One reader's place in the history. It buffers no change: a reader that the history leaves behind starts again. */
export class FeedReader {
  readonly scope: FeedScope;
  readonly #client: TreeClient;
  readonly #id: number;
  readonly #state: State;
  readonly #history: ChangeHistory;
  readonly #rootBytes: Buffer;
  readonly #subtree: HashedSubtree;
  /** The next change to look at, a listing under way, "current" until the next change, or "lost" until a reset. */
  #place: number | SubtreeListing | "current" | "lost";
  /** That of its last batch. */
  #ensembleTag: number | undefined;

  constructor(
    client: TreeClient,
    id: number,
    scope: FeedScope,
    state: State,
    history: ChangeHistory,
    position: number | undefined,
  ) {
    this.scope = scope;
    this.#client = client;
    this.#id = id;
    this.#state = state;
    this.#history = history;
    this.#rootBytes = Buffer.from(scope.root);
    this.#subtree = { rootHash: hashPath(this.#rootBytes), depth: scope.depth };
    // A replay would show a new reader the values from before an ACL hid them.
    const isResumable = position !== undefined && !history.hasRestriction(position, (record) => this.#hides(record));
    this.#place = isResumable ? position : "lost";
  }

  get listing(): SubtreeListing | undefined {
    return this.#place instanceof SubtreeListing ? this.#place : undefined;
  }

  /** Whether it needs `note` called for each change in its scope. */
  get isSubscribed(): boolean {
    return this.#place === "current" || this.#place instanceof SubtreeListing;
  }

  note(kind: RecordKind, path: string, slot: number, position: number): void {
    const { listing } = this;
    if (listing) {
      listing.note(kind, path, slot, position);
      if ((listing.changes.peek() ?? position) < this.#history.start) this.dropListing();
      return;
    }
    this.#place = position;
    writeNotification(this.#client.output, this.#state, FEED_EVENT, String(this.#id));
    this.#client.notified();
  }

  /** Frees its listing. The reader's next batch is a reset. */
  dropListing(): void {
    this.#place = "lost";
  }

  writeBatch(bytesWanted: number, ensembleTag: number): void {
    // A connection can outlast a founding, and cursors of two ensembles have no order.
    if (ensembleTag !== (this.#ensembleTag ?? ensembleTag)) this.#place = "lost";
    this.#ensembleTag = ensembleTag;
    const { output } = this.#client;
    const start = output.length;
    const progress = this.#writeChanges(output, bytesWanted);
    if (progress === undefined) {
      output.rewind(start);
      this.#place = new SubtreeListing(this.#state.store, this.scope);
    }
    const { epoch, counter } = progress ?? this.#state;
    if (progress === undefined || progress === this.#state) {
      this.listing?.writePage(output, bytesWanted);
      if (this.listing?.isComplete !== false) this.#place = "current";
    }
    const unfinished = this.listing ? FeedState.listing : FeedState.behind;
    output.int(0).bool(progress === undefined);
    output.int(this.#place === "current" ? FeedState.current : unfinished);
    output.int(ensembleTag).int(epoch).int(counter);
  }

  /** Writes whole transactions. Returns undefined if the reader must start again. */
  #writeChanges(output: Writer, bytesWanted: number): Progress | undefined {
    if (this.#place === "lost") return undefined;
    const { listing } = this;
    const end = output.length + bytesWanted;
    let [epoch, counter] = [0, 0];
    for (let count = 0, position = this.#peek(); position !== undefined; count++, position = this.#peek()) {
      if (position < this.#history.start) return undefined;
      const record = this.#history.read(position);
      if (record.counter !== counter || record.epoch !== epoch) {
        if (output.length >= end || count >= RECORDS_PER_BATCH_MAX) return { epoch, counter };
        ({ epoch, counter } = record);
      }
      const isWithin = record.isWithin(this.#rootBytes, this.scope.depth);
      if (isWithin && !this.#writeChange(output, record)) return undefined;
      if (listing) listing.changes.shift();
      else this.#place = isWithin ? position + record.length : this.#history.skip(position, this.#subtree);
    }
    return this.#state;
  }

  #peek(): number | undefined {
    const place = this.#place;
    if (typeof place === "number") return place < this.#history.end ? place : undefined;
    return this.listing?.changes.peek();
  }

  /** Whether the reader could read the ancestors that a node has in the scope. */
  #reaches(record: ChangeRecord): boolean {
    return record.passesGuards(this.scope.root.length, this.scope.mayRead);
  }

  #hides(aclChange: ChangeRecord): boolean {
    const { depth, mayRead } = this.scope;
    if (!aclChange.isWithin(this.#rootBytes, depth)) return false;
    return this.#reaches(aclChange) && mayRead(aclChange.formerAclId) && !mayRead(aclChange.aclId);
  }

  /** Writes what the reader sees of it. Returns false if an ACL has shown or hidden a whole subtree. */
  #writeChange(output: Writer, record: ChangeRecord): boolean {
    if (!this.#reaches(record)) return true;
    const { mayRead } = this.scope;
    const { kind } = record;
    const isReadable = mayRead(record.aclId);
    if (kind !== RecordKind.aclOfLeaf && kind !== RecordKind.aclOfParent) {
      if (isReadable) record.writeAs(output, kind);
    } else if (isReadable !== mayRead(record.formerAclId)) {
      if (kind === RecordKind.aclOfParent) return false;
      record.writeAs(output, isReadable ? ChangeType.created : ChangeType.deleted);
    }
    return true;
  }
}
