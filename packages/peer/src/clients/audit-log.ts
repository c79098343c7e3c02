/** Records who changed what. Each peer records the requests of its own clients. */

import {
  isCreateOpcode,
  type RequestedOperation,
  readMulti,
  readMultiStep,
  readOperation,
  type Tree,
  type TreeClient,
  userName,
} from "@pocketzoo/core";
import {
  type Acl,
  CONFIG_PATH,
  CreateMode,
  ErrorCode,
  errorForCode,
  type Identity,
  MarshallingError,
  Opcode,
  Reader,
  readStat,
  Writer,
} from "@pocketzoo/protocol";
import type { PocketzooError } from "@pocketzoo/utilities";
import type { ServedClient } from "./client-state.ts";

/** While the application has this much left to take, the peer takes no further write from a client. */
const BACKLOG_BYTES_MAX = 8 * 1024 * 1024;
const RECORD_BYTES = 256;
/** A frame's length, the xid, the zxid and the error code. */
const REPLY_HEADER_BYTES = 20;
const STEP_HEADER_BYTES = 9;

const NAMES: Readonly<Record<number, AuditRecord["operation"]>> = {
  [Opcode.delete]: "delete",
  [Opcode.setData]: "setData",
  [Opcode.setAcl]: "setAcl",
  [Opcode.multi]: "multi",
  [Opcode.reconfig]: "reconfig",
  [Opcode.revokeSession]: "revokeSession",
};
const MODES = new Map(Object.entries(CreateMode).map(([name, flags]) => [flags as number, name as CreateModeName]));

type CreateModeName = keyof typeof CreateMode;

/**
 * One change that a client of this peer asked for, so collect the records of every peer. It holds no node's data, and
 * no password or hash of one.
 *
 * None is dropped under load: while the application has 8 MiB of them left to take, the peer's clients wait to write. A
 * crash can lose the last ones. The end of a session is not recorded, nor are nodes that go with a session, an empty
 * container or a TTL.
 */
export interface AuditRecord {
  readonly timeMs: number;
  readonly sessionId: bigint;
  /** Undefined for a client in the peer's process. */
  readonly ip: string | undefined;
  /** As `whoAmI` gives them. A digest name is only a claim, since any password logs in. */
  readonly identities: readonly Identity[];
  /** A multi that succeeded has a record for each change in it. Any other has a single one. */
  readonly operation: "create" | "delete" | "setData" | "setAcl" | "multi" | "reconfig" | "revokeSession";
  /** A sequential node's final path, if it was created. */
  readonly path?: string | undefined;
  /** The kind of node that a create asked for. */
  readonly mode?: CreateModeName | undefined;
  /** The list that a setAcl gave. */
  readonly acl?: Acl | undefined;
  readonly revokedSessionId?: bigint | undefined;
  /** Unknown if the peer stopped or installed a snapshot first. */
  readonly result: "success" | "failure" | "unknown";
  /** The `code` of the client's error. */
  readonly error?: string | undefined;
}

export interface AuditBatch {
  readonly records: readonly AuditRecord[];
  /** For `taken`. */
  readonly bytes: number;
}

/** A request that waits for its outcome. */
export interface AuditedRequest extends Pick<AuditRecord, "sessionId" | "ip" | "revokedSessionId"> {
  readonly identities: readonly Identity[];
  readonly opcode: number;
  readonly steps: readonly RequestedOperation[];
}

interface Requester extends Pick<ServedClient, "sessionId" | "identities"> {
  readonly arrival: Pick<ServedClient["arrival"], "remote">;
}

export class AuditLog {
  readonly #wallMs: () => number;
  readonly #deliver: (batch: AuditBatch) => void;
  readonly #pending = new Set<AuditedRequest>();
  #records: AuditRecord[] = [];
  #unsentBytes = 0;
  #sentBytes = 0;

  constructor(wallMs: () => number, deliver: (batch: AuditBatch) => void) {
    this.#wallMs = wallMs;
    this.#deliver = deliver;
  }

  get isFull(): boolean {
    return this.#unsentBytes + this.#sentBytes >= BACKLOG_BYTES_MAX;
  }

  /** Undefined for a request that changes nothing. `body` is not advanced. */
  begin({ sessionId, identities, arrival }: Requester, opcode: number, body: Reader): AuditedRequest | undefined {
    if (!nameOf(opcode)) return undefined;
    const request = {
      sessionId: BigInt(sessionId),
      ip: arrival.remote?.host,
      identities: identities.map((identity) => ({ scheme: identity.scheme, id: userName(identity) })),
      opcode,
      revokedSessionId:
        opcode === Opcode.revokeSession ? new Reader(body.source, body.offset, body.end).long() : undefined,
      steps: readSteps(opcode, new Reader(body.source, body.offset, body.end)),
    };
    this.#pending.add(request);
    return request;
  }

