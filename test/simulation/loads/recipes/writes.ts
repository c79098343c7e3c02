/** The recipes whose writes must happen exactly once. */
import { NodeExistsError } from "@pocketzoo/client";
import * as recipes from "@pocketzoo/recipes";
import { demand } from "../../../history/check.ts";
import { type Activity, type Application, GAVE_UP, type Stage } from "./application.ts";
import { Holders } from "./holders.ts";

/** A write whose outcome is unknown may have happened once, as may one that was cancelled. */
export function unlessUnknown(stage: Stage) {
  return (error: unknown) => {
    if (!(error instanceof recipes.OutcomeUnknownError)) throw error;
    stage.count("unknownOutcomes");
    return GAVE_UP;
  };
}

export function counter(stage: Stage): Activity {
  // Each cancellation loosens the bound, so most seeds have none.
  const limitChance = stage.random.pick([0, 0, 0.3]);
  const sums = new Set<unknown>();
  let doubtful = 0;
  return {
    drive(application) {
      const visits = recipes.counter(application.zk, "/counter");
      return application.repeat(async () => {
        const sum = await application.attempt((each) => visits.add(1, each), limitChance).catch(unlessUnknown(stage));
        if (sum === GAVE_UP) return doubtful++;
        demand(!sums.has(sum), "no two increments get the same sum", sum);
        sums.add(sum);
        stage.count("increments");
      });
    },
    async verify({ zk }) {
      const value = await recipes.counter(zk, "/counter").get();
      const isExact = value >= sums.size && value <= sums.size + doubtful;
      demand(isExact, "each increment counts once", { value, confirmed: sums.size, doubtful });
    },
  };
}

/** An ack records its item under /done in the same transaction, so a second one for the same item would collide. */
export function queue(stage: Stage): Activity {
  const consumers = new Map<Application, recipes.Consumer>();
  const holdersById = new Map<string, Holders>();
  /** Items whose enqueue or ack was confirmed. */
  const promised = { enqueued: new Set<string>(), acked: new Set<string>() };
  let serial = 0;

  async function produce(application: Application) {
    const item = `item${serial++}`;
    const priority = stage.random.int(0, 2);
    const enqueue = ({ signal }) => recipes.enqueue(application.zk, "/queue", item, { signal, priority });
    if ((await application.attempt(enqueue, 0.2).catch(unlessUnknown(stage))) === GAVE_UP) return;
    promised.enqueued.add(item);
    stage.count("items");
  }

  async function handle(application: Application, delivery: recipes.Delivery) {
    const { id, data, token } = delivery;
    if (holdersById.has(id)) stage.count("redeliveries");
    else holdersById.set(id, new Holders(stage, `${data}`));
    holdersById.get(id).admit(delivery, token);
    if (stage.isRunning) await application.pause(1, 400);
    if (stage.isRunning && stage.random.chance(0.2)) return delivery.release();
    application.temptFate();
    try {
      await delivery.ack([{ type: "create", path: `/done/${data}` }]);
      promised.acked.add(`${data}`);
    } catch (error) {
      demand(!(error instanceof NodeExistsError), "an item is enqueued once and acked once", `${data}`);
      if (!(error instanceof recipes.LockLostError)) unlessUnknown(stage)(error);
    }
  }

  return {
    async drive(application) {
      await application.ensure("/done");
      const consumer = await application.insist((options) => recipes.consume(application.zk, "/queue", options));
      consumers.set(application, stage.keep(consumer));
      const consume = async () => {
        const delivery = await application.attempt((options) => consumer.take(options), 1);
        if (delivery !== GAVE_UP) await handle(application, delivery as recipes.Delivery);
      };
      await Promise.all([application.repeat(() => produce(application)), application.repeat(consume)]);
    },
    async verify(application) {
      const consumer = consumers.get(application);
      const drained = new AbortController();
      const drain = async () => {
        for (;;) stage.cluster.world.watch(handle(application, await consumer.take(drained)));
      };
      stage.cluster.world.watch(drain().catch((error) => demand(error === GAVE_UP, "take succeeds", error)));
      await application.converge("one consumer can empty the queue, and all see it empty", () => [
        [stage.tree.children("/queue/items"), [...consumers.values()].filter(({ size }) => size > 0).length],
        [[], 0],
      ]);
      drained.abort(GAVE_UP);
      const done = stage.tree.children("/done");
      const lost = [...promised.enqueued, ...promised.acked].filter((item) => !done.includes(item));
      demand(lost.length === 0, "no queue item is lost", lost);
    },
  };
}
