import {
  ErrorCode,
  EventType,
  EXTENSIONS_PATH,
  FIND_EXTENSION_PATH,
  MarshallingError,
  type NodeQuery,
  Opcode,
  PAGE_NAMES_MAX,
  Permission,
  type Reader,
  readStrings,
  WatcherType,
  WatchMode,
  writeAcl,
  writeStrings,
  Xid,
} from "@pocketzoo/protocol";
import { isAllowed, maskAcl, userName } from "../access/acl.ts";
import type { Feeds } from "../changes/feeds.ts";
import {
  beginReply,
  endMulti,
  writeBareReply,
  writeMultiError,
  writeMultiHeader,
  writeNotification,
} from "../replies.ts";
import { readMulti, readRequestPath } from "../requests.ts";
import type { NodeStore } from "../store/node-store.ts";
import { PathBytes } from "../store/path-bytes.ts";
import { NONE } from "../store/path-index.ts";
import type { State } from "../store/state.ts";
import type { TreeClient, TreeSettings, TxnHeader } from "../types.ts";
import { ChildPages } from "./child-pages.ts";
import { NodeFinder, readNodeQuery } from "./node-finder.ts";
import { WATCH_KINDS, type Watches, WatchKind } from "./watches.ts";

const LOCAL_OPCODES = new Set<number>([
  Opcode.exists,
  Opcode.getData,
  Opcode.getAcl,
  Opcode.getChildren,
  Opcode.getChildren2,
  Opcode.getEphemerals,
  Opcode.getAllChildrenNumber,
  Opcode.multiRead,
  Opcode.addWatch,
  Opcode.checkWatches,
  Opcode.removeWatches,
  Opcode.setWatches,
  Opcode.setWatches2,
  Opcode.whoAmI,
  Opcode.ping,
  Opcode.listChildren,
  Opcode.findNodes,
  Opcode.openFeed,
  Opcode.readFeed,
  Opcode.closeFeed,
]);

/** Whether `Tree.answer` takes this opcode. */
export function isLocalOpcode(opcode: number): boolean {
  return opcode === Opcode.getData || LOCAL_OPCODES.has(opcode);
}

/** A short multiRead can name one large node many times. It is refused once its reply has passed this size. */
const MULTI_READ_BYTES_MAX = 64 * 1024 * 1024;

const KINDS_BY_MODE = new Map<number, WatchKind>([
  [WatchMode.persistent, WatchKind.persistent],
  [WatchMode.recursive, WatchKind.recursive],
]);

const KINDS_BY_WATCHER_TYPE = new Map<number, readonly WatchKind[]>([
  [WatcherType.children, [WatchKind.children]],
  [WatcherType.data, [WatchKind.data]],
  [WatcherType.any, WATCH_KINDS],
  [WatcherType.persistent, [WatchKind.persistent]],
  [WatcherType.recursive, [WatchKind.recursive]],
]);

/** Blank as Java's `trim` has it: only code units up to U+0020. */
const BLANK_OR_ROOT = /^[^!-\uffff]*(\/[^!-\uffff]*)?$/;

/** Catch-up events carry the zxid -1. */
const NO_TXN: TxnHeader = { epoch: -1, counter: -1, timeMs: 0 };

function readMultiReadItem(opcode: number, body: Reader): { opcode: number; path: string } {
  if (opcode !== Opcode.getData && opcode !== Opcode.getChildren) {
    throw new MarshallingError(`A multiRead cannot hold opcode ${opcode}.`);
  }
  const path = readRequestPath(body);
  body.bool();
  return { opcode, path };
}

/** Answers the requests that need no leader. Each handler decodes its whole request before it changes anything. */
export class ReadHandler {
  readonly #settings: TreeSettings;
  readonly #state: State;
  readonly #store: NodeStore;
  readonly #watches: Watches;
  readonly #feeds: Feeds;
  readonly #childPages: ChildPages;
  readonly #path = new PathBytes();

  constructor(settings: TreeSettings, state: State, watches: Watches, feeds: Feeds) {
    this.#settings = settings;
    this.#state = state;
    this.#store = state.store;
    this.#watches = watches;
    this.#feeds = feeds;
    this.#childPages = new ChildPages(state.store);
  }

