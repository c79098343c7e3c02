/** The disk's actor. Its calls are synchronous, so they never queue behind the application's use of Node's thread pool. */
import { parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { DirectoryDisk, type Layout, Store } from "@pocketzoo/storage";
import type { Write } from "@pocketzoo/zab";
import { toFailure } from "../errors.ts";
import { decode } from "../logic/codec.ts";
import type { DiskBoot, FromDisk, ToDisk, ToHost } from "./contract.ts";

const { dataDir, dataLogDir, peerPort } = workerData as DiskBoot;

process.on("uncaughtException", (error) => {
  parentPort?.postMessage({ type: "failed", failure: toFailure(error) } satisfies ToHost);
  process.exit(1);
});

peerPort.once("message", (layout: Layout) => {
  const store = new Store(new DirectoryDisk(dataDir, dataLogDir), layout);

  // Whatever arrived during one fsync shares the next.
  peerPort.on("message", (first: ToDisk) => {
    const writes: Write[] = [];
    let next: ToDisk | undefined = first;
    for (; next instanceof ArrayBuffer; next = receiveMessageOnPort(peerPort)?.message) {
      for (const write of decode<Write[]>(Buffer.from(next))) writes.push(write);
    }
    const startedAtMs = performance.now();
    store.write(writes);
    peerPort.postMessage([writes.length, performance.now() - startedAtMs] satisfies FromDisk);
    if (next !== null) return;
    store.close();
    peerPort.close();
  });
});
