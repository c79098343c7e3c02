/**
 * A lock's holder that has nobody ahead of it leaves by a hand-over: a multi that creates a marker beside its node,
 * deletes the marker and deletes the node. Nobody can ever list the marker, but its successor's watch on it fires.
 * The node's name must never be used again, because others may repeat its deletion.
 */
import { Opcode } from "./opcodes.ts";
import { intAt, type Reader } from "./reader.ts";

/** Ahead of an early hand-over's events, one notification of this type names each node that is not yet deleted. */
export const FORETOLD_EVENT = 100;

const MARKER_SUFFIX = ".pocketzoo-hand-over";
/** A multi's first header, and the length of its first path. */
const FIRST_PATH_OFFSET = 13;

export function markerOf(path: string): string {
  return path + MARKER_SUFFIX;
}

/** The node that a multi hands over, judged by its first operation alone. Leaves the body unread, and never throws. */
export function handedOverBy({ source, offset, end }: Reader): string | undefined {
  const pathStart = offset + FIRST_PATH_OFFSET;
  if (pathStart > end || intAt(source, offset) !== Opcode.create) return undefined;
  const pathEnd = pathStart + intAt(source, pathStart - 4);
  const path = pathEnd > end ? "" : source.toString(undefined, pathStart, pathEnd);
  return path.endsWith(MARKER_SUFFIX) ? path.slice(0, -MARKER_SUFFIX.length) : undefined;
}
