import type { Cluster } from "../../cluster.ts";
import type { Load } from "../../scenario.ts";
import type { Process } from "../../world.ts";
import { Stage } from "../recipes/application.ts";
import { loadOf } from "../recipes/load.ts";
import { keyOwners } from "./key-owners.ts";
import { rateLimit } from "./rate-limit.ts";
import { workQueue } from "./work-queue.ts";

const SKEWS_MS = [0, 300, 60_000, 365 * 86_400_000];

/** Applications whose wall clocks are wrong, and which are deployed again and again with other options. */
export function work(cluster: Cluster): Load {
  const stage = new Stage(cluster);
  const { random } = stage;
  const load = loadOf(stage, [workQueue, keyOwners, rateLimit]);
  return {
    ...load,
    drive(client) {
      (client.runtime as Process).wallOffsetMs += random.pick(SKEWS_MS) * random.pick([-1, 1]);
      return load.drive(client);
    },
  };
}
