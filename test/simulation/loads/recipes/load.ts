import type { Client } from "@pocketzoo/client";
import type { Cluster } from "../../cluster.ts";
import type { Load } from "../../scenario.ts";
import { type Activity, Application, Stage } from "./application.ts";
import { doubleBarrier } from "./barrier.ts";
import { election, mutex, readWriteLock, semaphore, severalLocks, sharedWork } from "./locks.ts";
import { secondClientReads } from "./second-client.ts";
import { caches, discovery } from "./views.ts";
import { counter, queue } from "./writes.ts";

const OTHER_GRANTS = [readWriteLock, semaphore, severalLocks, election, sharedWork];
const WITHOUT_GRANTS = [counter, queue, discovery, caches, doubleBarrier];

/** Applications that use two mutexes and, by seed, a few of the other recipes. */
export function recipes(cluster: Cluster): Load {
  const stage = new Stage(cluster);
  const { random } = stage;
  const chosen = [mutex, secondClientReads, random.pick(OTHER_GRANTS), ...random.shuffled(WITHOUT_GRANTS).slice(0, 2)];
  return loadOf(stage, chosen);
}

/** Has every application drive every activity. */
export function loadOf(stage: Stage, chosen: ((stage: Stage) => Activity)[]): Load {
  const { random } = stage;
  const activities = chosen.map((activity) => activity(stage));
  const applications = new Map<Client, Application>();
  return {
    async drive(client) {
      const application = new Application(stage, client);
      applications.set(client, application);
      await Promise.all(activities.map((activity) => activity.drive(application)));
    },
    stop() {
      stage.isRunning = false;
    },
    async verify(clients) {
      const application = applications.get(random.pick(clients));
      await Promise.all(activities.map((activity) => activity.verify?.(application)));
      await Promise.all([...stage.open].map((recipe) => recipe.close()));
      await application.converge("no node or watch is left once all is released", () => [leftovers(stage), []]);
      return stage.counts;
    },
  };
}

/** The sessions are still open, so nothing has been swept away with them. */
function leftovers({ tree, cluster }: Stage) {
  return [
    ...[...tree.nodes()].filter(({ stat }) => stat.ephemeralOwner).map(({ path }) => path),
    ...cluster.machines.flatMap(({ host, logic }) =>
      [...logic.tree.watches()].map(({ path }) => `${host} watches ${path}`),
    ),
  ];
}
