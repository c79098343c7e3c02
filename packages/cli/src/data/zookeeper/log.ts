/**
 * A ZooKeeper log, after its header, is records and then zeros:
 *
 *   record        Adler-32 of the transaction:long, transaction:buffer, 0x42
 *   transaction   session:long, cxid:int, zxid:long, time:long, type:int, body, and perhaps a digest
 */
import { NodeKind } from "@pocketzoo/core";
import { MarshallingError, Opcode, Reader, readAcl, readStrings } from "@pocketzoo/protocol";
import type { Zxid } from "@pocketzoo/zab";
import { adler32, readHeader, ZOOKEEPER_HEADER_BYTES } from "./files.ts";
import type { FuzzyTree } from "./fuzzy-tree.ts";

const RECORD_HEADER_BYTES = 12;
const END_OF_RECORD = 0x42;

interface Transaction {
  readonly sessionId: bigint;
  readonly zxid: Zxid;
  readonly timeMs: number;
  readonly type: number;
  readonly body: Reader;
}

/** Stops at the padding, or at a last record that was never finished. */
export function* readZooKeeperLog(bytes: Buffer, path: string): Generator<Transaction> {
  if (bytes.length < ZOOKEEPER_HEADER_BYTES || bytes.every((byte) => byte === 0)) return;
  const input = new Reader(bytes);
  readHeader(input, "ZKLG", path);
  while (input.remaining > RECORD_HEADER_BYTES) {
    const start = input.offset;
    const body = transactionAt(bytes, start);
    if (!body) {
      if (!hasRecordAfter(bytes, start)) return;
      throw new MarshallingError(`the record at byte ${start} is broken, but a sound one follows it.`);
    }
    if (!passesChecksum(body)) throw new MarshallingError(`the record at byte ${start} fails its checksum.`);
    input.skip(body.end + 1 - start);
    const sessionId = body.long();
    body.skip(4);
    yield { sessionId, zxid: body.long(), timeMs: body.longAsNumber(), type: body.int(), body };
  }
}

/** The result is undefined unless the record's length leads to its end mark. */
function transactionAt(bytes: Buffer, recordStart: number): Reader | undefined {
  const start = recordStart + RECORD_HEADER_BYTES;
  const end = start + bytes.readInt32BE(start - 4);
  return end > start && bytes[end] === END_OF_RECORD ? new Reader(bytes, start, end) : undefined;
}

function passesChecksum({ source, offset, end }: Reader): boolean {
  const at = offset - RECORD_HEADER_BYTES;
  return source.readUInt32BE(at) === 0 && source.readUInt32BE(at + 4) === adler32(source, offset, end);
}

/** Distinguishes damage from a torn write, which only zeros follow. */
function hasRecordAfter(bytes: Buffer, start: number): boolean {
  const limit = bytes.lastIndexOf(END_OF_RECORD) - RECORD_HEADER_BYTES;
  for (let at = start + 1; at < limit; at++) {
    const body = transactionAt(bytes, at);
    if (body && passesChecksum(body)) return true;
  }
  return false;
}

export function applyTransaction(tree: FuzzyTree, transaction: Transaction): void {
  const steps = transaction.type === Opcode.multi ? stepsOf(transaction) : [transaction];
  // The steps before the one that failed a multi are logged as if they had succeeded.
  if (steps.some(({ type }) => type === Opcode.error)) return;
  for (const step of steps) applyStep(tree, step);
}

function stepsOf(multi: Transaction): Transaction[] {
  const read = (input: Reader): Transaction => ({
    ...multi,
    type: input.int(),
    body: new Reader(input.buffer() ?? undefined),
  });
  return multi.body.list(read) ?? [];
}

/** Only the log has this type: the leader's removal of an empty container or a lapsed TTL node. */
const DELETE_CONTAINER = 20;

function applyStep(tree: FuzzyTree, step: Transaction): void {
  const { type, body, zxid } = step;
  switch (type) {
    case Opcode.create:
    case Opcode.create2:
    case Opcode.createContainer:
    case Opcode.createTtl:
      applyCreate(tree, step);
      break;
    case Opcode.delete:
    case DELETE_CONTAINER:
      tree.delete(body.string() ?? "", zxid);
      break;
    case Opcode.setData:
    case Opcode.reconfig: {
      const node = tree.nodes.get(body.string() ?? "");
      if (node) Object.assign(node, { data: copyOfData(body), version: body.int(), mzxid: zxid, mtime: step.timeMs });
      break;
    }
    case Opcode.setAcl: {
      const node = tree.nodes.get(body.string() ?? "");
      if (node) Object.assign(node, { acl: readAcl(body), aversion: body.int() });
      break;
    }
    case Opcode.closeSession:
      for (const path of closedPaths(body)) tree.delete(path, zxid);
      tree.closeSession(step.sessionId, zxid);
      break;
    case Opcode.createSession:
    case Opcode.check:
      break;
    default:
      throw new MarshallingError(`a transaction has the unknown type ${type}.`);
  }
}

function applyCreate(tree: FuzzyTree, { type, body, zxid, timeMs, sessionId }: Transaction): void {
  const path = body.string() ?? "";
  const data = copyOfData(body);
  const acl = readAcl(body);
  let kind: NodeKind = NodeKind.persistent;
  if (type === Opcode.createContainer) kind = NodeKind.container;
  else if (type === Opcode.createTtl) kind = NodeKind.ttl;
  else if (body.bool()) kind = NodeKind.ephemeral;
  const parentSequence = body.remaining > 0 ? body.int() : -1;
  let owner = 0n;
  if (kind === NodeKind.ephemeral) owner = sessionId;
  else if (kind === NodeKind.ttl) owner = body.long();
  // biome-ignore format: in the order of a snapshot's nodes, which keeps them all one shape
  const node = {
    data, acl, czxid: zxid, mzxid: zxid, ctime: timeMs, mtime: timeMs,
    version: 0, sequence: 0, aversion: 0, owner, pzxid: zxid, kind,
  };
  tree.create(path, node, parentSequence);
}

/** Copies, since a subarray would keep the whole log file in memory. */
function copyOfData(body: Reader): Buffer | null {
  const view = body.buffer();
  return view && Buffer.from(view);
}

/** A server can be set to log no paths. Then nothing follows, or a digest, which does not read as a list of them. */
function closedPaths(body: Reader): string[] {
  try {
    const paths = readStrings(body);
    return paths.every((path) => path.startsWith("/")) ? paths : [];
  } catch {
    return [];
  }
}
