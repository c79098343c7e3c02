import * as recipes from "@pocketzoo/recipes";
import { demand } from "../../../history/check.ts";
import { altered } from "../../../support/altered.ts";
import type { Activity, Application, Stage } from "./application.ts";
import { unlessLost } from "./locks.ts";

const TOTAL = "/locked-total";

/**
 * Holders read a total through a second client of their lock's peer, and write it back one higher. The same transaction
 * adds a child, so the children count the increments, even those whose replies were lost.
 */
export function secondClientReads(stage: Stage): Activity {
  const { cluster, random } = stage;

  async function increment(application: Application) {
    const machines = [random.pick(cluster.machines)];
    const connect = () => cluster.connect(machines, { sessionTimeoutMs: application.zk.session.timeoutMs });
    const clients = await Promise.all([connect(), connect()]);
    // One runtime makes an application's lockers share listings, though their peers differ.
    const [locker, reader] = [altered(clients[0], { runtime: application.zk.runtime }), clients[1]];
    const task = async (grant: recipes.Grant) => {
      const total = Number((await reader.get(TOTAL)).data);
      await grant.commit([
        { type: "set", path: TOTAL, data: `${total + 1}` },
        { type: "create", path: `${TOTAL}/increment-`, sequential: true },
      ]);
      stage.count("secondClientReads");
    };
    const take = (options) => recipes.withLock(locker, "/locks/total", task, options);
    while (stage.isRunning) {
      await application.attempt(take, 0.2).catch(unlessLost);
      await application.pause(1, 300);
    }
    await Promise.all(clients.map((client) => client.close()));
  }

  return {
    async drive(application) {
      await application.ensure(TOTAL);
      await Promise.all([increment(application), increment(application)]);
    },
    async verify() {
      const [total, increments] = [Number(stage.tree.data(TOTAL) ?? 0), stage.tree.children(TOTAL).length];
      demand(total === increments, "no update made under a lock is lost", total, increments);
    },
  };
}
