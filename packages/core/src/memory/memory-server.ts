import {
  ErrorCode,
  EventType,
  errorForCode,
  FrameSplitter,
  type Identity,
  PASSWORD_BYTES,
  Reader,
  Writer,
} from "@pocketzoo/protocol";
import { Queue } from "@pocketzoo/utilities";
import { readRequestPath } from "../requests.ts";
import { Tree } from "../tree.ts";
import { DEFAULT_TREE_SETTINGS, type TreeClient } from "../types.ts";
import { isWriteOpcode, Planner } from "../write/planner.ts";

export interface TreeEvent {
  readonly type: keyof typeof EventType;
  readonly path: string;
}

/** A client that holds one watch, so that the watch can be removed alone. */
export interface Watcher extends TreeClient {
  stop(): void;
}

/** No session ever moves, so all can share one. */
const CONNECTION_ID = 1;
const FRAME_LENGTH_BYTES = 4;
/** The xid and the zxid, which come before a reply's error code. */
const BYTES_BEFORE_CODE = 12;

const EVENT_NAMES = new Map(Object.entries(EventType).map(([name, type]) => [type as number, name]));

function readEvent(frame: Reader): TreeEvent {
  frame.skip(BYTES_BEFORE_CODE + 4);
  const type = EVENT_NAMES.get(frame.int()) as TreeEvent["type"];
  frame.int(); // The connection's state.
  return { type, path: readRequestPath(frame) };
}

/** A server of one, which applies each write as soon as it is planned, and then calls the listeners. */
export class MemoryServer {
  // With no leader to keep responsive, a closing session deletes all of its ephemerals at once.
  readonly tree: Tree = new Tree({ ...DEFAULT_TREE_SETTINGS, ephemeralsPerBatchMax: Number.POSITIVE_INFINITY });
  readonly #planner = new Planner(this.tree);
  readonly #now: () => number;
  readonly #request = new Writer();
  readonly #deliveries = new Queue<() => void>();
  #isDelivering = false;

  constructor(now: () => number) {
    this.#now = now;
  }

  connect(identities: readonly Identity[]): TreeClient {
    const sessionId = this.#commit(() => this.#planner.openSession(CONNECTION_ID, 0, new Uint8Array(PASSWORD_BYTES)));
    return { sessionId, connectionId: CONNECTION_ID, identities, output: new Writer(), notified() {} };
  }

  watcher(client: TreeClient, listener: (event: TreeEvent) => void): Watcher {
    const output = new Writer();
    const frames = new FrameSplitter(Number.POSITIVE_INFINITY);
    let isActive = true;
    const deliver = (): void => {
      if (output.length > 0) frames.push(output.take());
      if (isActive) listener(readEvent(frames.next() as Reader));
    };
    const watcher: Watcher = {
      ...client,
      output,
      notified: () => this.#deliveries.push(deliver),
      stop: () => {
        isActive = false;
        this.tree.forget(watcher);
      },
    };
    return watcher;
  }

  checkOpen(client: TreeClient, path: string | undefined): void {
    if (!this.tree.sessions.has(client.sessionId)) throw errorForCode(ErrorCode.sessionExpired, path);
  }

  /** Returns the reply's body, or throws its error. The error names `path`. */
  call(client: TreeClient, opcode: number, path: string | undefined, writeBody: (body: Writer) => void): Reader {
    this.checkOpen(client, path);
    this.#request.rewind(0);
    writeBody(this.#request);
    const body = new Reader(this.#request.take());
    if (isWriteOpcode(opcode)) this.#commit(() => this.#planner.plan(client, opcode, body), client);
    else this.tree.answer(client, 0, opcode, body);
    const reply = new Reader(client.output.take());
    reply.skip(FRAME_LENGTH_BYTES + BYTES_BEFORE_CODE);
    const code = reply.int();
    if (code !== ErrorCode.ok) throw errorForCode(code, path);
    this.#deliverEvents();
    return reply;
  }

  #commit<Result>(plan: () => Result, client?: TreeClient): Result {
    const { tree } = this;
    const isEpochOver = tree.counter === 2 ** 32 - 1;
    const [epoch, counter] = isEpochOver ? [tree.epoch + 1, 1] : [tree.epoch, tree.counter + 1];
    this.#planner.begin(epoch, counter, this.#now());
    const result = plan();
    tree.beginBatch(this.#planner.finish(), epoch, counter);
    tree.applyNext(client);
    return result;
  }

  #deliverEvents(): void {
    if (this.#isDelivering) return;
    this.#isDelivering = true;
    const errors: unknown[] = [];
    for (let deliver = this.#deliveries.shift(); deliver; deliver = this.#deliveries.shift()) {
      try {
        deliver();
      } catch (error) {
        errors.push(error);
      }
    }
    this.#isDelivering = false;
    if (errors.length > 0) throw errors[0];
  }
}
