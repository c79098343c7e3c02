import { Opcode, writeStrings, Xid } from "@pocketzoo/protocol";
import type { Connection } from "./connection.ts";

const LISTS = ["data", "exist", "child", "persistent", "recursive"] as const;
const ONE_SHOT_LISTS = LISTS.slice(0, 3);
/** Where the latest mode wins, none of these displaces an earlier one that it does not cover. */
const SENDING_ORDER = ["data", "exist", "recursive", "child", "persistent"] as const;
const BATCH_BYTES_MAX = 128 * 1024;

export type WatchLists = Record<(typeof LISTS)[number], string[]>;

/** Sets watches on a new connection. The server fires at once those whose node changed after `sinceZxid`. */
export function setWatches(connection: Connection, lists: WatchLists, sinceZxid: bigint, bytesMax: number): void {
  for (const name of SENDING_ORDER) {
    const lasting = name === "persistent" || name === "recursive";
    for (const batch of batches(lists[name], Math.min(BATCH_BYTES_MAX, bytesMax / 2))) {
      connection.send(Xid.setWatches, lasting ? Opcode.setWatches2 : Opcode.setWatches, (writer) => {
        writer.long(sinceZxid);
        for (const other of lasting ? LISTS : ONE_SHOT_LISTS) {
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
