import { Opcode, writeStrings, Xid } from "@pocketzoo/protocol";
import type { ServerConnection } from "../transport/connection.ts";

const LISTS = ["data", "exist", "child", "persistent", "recursive"] as const;
const ONE_SHOT_LISTS = LISTS.slice(0, 3);
/** Before 3.9 a later mode replaces an earlier one on the same path. In this order it only replaces one that it covers. */
const SENDING_ORDER = ["data", "exist", "recursive", "child", "persistent"] as const;
const BATCH_BYTES_MAX = 128 * 1024;

export type WatchLists = Record<(typeof LISTS)[number], string[]>;

/** Sets watches on a new connection. The server fires at once those whose node changed after `sinceZxid`. */
export function setWatches(connection: ServerConnection, lists: WatchLists, sinceZxid: bigint, bytesMax: number): void {
  for (const name of SENDING_ORDER) {
    const isPersistent = name === "persistent" || name === "recursive";
    for (const batch of batches(lists[name], Math.min(BATCH_BYTES_MAX, bytesMax / 2))) {
      connection.send(Xid.setWatches, isPersistent ? Opcode.setWatches2 : Opcode.setWatches, (writer) => {
        writer.long(sinceZxid);
        for (const other of isPersistent ? LISTS : ONE_SHOT_LISTS) {
          writeStrings(writer, other === name ? batch : []);
        }
      });
    }
  }
}

function* batches(paths: readonly string[], bytesMax: number): Generator<string[]> {
  let batch: string[] = [];
  let bytes = 0;
  for (const path of paths) {
    const size = 4 + Buffer.byteLength(path);
    if (batch.length > 0 && bytes + size > bytesMax) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(path);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}
