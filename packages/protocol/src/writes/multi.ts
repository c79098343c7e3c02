/** Encodes a multi, and decodes its results. */
import { anything, InvalidOptionError, type Rules, validateOptions } from "@pocketzoo/utilities";
import type { Data } from "../arguments.ts";
import { ErrorCode, MarshallingError } from "../errors.ts";
import { errorForCode } from "../request-errors.ts";
import { Opcode } from "../wire/opcodes.ts";
import type { Reader } from "../wire/reader.ts";
import { readStat, type Stat } from "../wire/records.ts";
import type { Writer } from "../wire/writer.ts";
import {
  createOpcode,
  NODE_RULES,
  type NodeOptions,
  serverPathToCreate,
  type WriteSettings,
  writeCreate,
  writeData,
  writeVersion,
} from "./fields.ts";

export type Operation =
  | ({ readonly type: "create"; readonly path: string; readonly data?: Data | undefined } & NodeOptions)
  | { readonly type: "set"; readonly path: string; readonly data: Data; readonly version?: number | undefined }
  | { readonly type: "delete" | "check"; readonly path: string; readonly version?: number | undefined };

/** `path` is the final one, with any sequence number. */
export type OperationResult =
  { type: "create" | "delete" | "check"; path: string } | { type: "set"; path: string; stat: Stat };

const CREATE_RULES: Rules<Extract<Operation, { type: "create" }>> = {
  type: anything,
  path: anything,
  data: anything,
  ...NODE_RULES,
};
const SET_RULES: Rules<Extract<Operation, { type: "set" }>> = {
  type: anything,
  path: anything,
  data: anything,
  version: anything,
};
const DELETE_OR_CHECK_RULES: Rules<Exclude<Operation, { type: "create" | "set" }>> = {
  type: anything,
  path: anything,
  version: anything,
};

export function writeOperationHeader(writer: Writer, opcode: Opcode): Writer {
  return writer
    .int(opcode)
    .bool(opcode === Opcode.error)
    .int(-1);
}

export function readOperationHeader(reader: Reader): number {
  const opcode = reader.int();
  if (reader.bool()) throw new MarshallingError("A multi's reply has too few results.");
  reader.int();
  return opcode;
}

export function unknownOperation(operation: { readonly type: string }, known: string): InvalidOptionError {
  return new InvalidOptionError(`An operation has the type ${JSON.stringify(operation.type)}. Use ${known}.`);
}

function writeOperation(writer: Writer, operation: Operation, settings: WriteSettings): void {
  const { chroot } = settings;
  switch (operation.type) {
    case "create": {
      validateOptions(operation, CREATE_RULES);
      const serverPath = serverPathToCreate(operation.path, operation, settings);
      writeOperationHeader(writer, createOpcode(operation, Opcode.create));
      writeCreate(writer, serverPath, operation.data, operation, settings);
      return;
    }
    case "set":
      validateOptions(operation, SET_RULES);
      writeData(
        writeOperationHeader(writer, Opcode.setData).string(chroot.toServer(operation.path)),
        operation.data,
        settings,
      );
      break;
    case "delete":
    case "check":
      validateOptions(operation, DELETE_OR_CHECK_RULES);
      writeOperationHeader(writer, Opcode[operation.type]).string(chroot.toServer(operation.path));
      break;
    default:
      throw unknownOperation(operation, "create, set, delete or check");
  }
  writeVersion(writer, operation.version);
}

export function writeMulti(writer: Writer, operations: readonly Operation[], settings: WriteSettings): void {
  for (const operation of operations) writeOperation(writer, operation, settings);
  writeOperationHeader(writer, Opcode.error);
}

/** Throws the error of the operation that failed, if one did. */
export function readMultiResults(
  reader: Reader,
  operations: readonly Operation[],
  settings: WriteSettings,
): OperationResult[] {
  const results: OperationResult[] = [];
  for (const [index, { type, path }] of operations.entries()) {
    const opcode = readOperationHeader(reader);
    if (opcode === Opcode.error) {
      const code = reader.int();
      if (code !== ErrorCode.ok) throw Object.assign(errorForCode(code, path), { operationIndex: index });
    } else if (type === "create") {
      results.push({ type, path: settings.chroot.toClient(reader.string() ?? "") });
      if (opcode !== Opcode.create) readStat(reader);
    } else {
      results.push(type === "set" ? { type, path, stat: readStat(reader) } : { type, path });
    }
  }
  if (results.length < operations.length) throw new MarshallingError("A multi failed, but no operation did.");
  return results;
}
