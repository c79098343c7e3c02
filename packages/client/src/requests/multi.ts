import {
  errorForCode,
  Opcode,
  type Operation,
  type OperationResult,
  readMultiResults,
  readOperationHeader,
  type Stat,
  unknownOperation,
  writeMulti,
  writeOperationHeader,
} from "@pocketzoo/protocol";
import { anything, type PocketzooError, type Rules, validateOptions } from "@pocketzoo/utilities";
import { readNames, readNode } from "./fields.ts";
import type { RequestType } from "./request-type.ts";

export interface ReadOperation {
  readonly type: "get" | "children";
  readonly path: string;
}

export type ReadResult =
  | { type: "get"; path: string; data: Buffer; stat: Stat }
  | { type: "children"; path: string; children: string[] }
  | { type: "error"; path: string; error: PocketzooError };

const READ_RULES: Rules<ReadOperation> = { type: anything, path: anything };

export const MULTI: RequestType<readonly Operation[], OperationResult[]> = {
  opcode: Opcode.multi,
  commits: true,
  encode: (writer, _, operations, settings) => writeMulti(writer, operations, settings),
  decode: readMultiResults,
};

/** Sent with no operations: the cheapest request that needs a quorum on every server. */
export const RENEW: typeof MULTI = { ...MULTI, internal: true };

export const MULTI_READ: RequestType<readonly ReadOperation[], ReadResult[]> = {
  opcode: Opcode.multiRead,
  hasUnknownCost: true,
  encode(writer, _, operations, { chroot }) {
    for (const operation of operations) {
      if (operation.type !== "get" && operation.type !== "children")
        throw unknownOperation(operation, "get or children");
      validateOptions(operation, READ_RULES);
      writeOperationHeader(writer, operation.type === "get" ? Opcode.getData : Opcode.getChildren);
      writer.string(chroot.toServer(operation.path)).bool(false);
    }
    writeOperationHeader(writer, Opcode.error);
  },
  decode: (reader, operations) =>
    operations.map(({ type, path }) => {
      if (readOperationHeader(reader) === Opcode.error)
        return { type: "error", path, error: errorForCode(reader.int(), path) };
      return type === "get" ? { type, path, ...readNode(reader) } : { type, path, children: readNames(reader) };
    }),
};
