/** Runs the store. Its calls are synchronous: Node's asynchronous ones would queue behind the application's. */

import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { RetryingDisk, Store } from "@pocketzoo/storage";
import { decode } from "@pocketzoo/transport";
import { monotonicMs } from "@pocketzoo/utilities";
import type { Zxid } from "@pocketzoo/zab";
import { toFailure } from "../../errors.ts";
import type { DiskBoot, DiskOpening, FromDisk } from "./messages.ts";

/** Measuring also fails once a file that counts has gone. Writes would still succeed, and be lost with the process. */
const MEASURE_INTERVAL_MS = 1000;
/** While writes come fast, the space is measured again after this share of the log's room. */
const MEASURE_LOG_SHARE = 1 / 32;
const UNMEASURED_BYTES_MAX = 16 * 1024 * 1024;

const { dataDir, dataLogDir, replicaCount } = workerData as DiskBoot;
const port = parentPort as MessagePort;
let store: Store;
let shared: Buffer = Buffer.alloc(0);
let unmeasuredBytesLeft = 0;
let measureAtMs = 0;

function post(message: FromDisk): void {
  port.postMessage(message);
}

function measure(): void {
  const space = store.fitToSpace(Math.max(1, Atomics.load(replicaCount, 0)));
  measureAtMs = monotonicMs() + MEASURE_INTERVAL_MS;
  unmeasuredBytesLeft = Math.min(
    (space?.logBytesMax ?? Number.POSITIVE_INFINITY) * MEASURE_LOG_SHARE,
    UNMEASURED_BYTES_MAX,
  );
  if (space) post(space);
}

function write(length: number, blockZxid: Zxid, memoryPort: MessagePort): void {
  const startedAtMs = monotonicMs();
  if (length > shared.length) shared = Buffer.from(receiveMessageOnPort(memoryPort)?.message as SharedArrayBuffer);
  const bytes = shared.subarray(0, length);
  if (blockZxid > 0n) store.append(bytes, blockZxid);
  else store.write(decode(bytes));
  post(monotonicMs() - startedAtMs);
  unmeasuredBytesLeft -= length;
}

/** It never returns to the event loop: waking from a futex costs less than a message does. */
function run({ layout, pendingBytes, blockZxid, memoryPort }: DiskOpening): never {
  store = new Store(new RetryingDisk(dataDir, dataLogDir), layout);
  for (;;) {
    if (unmeasuredBytesLeft < 0 || monotonicMs() >= measureAtMs) measure();
    Atomics.wait(pendingBytes, 0, 0, MEASURE_INTERVAL_MS);
    const length = Atomics.exchange(pendingBytes, 0, 0);
    if (length > 0) write(length, blockZxid[0] as Zxid, memoryPort);
  }
}

port.once("message", run);

// In a worker, `process` stands for this thread alone. A store that has thrown must not be used again.
process.on("uncaughtException", (error) => {
  post({ failure: toFailure(error) });
  process.exit(1);
});