  /** In place of `tree.applyNext(client, xid)`. The reply holds the final paths, so it is made even for no client. */
  applyNext(request: AuditedRequest, tree: Tree, client: TreeClient | undefined, xid: number): void {
    const output = new Writer();
    const code = tree.applyNext({ output }, xid);
    const reply = output.take();
    client?.output.raw(reply);
    if (code === ErrorCode.ok) this.#addSteps(request, new Reader(reply, REPLY_HEADER_BYTES, reply.length));
    else this.finish(request, code);
  }

  finish(request: AuditedRequest, code: ErrorCode): void {
    this.finishWith(request, code === ErrorCode.ok ? undefined : errorForCode(code));
  }

  finishWith(request: AuditedRequest, failure: PocketzooError | undefined): void {
    this.#addWhole(request, failure ? "failure" : "success", failure?.code);
  }

  /** For a request that is made again in another form. */
  forget(request: AuditedRequest): void {
    this.#pending.delete(request);
  }

  /** No outcome will be seen for the requests that wait. */
  abandon(): void {
    for (const request of this.#pending) this.#addWhole(request, "unknown");
    this.flush();
  }

  flush(): void {
    if (this.#records.length === 0) return;
    this.#deliver({ records: this.#records, bytes: this.#unsentBytes });
    this.#sentBytes += this.#unsentBytes;
    this.#records = [];
    this.#unsentBytes = 0;
  }

  /** The application has had a batch. */
  taken(bytes: number): void {
    this.#sentBytes -= bytes;
  }

  #addSteps(request: AuditedRequest, results: Reader): void {
    this.#pending.delete(request);
    for (const step of request.steps) {
      const opcode = request.opcode === Opcode.multi ? readStepOpcode(results) : step.opcode;
      const path = (isCreateOpcode(opcode) && results.string()) || step.path;
      if (opcode === Opcode.setData || (isCreateOpcode(opcode) && opcode !== Opcode.create)) readStat(results);
      if (opcode !== Opcode.check) this.#add(request, { ...step, path }, "success");
    }
  }

  #addWhole(request: AuditedRequest, result: AuditRecord["result"], error?: string): void {
    if (!this.#pending.delete(request)) return;
    const { opcode, steps } = request;
    const step = opcode === Opcode.multi ? undefined : steps[0];
    this.#add(request, step ?? { opcode, path: opcode === Opcode.reconfig ? CONFIG_PATH : undefined }, result, error);
  }

  #add(
    { sessionId, ip, identities, revokedSessionId }: AuditedRequest,
    { opcode, path, flags, acl }: Partial<RequestedOperation> & { opcode: number },
    result: AuditRecord["result"],
    error?: string,
  ): void {
    const operation = nameOf(opcode) as AuditRecord["operation"];
    const mode = operation === "create" ? MODES.get(flags ?? -1) : undefined;
    const shown = operation === "setAcl" ? acl?.map((entry) => ({ ...entry, id: userName(entry) })) : undefined;
    const timeMs = this.#wallMs();
    this.#records.push({
      timeMs,
      sessionId,
      ip,
      identities,
      operation,
      path,
      mode,
      acl: shown,
      revokedSessionId,
      result,
      error,
    });
    const texts = [...identities, ...(shown ?? [])].map(({ scheme, id }) => scheme + id);
    this.#unsentBytes += texts.reduce((sum, text) => sum + text.length, RECORD_BYTES + (path?.length ?? 0));
  }
}

function nameOf(opcode: number): AuditRecord["operation"] | undefined {
  return isCreateOpcode(opcode) ? "create" : NAMES[opcode];
}

/** None for a malformed request, which the leader will refuse. */
function readSteps(opcode: number, body: Reader): RequestedOperation[] {
  try {
    if (opcode === Opcode.multi) return readMulti(body, Number.POSITIVE_INFINITY, readMultiStep) ?? [];
    return opcode === Opcode.reconfig || opcode === Opcode.revokeSession ? [] : [readOperation(opcode, body)];
  } catch (error) {
    if (error instanceof MarshallingError) return [];
    throw error;
  }
}

function readStepOpcode(results: Reader): number {
  const opcode = results.int();
  results.skip(STEP_HEADER_BYTES - 4);
  return opcode;
}