  answer(client: TreeClient, xid: number, opcode: number, body: Reader): void {
    const { output } = client;
    const start = output.length;
    let code: ErrorCode;
    try {
      if (opcode === Opcode.setWatches || opcode === Opcode.setWatches2) {
        code = this.#setWatches(client, opcode, body);
      } else {
        const frame = beginReply(output, opcode === Opcode.ping ? Xid.ping : xid, this.#state, ErrorCode.ok);
        code = this.#writeBody(client, opcode, body);
        if (code === ErrorCode.ok) {
          output.endFrame(frame);
          return;
        }
        output.rewind(start);
      }
    } catch (error) {
      if (!(error instanceof MarshallingError)) throw error;
      output.rewind(start);
      code = ErrorCode.marshallingError;
    }
    writeBareReply(output, xid, this.#state, code);
  }

  forget(client: TreeClient): void {
    this.#childPages.forget(client);
  }

  #writeBody(client: TreeClient, opcode: number, body: Reader): ErrorCode {
    switch (opcode) {
      case Opcode.getData:
      case Opcode.exists:
      case Opcode.getChildren:
      case Opcode.getChildren2:
        return this.#readNode(client, opcode, this.#path.read(body), body.bool());
      case Opcode.getAcl:
      case Opcode.getAllChildrenNumber:
        return this.#readNode(client, opcode, this.#path.read(body), false);
      case Opcode.ping:
        return ErrorCode.ok;
      case Opcode.multiRead:
        return this.#multiRead(client, body);
      case Opcode.getEphemerals: {
        const given = body.string() ?? "";
        const prefix = BLANK_OR_ROOT.test(given) ? "" : given;
        const paths = this.#state.pathsIn(client.sessionId).filter((path) => path.startsWith(prefix));
        writeStrings(client.output, paths);
        return ErrorCode.ok;
      }
      case Opcode.whoAmI:
        client.output.list(client.identities, (output, who) => output.string(who.scheme).string(userName(who)));
        return ErrorCode.ok;
      case Opcode.addWatch:
        return this.#addWatch(client, readRequestPath(body), body.int());
      case Opcode.checkWatches:
      case Opcode.removeWatches:
        return this.#findWatches(client, opcode, readRequestPath(body), body.int());
      case Opcode.listChildren:
        return this.#listChildren(client, readRequestPath(body), body.string() ?? "", body.int());
      case Opcode.findNodes:
        return this.#findNodes(client, readRequestPath(body), body.int(), readNodeQuery(body));
      case Opcode.openFeed:
      case Opcode.readFeed:
      case Opcode.closeFeed:
        return this.#feeds.answer(client, opcode, body);
      default:
        return ErrorCode.unimplemented;
    }
  }

  #find(path: string): number {
    return this.#store.find(path === "" ? "/" : path);
  }

