/** Run-time type checks, for callers in plain JavaScript. */
import { InvalidOptionError } from "@pocketzoo/utilities";
import { BadArgumentsError } from "./request-errors.ts";

/** A string is stored as UTF-8. */
export type Data = string | Uint8Array;

export function isData(value: unknown): value is Data {
  return typeof value === "string" || value instanceof Uint8Array;
}

export function checkDataType(data: Data): Data {
  if (isData(data)) return data;
  throw new InvalidOptionError(`Data must be a string or a Uint8Array, but it is ${typeof data}. Serialize it first.`);
}

export function checkPathType(path: string): string {
  if (typeof path === "string") return path;
  throw new BadArgumentsError(`A path must be a string, but this is ${typeof path}.`);
}
