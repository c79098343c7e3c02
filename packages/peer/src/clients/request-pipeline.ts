import { isLocalOpcode, isWriteOpcode, type Tree } from "@pocketzoo/core";
import { ErrorCode, Opcode, PREFIX_BYTES, Reader } from "@pocketzoo/protocol";
import type { Environment, Replicator } from "@pocketzoo/replication/internals";
import type { OutcomeWaiter } from "../state/tree-machine.ts";
import { ADMINISTRATIVE_OPCODES, type Admission } from "./admission.ts";
import type { AuditedRequest, AuditLog } from "./audit-log.ts";
import type { ServedClient } from "./client-state.ts";
import type { Scheduler } from "./scheduler.ts";
import type { TrafficCounters } from "./traffic.ts";

/** These are answered the moment that the write before them applies, however full the output is. */
const WAITING_READS_MAX = 128;
/** What a read that may take long counts as, among those. */
const COSTLY_READ_WEIGHT = 32;
/** The reply to `exists` is always small. Its request is kept while it waits, so that must be small too. */
const STAT_READ_WEIGHT = 1 / 16;
const STAT_READ_BYTES_MAX = 4096;
const SYNC_PATH_BYTES_MAX = 1024;

export interface PipelineParts {
  readonly machine: { readonly tree: Tree };
  readonly replicator: Replicator<OutcomeWaiter>;
  readonly scheduler: Scheduler;
  readonly traffic: TrafficCounters;
  readonly audit: AuditLog | undefined;
  readonly environment: Pick<Environment, "monotonicMs">;
}

/** Any other read may take time in proportion to the tree or to its request. */
function isCheap(opcode: number): boolean {
  return opcode === Opcode.getData || opcode === Opcode.exists || opcode === Opcode.ping;
}

function weightOf(opcode: number, requestBytes: number): number {
  if (opcode === Opcode.exists && requestBytes <= STAT_READ_BYTES_MAX) return STAT_READ_WEIGHT;
  return isCheap(opcode) ? 1 : COSTLY_READ_WEIGHT;
}

/** A write or a sync on its way, with the reads that came after it and before the next one. */
class Pending implements OutcomeWaiter {
  readonly pipeline: RequestPipeline;
  readonly xid: number;
  reads: Reader[] | undefined;
  audited: AuditedRequest | undefined;
  /** Set for a sync that takes a round in place of a log entry. Its reply repeats this. */
  syncBody: Reader | undefined;
  weight = 0;
  firstReadAtMs = 0;

  constructor(pipeline: RequestPipeline, xid: number) {
    this.pipeline = pipeline;
    this.xid = xid;
  }

  settle(tree: Tree): void {
    this.pipeline.settle(tree, this);
  }
}

/**
 * One connection's requests, answered in their order. A read is answered at once unless a write of this connection is
 * pending; then it is answered right after that write applies, before any later one does.
 *
 * Invariant: what is pending is all log entries or all rounds, since only then does it settle in order. So a sync behind
 * a write goes through the log, and a write behind a round waits.
 */
export class RequestPipeline {
  pendingWrites = 0;
  waitingReads = 0;
  readonly #parts: PipelineParts;
  readonly #connection: ServedClient;
  readonly #admission: Admission;
  #lastWrite: Pending | undefined;
  #waitingWeight = 0;

  constructor(parts: PipelineParts, connection: ServedClient, admission: Admission) {
    this.#parts = parts;
    this.#connection = connection;
    this.#admission = admission;
  }

