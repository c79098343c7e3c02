import { NodeExistsError, type Operation } from "@pocketzoo/client";
import * as recipes from "@pocketzoo/recipes";
import { demand } from "../../../history/check.ts";
import { type Activity, type Application, GAVE_UP, type Stage } from "../recipes/application.ts";
import { Holders } from "../recipes/holders.ts";
import { unlessUnknown } from "../recipes/writes.ts";
import { PeerClocks } from "./peer-clocks.ts";

const PATH = "/work-queue";
const ATTEMPTS_MAX = 3;
const TASK_FAILED = Object.assign(new Error("The task failed."), { code: "failedTasks" });
const EXPECTED_FAILURES = [TASK_FAILED.code, "TASK_TIMEOUT", "TASK_INTERRUPTED", "OUTCOME_UNKNOWN"];

interface Item {
  readonly name: string;
  readonly addedAtMs: number;
  readonly delayMs: number;
  readonly isBad: boolean;
  /** Shared by the items with one key. */
  readonly holders: Holders;
  outcome?: recipes.Enqueued;
  id?: string;
  attempt: number;
  /** A task has returned, or begun its ack, with its grant held. */
  isDone?: boolean;
}

/** Some enqueues record their item under /orders, and some acks under /receipts, in the same transaction. */
export function workQueue(stage: Stage): Activity {
  const { random, cluster } = stage;
  const { world } = cluster;
  const clocks = new PeerClocks(cluster);
  const items = new Map<string, Item>();
  const holdersByKey = new Map(["a", "b"].map((key) => [key, new Holders(stage, `key ${key}`)]));

  async function produce(application: Application) {
    const name = `item${items.size}`;
    const key = random.pick([undefined, undefined, "a", "b"]);
    const delayMs = random.pick([0, 0, random.int(1, 2000)]);
    const holders = holdersByKey.get(key) ?? new Holders(stage, name);
    const item: Item = { name, addedAtMs: world.nowMs, delayMs, isBad: random.chance(0.15), holders, attempt: 0 };
    const commit: Operation[] = random.chance(0.3) ? [{ type: "create", path: `/orders/${name}` }] : [];
    const options = { key, delayMs, commit, priority: random.int(0, 2) };
    items.set(name, item);
    const enqueue = ({ signal }) => recipes.enqueue(application.zk, PATH, name, { ...options, signal });
    const outcome = await application.attempt(enqueue, 0.2).catch(unlessUnknown(stage));
    if (outcome === GAVE_UP) return;
    item.outcome = outcome as recipes.Enqueued;
    stage.count(item.outcome.isNew ? "items" : "duplicates");
  }

  function admit(item: Item, delivery: recipes.Delivery) {
    const { id, attempt, token } = delivery;
    item.holders.admit(delivery, token);
    item.id ??= id;
    demand(item.id === id, "an item is added once, and keeps its id", item.name, item.id, id);
    demand(attempt > item.attempt && attempt <= ATTEMPTS_MAX, "attempts are counted", item.name, item.attempt, attempt);
    item.attempt = attempt;
    if (attempt > 1) stage.count("retries");
    if (item.delayMs === 0) return;
    const errorMs = clocks.errorSince(item.addedAtMs);
    const earlyMs = item.addedAtMs + item.delayMs - world.nowMs;
    demand(earlyMs <= errorMs, "no item is earlier than the leader's clock is wrong", item.name, earlyMs, errorMs);
    if (errorMs < item.delayMs / 2) stage.count("provenDelays");
  }

  async function task(application: Application, delivery: recipes.Delivery) {
    const item = items.get(`${delivery.data}`);
    admit(item, delivery);
    if (stage.isRunning && random.chance(0.02)) application.hang();
    await application.pause(1, stage.isRunning ? 400 : 5);
    application.temptFate();
    if (item.isBad || random.chance(0.15)) throw TASK_FAILED;
    item.isDone ||= delivery.held;
    if (random.chance(0.5)) return;
    await delivery.ack([{ type: "create", path: `/receipts/${item.name}` }]).catch((error) => {
      demand(!(error instanceof NodeExistsError), "an item is acknowledged once", item.name);
      throw error;
    });
  }

  async function deploy(application: Application) {
    const options = {
      concurrency: random.pick([1, 3, 20]),
      attemptsMax: random.int(1, ATTEMPTS_MAX),
      backoffMs: random.pick([0, 30, 300]),
      timeoutMs: random.pick([undefined, 100]),
      closeTimeoutMs: random.pick([0, 50, 5000]),
    };
    const start = ({ signal }) =>
      recipes.processQueue(application.zk, PATH, (delivery) => task(application, delivery), { ...options, signal });
    return stage.keep(await application.insist(start), ...EXPECTED_FAILURES);
  }

  async function redeploy(application: Application) {
    for (;;) {
      const worker = await deploy(application);
      if (!stage.isRunning) return;
      await application.pause(200, 3000);
      await stage.close(worker);
    }
  }

  return {
    async drive(application) {
      await Promise.all(["/orders", "/receipts"].map((path) => application.ensure(path)));
      const produceSome = () => Promise.all(Array.from({ length: random.int(1, 3) }, () => produce(application)));
      await Promise.all([application.repeat(produceSome), redeploy(application)]);
    },
    async verify(application) {
      const left = () => ["items", "keys"].flatMap((part) => stage.tree.children(`${PATH}/${part}`) ?? []);
      // A worker may take 5 s to notice that the leader's clock was set back.
      for (let step = 0; step < 50 && left().length > 0; step++) await application.pause(100, 100);
      await application.converge("every item is done or dead in the end, and frees its key", () => [left(), []]);
      const dead = new Map((await recipes.deadItems(application.zk, PATH)).map((each) => [`${each.data}`, each]));
      const orders = stage.tree.children("/orders");
      for (const { name, outcome, isDone, id = dead.get(name)?.id } of items.values()) {
        const wasAdded = outcome?.isNew || orders.includes(name);
        demand(!wasAdded || isDone || dead.has(name), "no item is lost", name);
        demand(!outcome || (outcome.isNew ? outcome.id === id : !id && !wasAdded), "enqueue tells the truth", name);
        demand(!dead.has(name) || !stage.tree.stat(`/receipts/${name}`), "no item is both acked and dead", name);
        if (dead.has(name)) stage.count("deadItems");
      }
    },
  };
}
