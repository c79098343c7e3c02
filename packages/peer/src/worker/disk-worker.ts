/** Runs the store whenever the journal hands it over. */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { DirectoryDisk, decode, Store } from "@pocketzoo/storage";
import { invariant } from "@pocketzoo/zab";
import { toFailure } from "../errors.ts";
import type { Directories, FromDisk, ToDisk } from "./contract.ts";
import { watchFiles } from "./watchman.ts";

const { dataDir, dataLogDir } = workerData as Directories;
const disk = new DirectoryDisk(dataDir, dataLogDir);
const journal = parentPort as MessagePort;
let store: Store | undefined;
watchFiles(disk, () => store?.files);

function carryOut({ layout, writes, wantsStoreBack }: ToDisk): FromDisk {
  if (layout) store = new Store(disk, layout);
  invariant(store, "the store comes before its writes");
  const startedAtMs = performance.now();
  store.write(decode(Buffer.from(writes.buffer, 0, writes.length)));
  const tookMs = performance.now() - startedAtMs;
  if (!wantsStoreBack || store.isWritingSnapshot) return { tookMs };
  const released = store.release();
  store = undefined;
  return { tookMs, layout: released };
}

journal.on("message", (request: ToDisk) => {
  try {
    journal.postMessage(carryOut(request));
  } catch (error) {
    journal.postMessage({ failure: toFailure(error) } satisfies FromDisk);
  }
});