  #readNode(client: TreeClient, opcode: number, path: PathBytes, watch: boolean): ErrorCode {
    const slot = path.length > 0 ? this.#store.findBytes(path) : this.#find("");
    if (slot === NONE)
      return opcode === Opcode.exists ? this.#answerMissing(client, path.toString(), watch) : ErrorCode.noNode;
    const store = this.#store;
    const acl = store.acl(slot);
    const needed = opcode === Opcode.getAcl ? Permission.read | Permission.admin : Permission.read;
    if (!isAllowed(this.#settings, client, acl, needed)) return ErrorCode.noAuth;
    const listsChildren = opcode === Opcode.getChildren || opcode === Opcode.getChildren2;
    if (watch && !this.#watches.add(client, listsChildren ? WatchKind.children : WatchKind.data, path.toString())) {
      return ErrorCode.quotaExceeded;
    }
    const { output } = client;
    if (opcode === Opcode.getData) store.writeData(output, slot);
    else if (listsChildren) store.writeChildNames(output, slot);
    else if (opcode === Opcode.getAllChildrenNumber) output.int(store.subtree(slot).length - 1);
    else if (opcode === Opcode.getAcl) {
      writeAcl(output, isAllowed(this.#settings, client, acl, Permission.admin) ? acl : maskAcl(acl));
    }
    if (opcode !== Opcode.getChildren && opcode !== Opcode.getAllChildrenNumber) store.writeStat(output, slot);
    return ErrorCode.ok;
  }

  /** For exists, which alone can watch a missing node. */
  #answerMissing(client: TreeClient, path: string, watch: boolean): ErrorCode {
    if (path.includes("\0")) return ErrorCode.badArguments;
    if (path === EXTENSIONS_PATH || path === FIND_EXTENSION_PATH) return ErrorCode.ok;
    return watch && !this.#watches.add(client, WatchKind.data, path) ? ErrorCode.quotaExceeded : ErrorCode.noNode;
  }

  #listChildren(client: TreeClient, path: string, after: string, count: number): ErrorCode {
    if (count < 1 || count > PAGE_NAMES_MAX) return ErrorCode.badArguments;
    const slot = this.#find(path);
    if (slot === NONE) return ErrorCode.noNode;
    if (!isAllowed(this.#settings, client, this.#store.acl(slot), Permission.read)) return ErrorCode.noAuth;
    this.#childPages.write(client, slot, after, count);
    return ErrorCode.ok;
  }

  #findNodes(client: TreeClient, path: string, cursor: number, query: NodeQuery): ErrorCode {
    const root = this.#store.find(path);
    const mayRead = (slot: number): boolean =>
      isAllowed(this.#settings, client, this.#store.acl(slot), Permission.read);
    if (root === NONE) return ErrorCode.noNode;
    if (!mayRead(root)) return ErrorCode.noAuth;
    new NodeFinder(this.#store, path, query, mayRead).writePage(client.output, cursor);
    client.output.longFromNumber(this.#state.timeMs);
    return ErrorCode.ok;
  }

  #multiRead(client: TreeClient, body: Reader): ErrorCode {
    const items = readMulti(body, this.#settings.multiOperationsMax, readMultiReadItem);
    if (!items) return ErrorCode.badArguments;
    const { output } = client;
    const lengthMax = output.length + MULTI_READ_BYTES_MAX;
    for (const { opcode, path } of items) {
      const start = output.length;
      if (start > lengthMax) return ErrorCode.badArguments;
      writeMultiHeader(output, opcode);
      const code = this.#readNode(client, opcode, this.#path.encode(path), false);
      if (code === ErrorCode.ok) continue;
      output.rewind(start);
      writeMultiError(output, code);
    }
    endMulti(output);
    return ErrorCode.ok;
  }

  #addWatch(client: TreeClient, path: string, mode: number): ErrorCode {
    const kind = KINDS_BY_MODE.get(mode);
    if (kind === undefined) return ErrorCode.marshallingError;
    client.output.int(0);
    return this.#watches.add(client, kind, path) ? ErrorCode.ok : ErrorCode.quotaExceeded;
  }

  #findWatches(client: TreeClient, opcode: number, path: string, type: number): ErrorCode {
    const kinds = KINDS_BY_WATCHER_TYPE.get(type)?.filter((kind) => this.#watches.has(client, kind, path));
    if (!kinds) return ErrorCode.marshallingError;
    if (opcode === Opcode.removeWatches) for (const kind of kinds) this.#watches.remove(client, kind, path);
    return kinds.length > 0 ? ErrorCode.ok : ErrorCode.noWatcher;
  }

  /** Restores a reconnected client's watches, first sending the events that it missed. */
  #setWatches(client: TreeClient, opcode: number, body: Reader): ErrorCode {
    const seenZxid = body.long();
    const [data, exist, child] = [readStrings(body), readStrings(body), readStrings(body)];
    const [persistent, recursive] = opcode === Opcode.setWatches2 ? [readStrings(body), readStrings(body)] : [[], []];
    let code: ErrorCode = ErrorCode.ok;
    const restore = (kind: WatchKind, path: string, missed?: EventType): void => {
      if (missed !== undefined) {
        writeNotification(client.output, NO_TXN, missed, path);
        client.notified();
      } else if (!this.#watches.add(client, kind, path)) {
        code = ErrorCode.quotaExceeded;
      }
    };
    const missedChange = (path: string, zxid: "mzxid" | "pzxid", change: EventType): EventType | undefined => {
      const slot = this.#find(path);
      if (slot === NONE) return EventType.deleted;
      return this.#state.stat(slot)[zxid] > seenZxid ? change : undefined;
    };
    for (const path of data) restore(WatchKind.data, path, missedChange(path, "mzxid", EventType.dataChanged));
    for (const path of exist) restore(WatchKind.data, path, this.#find(path) === NONE ? undefined : EventType.created);
    for (const path of child) restore(WatchKind.children, path, missedChange(path, "pzxid", EventType.childrenChanged));
    for (const path of persistent) restore(WatchKind.persistent, path);
    for (const path of recursive) restore(WatchKind.recursive, path);
    return code;
  }
}
