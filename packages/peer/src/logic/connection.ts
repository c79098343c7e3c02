import { type Client, isLocalOpcode, isWriteOpcode, type Tree } from "@pocketzoo/core";
import { FrameSplitter, type Identity, MarshallingError, Opcode, Reader, Writer } from "@pocketzoo/protocol";
import type { Clients } from "./clients.ts";
import type { Wire, WireListener } from "./environment.ts";
import { Gate } from "./gate.ts";
import type { Keeper } from "./keeper.ts";
import type { Waiter } from "./submitter.ts";
import { wordOf } from "./words.ts";

const HANDSHAKE_BYTES_MAX = 1024;
/** Past either, the peer stops reading from this client until it has caught up. */
const UNSENT_BYTES_HIGH = 1024 * 1024;
const UNREAD_BYTES_HIGH = 256 * 1024;
/** Then the other connections get their turn. */
const REQUESTS_PER_TURN_MAX = 1024;
/** These are answered the moment that the write before them applies, however full the output is. */
const WAITING_READS_MAX = 128;
/** What a read that may take long counts as, among those. */
const COSTLY_READ_WEIGHT = 32;

/** Any other read may take time in proportion to the tree or to its request. */
function isCheap(opcode: number): boolean {
  return opcode === Opcode.getData || opcode === Opcode.exists || opcode === Opcode.ping;
}

/** Where a client comes from, as far as the transport can tell. */
export interface Arrival {
  /** Undefined for a client in this process. */
  readonly remote?: { readonly host: string; readonly port: number };
  readonly identities: readonly Identity[];
  readonly keeper?: Keeper;
}

/** A write on its way, with the reads that came after it and before the next one. */
class PendingWrite implements Waiter {
  readonly connection: Connection;
  readonly xid: number;
  reads: Reader[] | undefined;
  weight = 0;
  firstReadAtMs = 0;

  constructor(connection: Connection, xid: number) {
    this.connection = connection;
    this.xid = xid;
  }

  settle(tree: Tree): void {
    this.connection.settle(tree, this);
  }
}

/**
 * One client's requests, answered in their order. A read is answered at once unless a write of this connection is
 * pending; then it is answered right after that write applies, before any later one does.
 */
export class Connection implements Client, WireListener {
  readonly connectionId: number;
  readonly arrival: Arrival;
  readonly openedAtMs: number;
  readonly output: Writer = new Writer();
  /** While "waiting" for a handshake or a reconfig, nothing more is read. */
  state: "new" | "waiting" | "open" | "readOnly" | "closed" = "new";
  sessionId = 0;
  timeoutMs = 0;
  identities: readonly Identity[];
  /** A request arrived since the leader was last told. */
  isActive = false;
  receivedCount = 0;
  sentCount = 0;

  readonly #clients: Clients;
  readonly #wire: Wire;
  readonly #gate: Gate;
  readonly #input = new FrameSplitter(HANDSHAKE_BYTES_MAX);
  /** A request that was cut from the input but had to wait. */
  #held: Reader | undefined;
  #lastWrite: PendingWrite | undefined;
  #pendingWrites = 0;
  #waitingReads = 0;
  #waitingWeight = 0;
  #turnBudget = REQUESTS_PER_TURN_MAX;
  #isPaused = false;
  #isDirty = false;

  constructor(clients: Clients, connectionId: number, wire: Wire, arrival: Arrival) {
    this.#clients = clients;
    this.#wire = wire;
    this.#gate = new Gate(clients, this);
    this.connectionId = connectionId;
    this.arrival = arrival;
    this.identities = arrival.identities;
    this.openedAtMs = clients.environment.monotonicMs();
    wire.listener = this;
  }

  get pendingCount(): number {
    return this.#pendingWrites + this.#waitingReads;
  }

  received(bytes: Buffer): void {
    this.#input.push(bytes);
    if (this.arrival.keeper) this.arrival.keeper.heardAtMs = this.#clients.environment.monotonicMs();
    this.#read();
  }

  drained(): void {
    this.#read();
  }

  closed(): void {
    this.#end();
  }

  /** Carries on in a later turn, after reading had to stop. */
  resume(): void {
    this.#turnBudget = REQUESTS_PER_TURN_MAX;
    this.#read();
  }

