import {
  type Acl,
  ANY_VERSION,
  CreateMode,
  MarshallingError,
  OPEN_ACL,
  Opcode,
  type Reader,
  readAcl,
} from "@pocketzoo/protocol";
import { OPEN_ACL_BYTES } from "./store/acl-table.ts";

/** A request about one node. Fields that its opcode lacks keep their defaults. */
export interface RequestedOperation {
  readonly opcode: number;
  readonly path: string;
  /** A view into the request. */
  data: Uint8Array | null;
  acl: Acl;
  flags: number;
  ttlMs: number;
  version: number;
}

export function isCreateOpcode(opcode: number): boolean {
  return (
    opcode === Opcode.create ||
    opcode === Opcode.create2 ||
    opcode === Opcode.createContainer ||
    opcode === Opcode.createTtl
  );
}

export function hasBytes(data: Uint8Array | null): boolean {
  return data !== null && data.length > 0;
}

export function readRequestPath(body: Reader): string {
  const path = body.string();
  if (path === null) throw new MarshallingError("A request has a null path.");
  return path;
}

/** Returns `OPEN_ACL` itself for the open ACL, which is nearly every one. */
function readRequestedAcl(body: Reader): Acl {
  const { source, offset } = body;
  const { length } = OPEN_ACL_BYTES;
  if (body.remaining < length) return readAcl(body);
  for (let at = 0; at < length; at++) if (source[offset + at] !== OPEN_ACL_BYTES[at]) return readAcl(body);
  body.skip(length);
  return OPEN_ACL;
}

/** Reads the body of a create of any kind, delete, setData, setAcl or check. */
export function readOperation(opcode: number, body: Reader): RequestedOperation {
  const isCreate = isCreateOpcode(opcode);
  // Where ZooKeeper validates the whole path first, null is one more invalid path.
  const path = isCreate || opcode === Opcode.delete ? readRequestPath(body) : (body.string() ?? "");
  const operation: RequestedOperation = {
    opcode,
    path,
    data: null,
    acl: OPEN_ACL,
    flags: 0,
    ttlMs: -1,
    version: ANY_VERSION,
  };
  if (isCreate || opcode === Opcode.setData) operation.data = body.buffer();
  if (isCreate || opcode === Opcode.setAcl) operation.acl = readRequestedAcl(body);
  if (isCreate) operation.flags = body.int();
  else operation.version = body.int();
  if (opcode === Opcode.createTtl) operation.ttlMs = body.longAsNumber();
  return operation;
}

export function readMultiStep(opcode: number, body: Reader): RequestedOperation {
  if (isCreateOpcode(opcode) || opcode === Opcode.delete || opcode === Opcode.setData || opcode === Opcode.check) {
    const step = readOperation(opcode, body);
    // In a multi the flags alone say what kind of node is wanted.
    if (step.flags !== CreateMode.ttl && step.flags !== CreateMode.sequentialTtl) step.ttlMs = -1;
    return step;
  }
  throw new MarshallingError(`A multi cannot hold opcode ${opcode}.`);
}

/** Reads the items of a multi or multiRead. Undefined if there are more than `countMax`. */
export function readMulti<Item>(
  body: Reader,
  countMax: number,
  readItem: (opcode: number, body: Reader) => Item,
): Item[] | undefined {
  const items: Item[] = [];
  for (;;) {
    const opcode = body.int();
    const isDone = body.bool();
    body.int();
    if (isDone) return items;
    if (items.length >= countMax) return undefined;
    items.push(readItem(opcode, body));
  }
}
