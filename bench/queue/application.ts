/** A program that adds items to a shared queue and works on it. Its argument is a `QueueSetup` in JSON. */

import { type Delivery, enqueue, processQueue } from "@pocketzoo/recipes";
import { type ApplicationSetup, startOwnPeer } from "../harness/application-setup.ts";
import { inLanes } from "../harness/measure.ts";

const PRODUCERS = 100;
const CONCURRENCY = 100;
const ITEM_BYTES = 100;

export type QueueSetup = ApplicationSetup<keyof typeof SYSTEMS>;

/** Add the items with these numbers, or tell how many are done, or hand over and forget the numbers of those. */
export type QueueOrder = { readonly first: number; readonly count: number } | "count" | "collect";

type Add = (data: string) => Promise<unknown>;
/** Starts a worker that calls `onDone` once an item's acknowledgement is on disk. */
type Start = (setup: ApplicationSetup<unknown>, onDone: (data: string) => void) => Promise<Add>;

function stop(error: unknown): never {
  throw error;
}

const pocketzoo: Start = async (setup, onDone) => {
  const zk = await (await startOwnPeer(setup)).connect();
  const task = async ({ ack, data }: Delivery): Promise<void> => {
    await ack();
    onDone(data.toString());
  };
  (await processQueue(zk, "/queue", task, { concurrency: CONCURRENCY })).on("failure", stop);
  return (data) => enqueue(zk, "/queue", data);
};

const bullmq: Start = async ({ host, ports: [port] }, onDone) => {
  const { Queue, Worker } = await import("bullmq");
  const connection = { host, port: port as number };
  const queue = new Queue<string>("queue", { connection, defaultJobOptions: { removeOnComplete: true } });
  const worker = new Worker<string>(queue.name, async () => {}, { connection, concurrency: CONCURRENCY });
  await worker
    .on("completed", ({ data }) => onDone(data))
    .on("error", stop)
    .waitUntilReady();
  return (data) => queue.add("item", data);
};

const SYSTEMS = { Pocketzoo: pocketzoo, BullMQ: bullmq };

const setup: QueueSetup = JSON.parse(process.argv[2] as string);
const done: number[] = [];
const add = await SYSTEMS[setup.system](setup, (data) => done.push(Number(data)));

async function obey(order: QueueOrder): Promise<unknown> {
  if (order === "count") return done.length;
  if (order === "collect") return done.splice(0);
  await inLanes(order.count, PRODUCERS, async (at) => void (await add(`${order.first + at}`.padStart(ITEM_BYTES))));
  return order.count;
}

process.on("disconnect", () => process.exit());
process.on("message", async (order: QueueOrder) => process.send?.(await obey(order)));
process.send?.("ready");