  notified(): void {
    this.sentCount++;
    this.#clients.counters.sent++;
    if (this.#isDirty) return;
    this.#isDirty = true;
    this.#clients.flushLater(this);
  }

  flush(): void {
    this.#isDirty = false;
    if (this.output.length === 0 || this.state === "closed") return;
    if (this.#wire.unsentBytes > this.#clients.settings.clients.unsentBytesMax)
      this.#refuse("it does not read its replies");
    else if (this.#wire.write(this.output.take())) this.output.recycle();
  }

  /** Sends what was answered, and ends. */
  close(): void {
    if (this.state === "closed") return;
    if (this.output.length > 0) this.#wire.write(this.output.take());
    this.#end();
  }

  settle(tree: Tree, write: PendingWrite): void {
    if (this.state === "closed") {
      tree.applyNext();
      return;
    }
    tree.applyNext(this, write.xid);
    this.notified();
    this.#pendingWrites--;
    if (this.#lastWrite === write) this.#lastWrite = undefined;
    if (!write.reads || !this.#isOpen()) return;
    this.#waitingReads -= write.reads.length;
    this.#waitingWeight -= write.weight;
    const { counters, environment } = this.#clients;
    counters.readLatency.observe(environment.monotonicMs() - write.firstReadAtMs, write.reads.length);
    for (const read of write.reads) {
      this.#answer(read.int(), read.int(), read);
      this.notified();
      if (this.output.length > UNSENT_BYTES_HIGH) this.flush();
      if (!this.#isOpen()) return;
    }
  }

  #read(): void {
    if (this.state === "closed") return;
    let isBlocked: boolean;
    try {
      if (this.state === "new") this.#readOpening();
      isBlocked = this.state !== "new" && this.#readRequests();
    } catch (error) {
      if (!(error instanceof MarshallingError)) throw error;
      this.flush();
      this.#refuse(error.message);
      return;
    }
    if (isBlocked || this.#pendingWrites === 0) this.flush();
    else if (this.output.length > 0) this.#clients.flushSoon(this);
    if ((this.state as Connection["state"]) === "closed") return;
    if (isBlocked) this.#clients.resumeLater(this);
    const shouldPause = isBlocked && this.#input.unreadBytes > UNREAD_BYTES_HIGH;
    if (shouldPause === this.#isPaused) return;
    this.#isPaused = shouldPause;
    if (shouldPause) this.#wire.pause();
    else this.#wire.resume();
  }

  #readOpening(): void {
    const word = wordOf(this.#input.peekLength());
    if (word !== undefined) {
      this.output.raw(Buffer.from(this.#clients.answerWord(word)));
      this.close();
      return;
    }
    const frame = this.#input.next();
    if (!frame) return;
    this.#input.frameBytesMax = this.#clients.settings.clients.requestBytesMax;
    this.#gate.handshake(frame);
  }

  /** Returns whether it stopped with input left over. */
  #readRequests(): boolean {
    const clients = this.#clients;
    const { pendingRequestsMax } = clients.settings.clients;
    const outputRoom = UNSENT_BYTES_HIGH - this.#wire.unsentBytes;
    const startedAtMs = clients.environment.monotonicMs();
    const sentBefore = this.sentCount;
    let isBlocked = false;
    while (this.#held || this.#input.unreadBytes > 0) {
      const mayServe = this.state === "open" ? clients.isServing : this.state === "readOnly";
      isBlocked = !mayServe || this.#pendingWrites >= pendingRequestsMax || outputRoom <= 0;
      if (isBlocked) break;
      isBlocked = --this.#turnBudget < 0 || this.output.length > outputRoom;
      if (isBlocked) {
        clients.turns.request();
        break;
      }
      const frame = this.#held ?? this.#input.next();
      if (!frame) break;
      const start = frame.offset;
      this.isActive = true;
      isBlocked = !this.#take(frame);
      this.#held = isBlocked ? new Reader(frame.source, start, frame.end) : undefined;
      if (isBlocked) break;
      this.receivedCount++;
      clients.counters.received++;
    }
    const answered = this.sentCount - sentBefore;
    clients.counters.sent += answered;
    if (answered > 0) clients.counters.readLatency.observe(clients.environment.monotonicMs() - startedAtMs, answered);
    return isBlocked;
  }

  /** Returns false if the request must wait. */
  #take(frame: Reader): boolean {
    const { submitter } = this.#clients;
    const start = frame.offset;
    const xid = frame.int();
    const opcode = frame.int();
    const lastWrite = this.#lastWrite;
    const isAdmitted = this.#gate.isAdmitted;

    if (isAdmitted && isLocalOpcode(opcode)) {
      if (!isCheap(opcode) && !this.#clients.hasTimeForCostlyRead()) return false;
      if (!lastWrite) {
        this.#answer(xid, opcode, frame);
        this.sentCount++;
        return true;
      }
      if (this.#waitingWeight >= WAITING_READS_MAX) return false;
      const weight = isCheap(opcode) ? 1 : COSTLY_READ_WEIGHT;
      this.#waitingReads++;
      this.#waitingWeight += weight;
      lastWrite.weight += weight;
      if (!lastWrite.reads) lastWrite.firstReadAtMs = this.#clients.environment.monotonicMs();
      lastWrite.reads ??= [];
      lastWrite.reads.push(new Reader(frame.source, start, frame.end));
      return true;
    }

    if (isAdmitted && isWriteOpcode(opcode) && this.state === "open") {
      if (submitter.isFull) return false;
      this.#pendingWrites++;
      this.#lastWrite = new PendingWrite(this, xid);
      submitter.submitFrame(this, this.#lastWrite, frame.source, start - 4, frame.end);
      this.#clients.turns.request();
      return true;
    }

    if (lastWrite) return false;
    this.sentCount++;
    this.#gate.handle(xid, opcode, frame);
    return true;
  }

  #answer(xid: number, opcode: number, body: Reader): void {
    const clients = this.#clients;
    const startedAtMs = isCheap(opcode) ? undefined : clients.environment.monotonicMs();
    clients.tree.answer(this, xid, opcode, body);
    if (startedAtMs !== undefined) clients.costlyReadsMs += clients.environment.monotonicMs() - startedAtMs;
  }

  #isOpen(): boolean {
    return this.state === "open";
  }

  #refuse(reason: string): void {
    const client = this.arrival.remote?.host ?? "in-process";
    this.#clients.environment.log("warn", `Closed a client's connection: ${reason}`, { client });
    this.#end();
  }

  #end(): void {
    if (this.state === "closed") return;
    this.state = "closed";
    this.#wire.close();
    this.#clients.remove(this);
  }
}