  /** Returns false if the request must wait. */
  take(frame: Reader): boolean {
    const start = frame.offset;
    const xid = frame.int();
    const opcode = frame.int();
    const { isAdmitted } = this.#admission;
    if (isAdmitted && isLocalOpcode(opcode)) return this.#takeRead(xid, opcode, frame, start);
    if (isAdmitted && isWriteOpcode(opcode) && this.#isOpen())
      return (opcode === Opcode.sync && this.#takeSync(xid, frame)) || this.#takeWrite(xid, opcode, frame, start);
    if (this.#lastWrite || (ADMINISTRATIVE_OPCODES.includes(opcode) && this.#parts.audit?.isFull)) return false;
    this.#connection.sentCount++;
    this.#admission.handle(xid, opcode, frame);
    return true;
  }

  settle(tree: Tree, write: Pending): void {
    const connection = this.#connection;
    const client = connection.state === "closed" ? undefined : connection;
    const { syncBody } = write;
    if (write.audited) this.#parts.audit?.applyNext(write.audited, tree, client, write.xid);
    else if (!syncBody) tree.applyNext(client, write.xid);
    else if (client)
      tree.reply(client, write.xid, ErrorCode.ok, (output) =>
        output.raw(syncBody.source, syncBody.offset, syncBody.end),
      );
    if (!client) return;
    connection.notified();
    this.pendingWrites--;
    if (this.#lastWrite === write) this.#lastWrite = undefined;
    if (!write.reads || !this.#isOpen()) return;
    this.waitingReads -= write.reads.length;
    this.#waitingWeight -= write.weight;
    const { traffic, environment } = this.#parts;
    traffic.readLatency.observe(environment.monotonicMs() - write.firstReadAtMs, write.reads.length);
    for (const read of write.reads) {
      this.#answer(read.int(), read.int(), read);
      connection.notified();
      connection.flushIfFull();
      if (!this.#isOpen()) return;
    }
  }

  #takeRead(xid: number, opcode: number, frame: Reader, start: number): boolean {
    if (!isCheap(opcode) && !this.#parts.scheduler.hasTimeForCostlyRead()) return false;
    const write = this.#lastWrite;
    if (!write) {
      this.#answer(xid, opcode, frame);
      this.#connection.sentCount++;
      return true;
    }
    if (this.#waitingWeight >= WAITING_READS_MAX) return false;
    const weight = weightOf(opcode, frame.end - start);
    this.waitingReads++;
    this.#waitingWeight += weight;
    write.weight += weight;
    if (!write.reads) write.firstReadAtMs = this.#parts.environment.monotonicMs();
    write.reads ??= [];
    write.reads.push(new Reader(frame.source, start, frame.end));
    return true;
  }

  /** A body that is not just a short path goes through the log, which checks it and bounds what waits. */
  #takeSync(xid: number, { source, offset, end }: Reader): boolean {
    const isPath = end - offset >= PREFIX_BYTES && source.readInt32BE(offset) === end - offset - PREFIX_BYTES;
    if (!isPath || end - offset > SYNC_PATH_BYTES_MAX || (this.#lastWrite && !this.#lastWrite.syncBody)) return false;
    const { replicator, machine } = this.#parts;
    const sync = new Pending(this, xid);
    sync.syncBody = new Reader(source, offset, end);
    if (!replicator.sync({ synced: () => sync.settle(machine.tree), abandon: () => this.#connection.close() }))
      return false;
    this.pendingWrites++;
    this.#lastWrite = sync;
    return true;
  }

  #takeWrite(xid: number, opcode: number, frame: Reader, start: number): boolean {
    const { replicator, audit } = this.#parts;
    const { submitter } = replicator;
    if (submitter.isFull || audit?.isFull || this.#lastWrite?.syncBody) return false;
    this.pendingWrites++;
    this.#lastWrite = new Pending(this, xid);
    if (audit) this.#lastWrite.audited = audit.begin(this.#connection, opcode, frame);
    submitter.submit(this.#connection.context, this.#lastWrite, frame.source, start - PREFIX_BYTES, frame.end);
    return true;
  }

  #answer(xid: number, opcode: number, body: Reader): void {
    const { machine, scheduler, environment } = this.#parts;
    const startedAtMs = isCheap(opcode) ? undefined : environment.monotonicMs();
    machine.tree.answer(this.#connection, xid, opcode, body);
    if (startedAtMs !== undefined) scheduler.costlyReadsMs += environment.monotonicMs() - startedAtMs;
  }

  #isOpen(): boolean {
    return this.#connection.state === "open";
  }
}
