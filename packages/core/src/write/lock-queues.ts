import { CreateMode, MarshallingError, Opcode, parentPath, type Reader } from "@pocketzoo/protocol";
import { readOperation } from "../requests.ts";
import type { PendingTree } from "./pending-tree.ts";

/** How Pocketzoo, Curator and kazoo end the name of a contender that must wait for every earlier one. */
const EXCLUSIVE_CONTENDER = /^\/.*(?:lock-|latch-|__lock__|__WRIT__)$/s;

/** Whether a request joins a lock's queue behind others. It then cannot be granted before another write: their release. */
export function joinsLockQueue(pending: PendingTree, opcode: number, body: Reader): boolean {
  if (opcode !== Opcode.create && opcode !== Opcode.create2) return false;
  try {
    const { path, flags } = readOperation(opcode, body);
    if (flags !== CreateMode.ephemeralSequential || !EXCLUSIVE_CONTENDER.test(path)) return false;
    return pending.peek(parentPath(path)).childCount > 0;
  } catch (error) {
    if (error instanceof MarshallingError) return false;
    throw error;
  }
}
