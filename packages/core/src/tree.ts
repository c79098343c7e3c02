import { type Acl, baseName, CONFIG_PATH, ErrorCode, type Reader, type Stat, type Writer } from "@pocketzoo/protocol";
import { Feeds } from "./changes/feeds.ts";
import { ReadHandler } from "./read/read-handler.ts";
import { type Watch, Watches } from "./read/watches.ts";
import { beginReply } from "./replies.ts";
import { TreeSnapshotWriter } from "./snapshot/writer.ts";
import { NONE } from "./store/path-index.ts";
import { State } from "./store/state.ts";
import {
  DEFAULT_TREE_SETTINGS,
  NodeKind,
  type NodeRecord,
  type SessionRecord,
  type TreeClient,
  type TreeSettings,
} from "./types.ts";
import { Applier } from "./write/applier.ts";
import type { Outcomes } from "./write/outcomes.ts";

/** The replicated state, plus this peer's watches and feeds. It changes only by applying what a `Planner` decided. */
export class Tree {
  readonly settings: TreeSettings;
  /** @internal For the planner. */
  readonly state: State;
  readonly feeds: Feeds;
  /** Called while applying, after any reply, when a connection stops owning its session: closed, expired or moved. */
  onSessionDetached: (sessionId: number, connectionId: number) => void = () => {};
  readonly #watches: Watches;
  readonly #applier: Applier;
  readonly #readHandler: ReadHandler;

  constructor(settings: TreeSettings = DEFAULT_TREE_SETTINGS, state: State = State.fresh(settings)) {
    this.settings = settings;
    this.state = state;
    this.#watches = new Watches(settings, state);
    this.feeds = new Feeds(settings, state);
    this.#readHandler = new ReadHandler(settings, state, this.#watches, this.feeds);
    this.#applier = new Applier(state, this.#watches, this.feeds);
    this.#applier.onSessionDetached = (sessionId, connectionId) => this.onSessionDetached(sessionId, connectionId);
  }

  /** With `counter`, the last applied zxid. Every reply carries it. */
  get epoch(): number {
    return this.state.epoch;
  }

  get counter(): number {
    return this.state.counter;
  }

  get sessions(): ReadonlyMap<number, SessionRecord> {
    return this.state.sessions;
  }

  /** For how long leaders have heard nothing from a session, in milliseconds, as far as they have logged that. */
  get silences(): ReadonlyMap<number, number> {
    return this.state.silences;
  }

  /** Zero means that the session was heard from. */
  applySilence(sessionId: number, silentMs: number): void {
    if (silentMs > 0 && this.sessions.has(sessionId)) this.state.silences.set(sessionId, silentMs);
    else this.state.silences.delete(sessionId);
  }

  /** Starts a batch whose first outcome has the zxid (epoch, firstCounter). Each outcome takes one zxid. */
  beginBatch(outcomes: Outcomes, epoch: number, firstCounter: number): void {
    this.#applier.beginBatch(outcomes, epoch, firstCounter);
  }

  /**
   * Applies the next outcome and fires its watches, then writes its reply if given a client. For a handshake's outcome
   * the reply is the connect response, and `xid` is 1 if the request had the readOnly byte.
   *
   * Returns the outcome's code. For a failed multi that is the failed step's, although the reply's header says ok.
   */
  applyNext(client?: Pick<TreeClient, "output">, xid = 0): ErrorCode {
    return this.#applier.applyNext(client?.output, xid);
  }

  /** Takes one zxid for a membership entry. A new text goes into `/zookeeper/config`, with the last batch's time. */
  applyConfig(epoch: number, counter: number, text: string | undefined): void {
    this.#applier.applyConfig(epoch, counter, text);
  }

  /** Writes the reply to a request for which `isLocalOpcode` holds. `body` is positioned after the xid and opcode. */
  answer(client: TreeClient, xid: number, opcode: number, body: Reader): void {
    this.#readHandler.answer(client, xid, opcode, body);
  }

  reply({ output }: TreeClient, xid: number, code: ErrorCode, writeBody?: (output: Writer) => void): void {
    const frame = beginReply(output, xid, this.state, code);
    writeBody?.(output);
    output.endFrame(frame);
  }

  /** The answer to a reconfig: the config node's data and Stat, with no ACL check. */
  replyConfig(client: TreeClient, xid: number): void {
    const slot = this.state.existing(CONFIG_PATH);
    this.reply(client, xid, ErrorCode.ok, (output) => {
      this.state.store.writeData(output, slot);
      this.state.store.writeStat(output, slot);
    });
  }

  /** Drops the client's watches, feeds and unfinished listings. */
  forget(client: TreeClient): void {
    this.#watches.forget(client);
    this.feeds.forget(client);
    this.#readHandler.forget(client);
  }

  /** An exact snapshot as of now. Several may be open at once. */
  snapshot(): TreeSnapshotWriter {
    return new TreeSnapshotWriter(this.state);
  }

  /** The four built-in nodes count too. */
  get nodeCount(): number {
    return this.state.store.count;
  }

  get ephemeralCount(): number {
    return this.state.store.ephemeralCount;
  }

  /** A feed counts as one. */
  get watchCount(): number {
    return this.#watches.count + this.feeds.count;
  }

  /** About the tree's size in memory, and at least its size in a snapshot. It is equal on every peer at equal zxids. */
  get bytes(): number {
    return this.state.bytes;
  }

  get dataBytes(): number {
    return this.state.store.dataBytes;
  }

  /** Every watch, client by client. */
  watches(): Iterable<Watch> {
    return this.#watches;
  }

  // The reads below check no ACL, and give undefined for a missing node.

  ephemerals(sessionId: number): string[] {
    return this.sessions.has(sessionId) ? this.state.pathsIn(sessionId) : [];
  }

  /** A copy. */
  data(path: string): Buffer | null | undefined {
    return this.#read(path, (slot) => this.state.store.data(slot));
  }

  stat(path: string): Stat | undefined {
    return this.#read(path, (slot) => this.state.stat(slot));
  }

  acl(path: string): Acl | undefined {
    return this.#read(path, (slot) => this.state.store.acl(slot));
  }

  /** Names, in an order that may differ between peers. */
  children(path: string): string[] | undefined {
    const { store } = this.state;
    return this.#read(path, (slot) => store.children(slot).map((child) => baseName(store.path(child))));
  }

  /** Every node, parents first. The tree must not change during the walk. */
  *nodes(): Generator<NodeRecord> {
    const { store } = this.state;
    for (const slot of store.subtree(store.find("/"))) {
      const kind = store.kind(slot);
      yield {
        path: store.path(slot),
        data: store.data(slot),
        acl: store.acl(slot),
        stat: this.state.stat(slot),
        sequence: store.sequence(slot),
        kind,
        ttlMs: kind === NodeKind.ttl ? store.owner(slot) : 0,
      };
    }
  }

  #read<Value>(path: string, read: (slot: number) => Value): Value | undefined {
    const slot = this.state.store.find(path);
    return slot === NONE ? undefined : read(slot);
  }
}
