import type { Tree } from "@pocketzoo/core";
import { snapshotOf } from "@pocketzoo/peer/logic";

/** The body of a snapshot file. */
export function* chunksOf(tree: Tree): Generator<Uint8Array> {
  const source = snapshotOf(tree);
  for (let chunk = source.next(); chunk; chunk = source.next()) yield chunk;
}
